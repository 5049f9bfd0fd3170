"""The queue of training jobs as it lies on disk, where every tab and every process sees the same one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, Field

from absalab.errors import AbsaError
from absalab.paths import home, patiently, replacing

OWN_JOB = "ABSALAB_JOB"  # tells a job's process its number, so that it may take the name reserved for it


class Process(BaseModel):
    """A pid alone would not do: after a restart it can be another program's."""

    pid: int
    born: float
    arguments: list[str]


class Job(BaseModel):
    number: int
    name: str  # of the run that it makes or resumes
    arguments: list[str]  # for the command line
    devices: list[str]  # those that it may be given
    sources: list[str] = Field(default_factory=list)  # the runs that it reads: its parent and its teacher
    device: str | None = None
    started: str = ""
    process: Process | None = None
    cancelled: bool = False
    outcome: str | None = None  # once it has ended: its run's state, or "cancelled", or "failed"
    reason: str = ""  # why it failed


class Queue(BaseModel):
    jobs: list[Job] = Field(default_factory=list)
    last_number: int = 0
    dispatcher: Process | None = None

    @property
    def pending(self) -> list[Job]:
        return [job for job in self.jobs if job.outcome is None]


def read_queue() -> Queue:
    try:
        return Queue.model_validate_json(patiently(_path().read_bytes))
    except FileNotFoundError:
        return Queue()
    except ValueError as error:
        raise AbsaError(f"The training queue is damaged. Delete {_path()}, which holds no run.") from error


@contextmanager
def changing_queue() -> Iterator[Queue]:
    """No other process changes the queue meanwhile. After an error it is left as it was."""
    from filelock import FileLock

    _path().parent.mkdir(parents=True, exist_ok=True)
    with FileLock(_path().with_name(".lock")):
        queue = read_queue()
        before = queue.model_copy(deep=True)
        yield queue
        if queue != before:
            with replacing(_path()) as draft:
                draft.write_text(queue.model_dump_json(indent=1), encoding="utf-8")


def reserved_names() -> list[str]:
    return [job.name for job in read_queue().pending if str(job.number) != os.environ.get(OWN_JOB)]


def log_path(job: Job) -> Path:
    return home() / "logs" / f"{job.name}.log"


def _path() -> Path:
    return home() / "queue" / "jobs.json"
