"""Many people on one server: a folder for each, and a queue for the heavy work."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Condition, get_ident

import streamlit as st

_AT_ONCE = 2  # so that one long job does not hold up everyone
_line: deque[int] = deque()  # of threads; the first are at work
_moved = Condition()


def visitors_folder() -> Path:
    """It is deleted with the tab's session."""
    if "own folder" not in st.session_state:
        st.session_state["own folder"] = TemporaryDirectory(prefix="absalab-visitor-")
    return Path(st.session_state["own folder"].name)


@contextmanager
def in_turn() -> Iterator[None]:
    """First come, first served. Whoever has to wait sees how many are ahead. Also a decorator."""
    with _moved:
        _line.append(get_ident())
    try:
        while (place := _place()) >= _AT_ONCE:
            with st.spinner(f"Waiting in the queue, with {place} ahead of you…"), _moved:
                if _place() == place:
                    _moved.wait()
        yield
    finally:
        with _moved:
            # From the back, since a thread that has its turn may have asked again.
            del _line[max(index for index, thread in enumerate(_line) if thread == get_ident())]
            _moved.notify_all()


def _place() -> int:
    with _moved:
        return _line.index(get_ident())
