"""Classroom mode: the server's own files are read-only, and each visitor has a folder of their own."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from absalab.errors import AbsaError
from absalab.paths import home

SWITCH = "ABSALAB_CLASSROOM"
MOST_CHARACTERS = 1000  # of one text
MOST_TEXTS = 1200  # that one request may give to a model
MOST_UPLOADS, MOST_UPLOAD_MEGABYTES, MOST_UNPACKED_BYTES = 5, 1, 5_000_000
MOST_UPLOAD_BYTES = MOST_UPLOAD_MEGABYTES * 2**20  # the uploader states its limit in whole megabytes
_KEEP_MINUTES = "ABSALAB_KEEP_MINUTES"

_visitors_folder: Callable[[], Path] | None = None


def is_on() -> bool:
    return bool(os.environ.get(SWITCH))


def forbid(action: str) -> None:
    if is_on():
        raise AbsaError(f"This is a classroom, where you cannot {action}.")


def limit(amount: int, most: int, units: str) -> None:
    if amount > most:
        forbid(f"work on {amount:,} {units}; the limit is {most:,}")


def require_room(uploads: int) -> None:
    if uploads >= MOST_UPLOADS:
        forbid(f"keep more than {MOST_UPLOADS} files. Remove one first")


def minutes_kept() -> float:
    """How long a visitor's files stay after their last tab has closed."""
    given = os.environ.get(_KEEP_MINUTES, "15")
    if not re.fullmatch(r"\d*\.?\d+", given) or float(given) == 0:
        raise AbsaError(f"{_KEEP_MINUTES} must be a number above 0, not {given!r}.")
    return float(given)


def upload_limits() -> str:
    return (
        f"You can keep {MOST_UPLOADS} files, each of up to {MOST_UPLOAD_MEGABYTES} MB and "
        f"{MOST_TEXTS:,} texts. A text can have {MOST_CHARACTERS:,} characters. Your files and labels are "
        f"deleted {minutes_kept():g} minutes after you close your last tab."
    )


def find_visitors_by(folder: Callable[[], Path]) -> None:
    """Only the dashboard knows who is asking."""
    global _visitors_folder
    _visitors_folder = folder


def own_folder() -> Path:
    """Where the uploads and corrections of whoever is asking are kept."""
    if not is_on():
        return home()
    if _visitors_folder is None:
        raise AbsaError("In a classroom, uploads and corrections exist only in the dashboard.")
    return _visitors_folder()
