"""Many people on one server: a folder for each, and a queue for the heavy work.

A cookie tells a browser from the others, so its tabs and reloads share a folder, and a link shares nothing.
"""

import re
import secrets
import shutil
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Condition, Lock, Thread, get_ident

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from absalab import classroom

_COOKIE = "absalab_visitor"
_SWEEPS_IN_A_STAY = 15  # so files go at most a fifteenth later than promised
_AT_ONCE = 2  # so that one long job does not hold up everyone
_line: deque[int] = deque()  # of threads; the first are at work
_moved = Condition()


@dataclass
class _Visitor:
    tabs: set[str] = field(default_factory=set)  # their sessions' ids
    last_seen: float = 0.0


class _Folders:
    """Each is deleted some minutes after its visitor's last tab has closed, and all when the server stops."""

    def __init__(self) -> None:
        self._root = TemporaryDirectory(prefix="absalab-visitors-")
        self._visitors: dict[str, _Visitor] = {}
        self._lock = Lock()
        Thread(target=self._keep_sweeping, args=(60 * classroom.minutes_kept(),), daemon=True).start()

    def folder_of(self, token: str, tab: str) -> Path:
        with self._lock:
            visitor = self._visitors.setdefault(token, _Visitor())
            visitor.tabs.add(tab)
            visitor.last_seen = time.monotonic()
        return Path(self._root.name, token)

    def _keep_sweeping(self, stay: float) -> None:
        while True:
            time.sleep(stay / _SWEEPS_IN_A_STAY)
            with self._lock:
                self._sweep(stay)

    def _sweep(self, stay: float) -> None:
        for token, visitor in list(self._visitors.items()):
            if any(map(runtime.get_instance().is_active_session, visitor.tabs)):
                visitor.last_seen = time.monotonic()
            elif time.monotonic() - visitor.last_seen > stay:
                shutil.rmtree(Path(self._root.name, token), ignore_errors=True)
                del self._visitors[token]


_folders = _Folders() if classroom.is_on() else None


def receive() -> None:
    """Before every page. In a classroom it notes that this visitor is here, and gives them their cookie."""
    if classroom.is_on():
        classroom.find_visitors_by(visitors_folder)
        cookie = f"{_COOKIE}={visitors_folder().name}; path=/; SameSite=Strict"
        st.html(f"<script>document.cookie = '{cookie}'</script>", unsafe_allow_javascript=True)


def visitors_folder() -> Path:
    if _COOKIE not in st.session_state:
        sent = st.context.cookies.get(_COOKIE, "")
        st.session_state[_COOKIE] = sent if re.fullmatch("[0-9a-f]{32}", sent) else secrets.token_hex(16)
    run = get_script_run_ctx()
    assert run
    assert _folders
    return _folders.folder_of(st.session_state[_COOKIE], run.session_id)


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
