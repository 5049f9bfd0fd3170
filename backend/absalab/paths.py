"""Where the product's own files and the user's files are."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar
from uuid import uuid4

from platformdirs import user_data_path

from absalab.errors import AbsaError

Result = TypeVar("Result")
_PACKAGE = Path(__file__).resolve().parent
_IN_CHECKOUT = (_PACKAGE.parents[1] / "app" / "main.py").is_file()

# Holds app/, pages/, streamlit_config.toml and checkpoints/starter/, in a checkout and in the wheel alike.
BUNDLE = _PACKAGE.parents[1] if _IN_CHECKOUT else _PACKAGE / "_bundle"
STARTERS = BUNDLE / "checkpoints" / "starter"


def home() -> Path:
    """The folder for the user's runs and caches."""
    if named := os.environ.get("ABSALAB_HOME"):
        return Path(named).expanduser().resolve()
    return BUNDLE / "checkpoints" if _IN_CHECKOUT else user_data_path("absalab")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, then rename it over `path`, so that a reader never sees half a file."""
    draft = path.with_name(f".{uuid4().hex[:8]}.{path.name}")
    try:
        yield draft
        patiently(partial(draft.replace, path))
    finally:
        draft.unlink(missing_ok=True)


def patiently(use_file: Callable[[], Result]) -> Result:
    """Windows refuses to move or delete what anyone has open, and to open what is being replaced.

    A reader or a virus scanner soon lets go, so this tries for two seconds.
    """
    for _ in range(20):
        with suppress(PermissionError):
            return use_file()
        time.sleep(0.1)
    return use_file()


def move_folder(folder: Path, target: Path) -> None:
    try:
        patiently(partial(folder.rename, target))
    except PermissionError as error:
        raise AbsaError(
            f"Cannot change {folder}. It is read-only, or a program has one of its files open."
        ) from error


def remove_folder(folder: Path) -> None:
    """All or nothing. Deleting file by file would stop halfway at one that is open on Windows."""
    hidden = folder.with_name(f".{uuid4().hex[:8]}")
    move_folder(folder, hidden)
    shutil.rmtree(hidden, ignore_errors=True)


def is_locked(file: Path) -> bool:
    """Whether a program keeps others from writing to the file, as Excel does on Windows."""
    if not (file.is_file() and os.access(file, os.W_OK)):
        return False
    try:
        file.open("r+b").close()
    except PermissionError:
        return True
    return False


def is_portable(name: str) -> bool:
    """Whether a file or folder can have this name on every system. On Windows, `con` and `v1.` cannot."""
    from pathvalidate import is_valid_filename

    before_dots = name.partition(".")[0]
    return all(is_valid_filename(part, "universal", fs_encoding="utf-8") for part in (name, before_dots))
