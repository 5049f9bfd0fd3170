"""Training in a process of its own, which outlives whatever started it."""

import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from time import perf_counter

from absalab import classroom
from absalab.paths import home
from absalab.runs.store import open_run
from absalab.training.loop import Loop
from absalab.training.plan import Plan, Request, configure

_WARM_STEPS, _TIMED_STEPS = 2, 4


@dataclass(frozen=True)
class Job:
    name: str
    process: subprocess.Popen[bytes]
    log: Path

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def last_words(self) -> str:
        """Why a job ended before its run was made."""
        lines = self.log.read_text(encoding="utf-8", errors="replace").strip().splitlines()
        return lines[-1] if lines else "The job was stopped."


def start(request: Request) -> Job:
    """Refuses a bad name or setting at once; faults in the data are found by the job."""
    configure(request)
    name = request.run_name()
    return _launch(name, replace(request, name=name).arguments())


def resume(name: str) -> Job:
    return _launch(name, ["resume", open_run(name).name])


def _launch(name: str, arguments: list[str]) -> Job:
    classroom.forbid("train")
    log = home() / "logs" / f"{name}.log"
    log.parent.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-m", "absalab", *arguments]
    with log.open("wb") as output:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
    return Job(name, process, log)


def time_steps(plan: Plan) -> float:
    """The seconds for all steps, from a few real ones on this machine."""
    loop = Loop(plan.model, plan.splits.train, plan.settings, plan.request.seed)
    times = [perf_counter()]
    for step in loop.steps():
        times.append(perf_counter())
        if step.step == _WARM_STEPS + _TIMED_STEPS:
            break
    timed = times[-_TIMED_STEPS - 1 :]
    return loop.total * (timed[-1] - timed[0]) / (len(timed) - 1)


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(round(seconds, -1), 10):.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.1f} hours"
