"""Training through the queue: a process for each job, and one job at a time on each device."""

from dataclasses import replace
from itertools import islice
from time import perf_counter

from absalab import classroom
from absalab.errors import AbsaError
from absalab.hardware import wanted_device
from absalab.nn.devices import choose_device, working_gpus
from absalab.runs.queue import Job, Queue, changing_queue, read_queue
from absalab.runs.store import list_runs, open_run
from absalab.training.dispatcher import advance, run_of
from absalab.training.plan import Plan, Request, configure

_WARM_STEPS, _TIMED_STEPS = 2, 4


def start(request: Request) -> Job:
    """Reserves the run's name. Refuses a bad name or setting at once; the job finds faults in the data."""
    sources, devices = _sources(request), _devices(request.device)
    with changing_queue() as queue:
        name = request.run_name()
        return _add(queue, name, replace(request, name=name, device=None).arguments(), devices, sources)


def resume(name: str) -> Job:
    classroom.forbid("train")
    with changing_queue() as queue:
        if any(job.name == name for job in queue.pending):
            raise AbsaError(f"{name!r} is in the queue already.")
        run = open_run(name)
        if not run.can_resume:
            raise AbsaError(f"Run {name!r} is {run.state}, so there is nothing to resume.")
        if run.info.parent and run.info.parent not in [other.name for other in list_runs()]:
            raise AbsaError(f"{name!r} cannot go on without its parent, {run.info.parent!r}.")
        return _add(queue, name, ["resume", name], _devices(None), _sources(Request.of(run)))


def cancel(number: int) -> None:
    classroom.forbid("cancel a run")
    with changing_queue() as queue:
        for job in queue.pending:
            if job.number == number:
                job.cancelled = True
        advance(queue)


def dismiss(number: int) -> None:
    """Take a job that has ended off the list. Its run stays."""
    classroom.forbid("change the queue")
    with changing_queue() as queue:
        queue.jobs = [job for job in queue.jobs if job.number != number or not job.outcome]


def list_jobs() -> list[Job]:
    """Up to date: those that have ended in that order, and the others in the order of their turns."""
    classroom.forbid("train")
    queue = read_queue()
    if queue.pending:
        with changing_queue() as queue:
            advance(queue)
    return queue.jobs


def state_of(job: Job) -> str:
    if job.outcome:
        return "ended"
    if not job.process:
        return "waiting"
    return "running" if run_of(job) else "starting"


def _add(queue: Queue, name: str, arguments: list[str], devices: list[str], sources: list[str]) -> Job:
    queue.last_number += 1
    job = Job(number=queue.last_number, name=name, arguments=arguments, devices=devices, sources=sources)
    queue.jobs = [*(earlier for earlier in queue.jobs if earlier.name != name), job]
    advance(queue)
    return job


def _sources(request: Request) -> list[str]:
    _, settings, parent = configure(request)
    names = [parent and parent.name, getattr(settings, "teacher", None)]
    return [name for name in names if name]


def _devices(wanted: str | None) -> list[str]:
    """Where there are GPUs a job waits for any of them, rather than crawl on the CPU."""
    if wanted_device(wanted) == "auto":
        return list(working_gpus()) or ["cpu"]
    return [str(choose_device(wanted))]


def time_steps(plan: Plan) -> float:
    """The seconds for all steps, from a few real ones on this machine.

    It captures no CUDA graph. In the dashboard, a capture would fail the GPU work of every other tab.
    """
    eager = replace(plan, settings=plan.settings.model_copy(update={"capture": False}))
    with eager.explaining_no_memory():
        loop = eager.make_loop()
        times = [perf_counter()]
        times += [perf_counter() for _ in islice(loop.steps(), _WARM_STEPS + _TIMED_STEPS)]
    timed = times[-_TIMED_STEPS - 1 :]
    return loop.total * (timed[-1] - timed[0]) / (len(timed) - 1)


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(round(seconds, -1), 10):.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.1f} hours"
