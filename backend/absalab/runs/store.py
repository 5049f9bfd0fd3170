"""The runs on this machine: the starters that ship with the product, and the user's own."""

import re
import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from absalab import classroom
from absalab.errors import AbsaError, unknown
from absalab.paths import STARTERS, home, is_portable, move_folder, remove_folder, replacing
from absalab.runs.queue import changing_queue, read_queue, reserved_names
from absalab.runs.run import CANCEL, FORMER_NAMES, INFO, LOCK, Run

DEFAULT_RUN = "analyser"  # for pages, and to find aspects for other runs: it needs no large download
LARGE_ANALYSER = "analyser-large"
MULTILINGUAL_ANALYSER = "analyser-multilingual"
_NAME = re.compile(r"\w[\w.+=-]{0,79}")


def user_folder() -> Path:
    return home() / "runs"


def list_runs() -> list[Run]:
    return [Run.read(folder) for folder in _folders().values()]


def running_runs() -> list[Run]:
    """Reads no other run, so a page can ask again and again."""
    runs = [Run.read(folder) for folder in _folders().values() if (folder / LOCK).exists()]
    return [run for run in runs if run.state == "running"]


def open_run(name: str) -> Run:
    folders = _folders()
    if name not in folders:
        raise unknown("run", name, folders)
    return Run.read(folders[name])


def renamed_to(name: str) -> str | None:
    """The present name of the run that last gave up this one, unless a run has it now."""
    folders = _folders()
    bearers = [folder for folder in folders.values() if name in _former_names(folder)]
    if name in folders or not bearers:
        return None
    return max(bearers, key=lambda folder: (folder / FORMER_NAMES).stat().st_mtime_ns).name


def parent_of(run: Run) -> Run | None:
    """None also if the run of that name is younger: it has trained on since, or is another run."""
    folder = _folders().get(run.info.parent or "")
    if folder is None:
        return None
    parent = Run.read(folder)
    return parent if parent.is_starter or parent.info.created <= run.info.created else None


def folder_for(name: str) -> Path:
    """Where a new run of this name goes."""
    classroom.forbid("add or rename a run")
    if not _NAME.fullmatch(name):
        raise AbsaError(f"{name!r} cannot name a run: use up to 80 letters, digits, dots and dashes.")
    if not is_portable(name):
        raise AbsaError(
            f"{name!r} cannot name a run, because not every system allows it as a folder's name. "
            "Avoid a final dot, and names that Windows reserves, such as con, aux and nul."
        )
    # Windows and macOS take names that differ only in case for one folder.
    if name.casefold() in map(str.casefold, _folders()):
        raise AbsaError(f"There is already a run named {name!r}. Choose another name.")
    if name.casefold() in map(str.casefold, reserved_names()):
        raise AbsaError(f"A job in the queue has reserved the name {name!r}. Choose another name.")
    return user_folder() / name


def free_name(stem: str) -> str:
    """Not a former name either, so that old links still lead to their run."""
    folders = _folders()
    former = [name for folder in folders.values() for name in _former_names(folder)]
    taken = {name.casefold() for name in (*folders, *former, *reserved_names())}
    stem = re.sub(r"[^\w.]+", "-", stem).lstrip("-.")[:70].rstrip("-.") or "run"
    stem = stem if is_portable(stem) else f"run-{stem[:50].rstrip('.')}"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name.casefold() not in taken)


def rename_run(name: str, new_name: str) -> None:
    """The runs that were made from it follow, so the old name is free for another run."""
    classroom.forbid("rename a run")
    with changing_queue():  # or a job could take either name meanwhile
        run, folder = changeable_run(name), folder_for(new_name)
        dependants = [other for other in list_runs() if _is_made_from(other, run)]
        with (run.folder / FORMER_NAMES).open("a", encoding="utf-8") as names:
            names.write(f"{name}\n")
        move_folder(run.folder, folder)
        for dependant in dependants:
            _follow_rename(dependant, name, new_name)


def delete_run(name: str) -> None:
    classroom.forbid("delete a run")
    with changing_queue():
        remove_folder(changeable_run(name).folder)


@contextmanager
def replacing_run(name: str) -> Iterator[Path]:
    """A folder to write a run in, which then takes the name. After an error, the run that has it stays."""
    classroom.forbid("delete a run")
    changeable_run(name)
    with TemporaryDirectory(prefix=".", dir=user_folder(), ignore_cleanup_errors=True) as scratch:
        draft = Path(scratch, "new", name)
        yield draft
        with changing_queue():
            try:
                _swap(draft, user_folder() / name, discarded=Path(scratch, "old"))
            except AbsaError as error:  # a job has come to need the old run meanwhile, or it is open
                kept = folder_for(free_name(name))
                move_folder(draft, kept)
                raise AbsaError(f"{error} The new run is kept as {kept.name!r}.") from error


def has_run(name: str) -> bool:
    return name in _folders()


def cancel_run(name: str) -> None:
    """Ask the run's writer to stop after its current step."""
    classroom.forbid("cancel a run")
    run = open_run(name)
    if run.state == "running":
        (run.folder / CANCEL).touch()


def changeable_run(name: str) -> Run:
    """The run, if it may be renamed, replaced or deleted now."""
    run = open_run(name)
    if run.is_starter:
        raise AbsaError(f"{name!r} is a starter run, which cannot be renamed, replaced or deleted.")
    if run.state == "running":
        raise AbsaError(f"{name!r} is still training. Cancel it first.")
    needed_by = [job.name for job in read_queue().pending if name in (job.name, *job.sources)]
    needed_by += [other.name for other in running_runs() if _is_made_from(other, run)]
    if needed_by:
        raise AbsaError(f"The job {needed_by[0]!r} needs {name!r}. Wait until it ends, or cancel it.")
    return run


def _swap(draft: Path, folder: Path, discarded: Path) -> None:
    if folder.exists():
        changeable_run(folder.name)
        if (folder / FORMER_NAMES).exists():
            shutil.copy2(folder / FORMER_NAMES, draft)
        move_folder(folder, discarded)
    move_folder(draft, folder)


def _is_made_from(run: Run, source: Run) -> bool:
    names_it = source.name in (run.info.parent, run.info.settings.get("teacher"))
    return names_it and not run.is_starter


def _follow_rename(run: Run, name: str, new_name: str) -> None:
    info = run.info.model_copy(deep=True)
    words = shlex.split(info.command)
    if info.parent == name:
        info.parent = new_name
        if "--from" in words:
            words[words.index("--from") + 1] = new_name
    if info.settings.get("teacher") == name:
        info.settings["teacher"] = new_name
        words = [f"teacher={new_name}" if word == f"teacher={name}" else word for word in words]
    info.command = shlex.join(words)
    with replacing(run.folder / INFO) as draft:
        draft.write_text(info.model_dump_json(indent=1) + "\n", encoding="utf-8")


def _former_names(folder: Path) -> list[str]:
    try:
        return (folder / FORMER_NAMES).read_text(encoding="utf-8").splitlines()
    except FileNotFoundError:
        return []


def _folders() -> dict[str, Path]:
    """The user's run wins a name, should a later release ship a starter that has it too."""
    folders = [folder for root in (STARTERS, user_folder()) for folder in sorted(root.glob("[!.]*"))]
    return {folder.name: folder for folder in folders if folder.is_dir()}
