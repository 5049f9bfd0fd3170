"""Classroom mode: the server's own files are read-only, and each visitor has a folder of their own."""

import os
from collections.abc import Callable
from pathlib import Path

from absalab.errors import AbsaError
from absalab.paths import home

SWITCH = "ABSALAB_CLASSROOM"
MOST_CHARACTERS = 1000  # of one text
MOST_TEXTS = 1200  # that one request may give to a model
MOST_UPLOADS, MOST_UPLOAD_BYTES, MOST_UNPACKED_BYTES = 5, 200_000, 5_000_000

_visitors_folder: Callable[[], Path] | None = None


def is_on() -> bool:
    return bool(os.environ.get(SWITCH))


def forbid(action: str) -> None:
    if is_on():
        raise AbsaError(f"This is a classroom, where you cannot {action}.")


def limit(amount: int, most: int, units: str) -> None:
    if amount > most:
        forbid(f"work on {amount:,} {units}; the limit is {most:,}")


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
