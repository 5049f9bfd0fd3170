"""A run as one file: a zip of its folder."""

import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from absalab import classroom
from absalab.errors import AbsaError, first_line
from absalab.paths import is_portable, move_folder
from absalab.runs.run import IMPORTED_FOLDER, INFO, WEIGHTS, Run
from absalab.runs.store import folder_for, free_name, has_run, open_run, replacing_run, user_folder

SUFFIX = ".absarun"
_MOST_BYTES, _MOST_FILES = 4_000_000_000, 200
_OF_IMPORTED = rf"{IMPORTED_FOLDER}/\w[\w.-]*\.(json|txt|safetensors|model|jinja)"
_MEMBER = re.compile(rf"{re.escape(INFO)}|{re.escape(WEIGHTS)}|\w[\w.]*\.parquet|{_OF_IMPORTED}")


def export_run(run: Run, file: IO[bytes]) -> None:
    if run.state in ("running", "damaged"):
        raise AbsaError(f"Run {run.name!r} is {run.state}, so it cannot be exported.")
    with ZipFile(file, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(run.folder.rglob("*")):
            member = path.relative_to(run.folder).as_posix()
            if _MEMBER.fullmatch(member):
                archive.write(path, member)


def import_run(file: IO[bytes], file_name: str, name: str | None = None, replace: bool = False) -> Run:
    """By default the run is named after the file. A faulty file leaves nothing behind."""
    classroom.forbid("add a run")
    name = name or free_name(Path(file_name).stem)
    with new_run_folder(name, replace) as draft:
        try:
            _unpack(file, draft)
        except (BadZipFile, EOFError, RuntimeError, ValueError, zlib.error) as error:
            raise AbsaError(f"{file_name} is not an exported run: {first_line(error)}") from error
        run = Run.read(draft)
        if run.state == "damaged":
            raise AbsaError(f"The run in {file_name} cannot be opened: {run.damage}.")
    return open_run(name)


@contextmanager
def new_run_folder(name: str, replace: bool) -> Iterator[Path]:
    """A folder to fill. It becomes the run of that name only if that succeeds."""
    if replace and has_run(name):
        with replacing_run(name) as draft:
            draft.mkdir(parents=True)
            yield draft
        return
    folder = folder_for(name)
    user_folder().mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=user_folder(), ignore_cleanup_errors=True) as scratch:
        draft = Path(scratch, "run")
        draft.mkdir()
        yield draft
        move_folder(draft, folder)


def _unpack(file: IO[bytes], folder: Path) -> None:
    with ZipFile(file) as archive:
        members = archive.infolist()
        if len(members) > _MOST_FILES or sum(member.file_size for member in members) > _MOST_BYTES:
            raise ValueError(f"it holds over {_MOST_FILES} files or {_MOST_BYTES // 10**9} GB")
        strangers = [member.filename for member in members if not _may_unpack(member.filename)]
        if strangers:
            raise ValueError(f"it holds {strangers[0]!r}")
        for member in members:
            (folder / member.filename).parent.mkdir(exist_ok=True)
            with archive.open(member) as packed, (folder / member.filename).open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)


def _may_unpack(member: str) -> bool:
    return bool(_MEMBER.fullmatch(member)) and is_portable(Path(member).name)
