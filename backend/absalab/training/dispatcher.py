"""Moving the queue on: noting which jobs have ended, and handing each free device to the first that waits.

Whoever looks at the queue moves it on. Until every job has ended, this module also runs as a small process
that does the same, so the queue needs neither a tab nor the server. It imports no torch.
"""

import time
from datetime import UTC, datetime

from absalab.errors import first_line
from absalab.paths import home
from absalab.runs.queue import OWN_JOB, Job, Queue, changing_queue, log_path
from absalab.runs.run import Run
from absalab.runs.store import cancel_run, user_folder
from absalab.training import processes

_PAUSE = 1  # seconds
_ENDED_JOBS_KEPT = 5
_KILLED = "Its process was killed. If memory ran out, lower the setting batch."


def advance(queue: Queue) -> None:
    queue.jobs.sort(key=lambda job: not job.outcome)  # so that those that have ended stand in that order
    for job in queue.pending:
        if job.process and not processes.is_alive(job.process):
            _end(job)
        elif job.cancelled:
            _stop(job)
    for job in queue.pending:
        taken = {other.device for other in queue.pending}
        free = [device for device in job.devices if device not in taken]
        if free and not job.process:
            _start(job, free[0])
    ended = [job for job in queue.jobs if job.outcome]
    queue.jobs = [job for job in queue.jobs if job not in ended[:-_ENDED_JOBS_KEPT]]
    if queue.pending and not processes.is_alive(queue.dispatcher):
        log = home() / "queue" / "dispatcher.log"
        queue.dispatcher = processes.launch(["-m", "absalab.training.dispatcher"], log, {})


def run_of(job: Job) -> Run | None:
    """None until the job has begun to write it, also for a run that is being resumed."""
    run = Run.read(user_folder() / job.name)
    return run if job.started and run.info.created >= job.started else None


def _start(job: Job, device: str) -> None:
    job.started = datetime.now(UTC).isoformat(timespec="milliseconds")
    arguments = ["-m", "absalab", *job.arguments, "--device", device]
    try:
        job.process = processes.launch(arguments, log_path(job), {OWN_JOB: str(job.number)})
    except OSError as error:
        job.outcome, job.reason = "failed", first_line(error)
    else:
        job.device = device


def _stop(job: Job) -> None:
    """A job with a run is asked to stop, so that it keeps its best weights. Others have nothing to lose."""
    if not job.process:
        job.outcome = "cancelled"
    elif run_of(job):
        cancel_run(job.name)
    else:
        processes.kill(job.process)


def _end(job: Job) -> None:
    if run := run_of(job):
        job.outcome = run.state
    else:
        job.outcome = "cancelled" if job.cancelled else "failed"
    if job.outcome == "failed":
        job.reason = _last_error(job)


def _last_error(job: Job) -> str:
    log = log_path(job)
    lines = log.read_text(encoding="utf-8", errors="replace").splitlines() if log.exists() else []
    errors = [line.removeprefix("Error: ") for line in lines if "Error: " in line]
    return errors[-1] if errors else _KILLED


def _dispatch() -> None:
    while True:
        with changing_queue() as queue:
            advance(queue)
            if not queue.pending:
                queue.dispatcher = None
                return
        time.sleep(_PAUSE)


if __name__ == "__main__":
    _dispatch()
