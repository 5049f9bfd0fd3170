"""The exception that stands for a mistake the user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class AbsaError(Exception):
    """Its message is one line that names the cause; the command line and the pages show it as it is."""


class OutOfMemoryError(AbsaError, MemoryError):
    """Its message names what to lower."""


def unknown(kind: str, name: str, known: Iterable[str]) -> AbsaError:
    """The error for a name that is not one of `known`, with the nearest of them or else all."""
    choices = sorted(known)
    if close := get_close_matches(name, choices, n=1, cutoff=0.8):
        return AbsaError(f"Unknown {kind} {name!r}. Did you mean {close[0]!r}?")
    return AbsaError(f"Unknown {kind} {name!r}. Choose from: {', '.join(choices) or 'none yet'}.")


def first_line(error: BaseException) -> str:
    """A library's exception, short enough to quote in a one-line message."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
