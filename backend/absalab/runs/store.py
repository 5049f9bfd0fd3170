"""The runs on this machine: the starters that ship with the product, and the user's own."""

import re
import shutil
from itertools import count
from pathlib import Path

from absalab import classroom
from absalab.errors import AbsaError, unknown
from absalab.paths import STARTERS, home
from absalab.runs.run import CANCEL, Run

DEFAULT_RUN = "analyser"  # for pages, and to find aspects for other runs: it needs no large download
LARGE_ANALYSER = "analyser-large"
_NAME = re.compile(r"\w[\w.+=-]{0,79}")


def user_folder() -> Path:
    return home() / "runs"


def list_runs() -> list[Run]:
    return [Run.read(folder) for folder in _folders().values()]


def open_run(name: str) -> Run:
    if name not in (folders := _folders()):
        raise unknown("run", name, folders)
    return Run.read(folders[name])


def folder_for(name: str) -> Path:
    """Where a new run of this name goes."""
    classroom.forbid("add or rename a run")
    if not _NAME.fullmatch(name):
        raise AbsaError(f"{name!r} cannot name a run: use up to 80 letters, digits, dots and dashes.")
    if name.lower() in map(str.lower, _folders()):
        raise AbsaError(f"There is already a run named {name!r}. Choose another name.")
    return user_folder() / name


def free_name(stem: str) -> str:
    taken = set(map(str.lower, _folders()))
    stem = re.sub(r"[^\w.]+", "-", stem).strip("-.")[:70] or "run"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name.lower() not in taken)


def rename_run(name: str, new_name: str) -> None:
    _changeable(name).folder.rename(folder_for(new_name))


def delete_run(name: str) -> None:
    shutil.rmtree(_changeable(name).folder)


def cancel_run(name: str) -> None:
    """Ask the run's writer to stop after its current step."""
    classroom.forbid("cancel a run")
    if (run := open_run(name)).state == "running":
        (run.folder / CANCEL).touch()


def _changeable(name: str) -> Run:
    classroom.forbid("change or delete a run")
    run = open_run(name)
    if run.is_starter:
        raise AbsaError(f"{name!r} is a starter run, which cannot be renamed or deleted.")
    if run.state == "running":
        raise AbsaError(f"{name!r} is still training. Cancel it first.")
    return run


def _folders() -> dict[str, Path]:
    """The user's run wins a name, should a later release ship a starter that has it too."""
    folders = [folder for root in (STARTERS, user_folder()) for folder in sorted(root.glob("[!.]*"))]
    return {folder.name: folder for folder in folders if folder.is_dir()}
