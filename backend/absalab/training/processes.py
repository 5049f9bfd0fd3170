"""Processes that outlive whatever started them, and that any other process can find again."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from absalab.paths import home
from absalab.runs.queue import Process


def launch(arguments: list[str], log: Path, environment: dict[str, str]) -> Process:
    """Runs Python with these arguments, out of reach of the terminal's Ctrl-C."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("wb") as output:
        started = psutil.Popen(
            [sys.executable, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env={**os.environ, "ABSALAB_HOME": str(home()), **environment},
            start_new_session=True,
            creationflags=flags,
        )
    return Process(pid=started.pid, born=started.create_time(), arguments=arguments)


def is_alive(process: Process | None) -> bool:
    if process is None:
        return False
    try:
        found = psutil.Process(process.pid)
        # Linux shifts every time of birth when the clock is set, so the arguments identify it too.
        is_same = found.create_time() == process.born or found.cmdline()[1:] == process.arguments
        return is_same and found.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def kill(process: Process) -> None:
    if is_alive(process):
        with suppress(psutil.NoSuchProcess):
            psutil.Process(process.pid).kill()
