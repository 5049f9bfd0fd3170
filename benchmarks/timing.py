"""Timing rivals within one run: each in its own process, for its peak memory, and in turns, for fairness."""

import multiprocessing
import resource
import sys
from collections.abc import Callable, Mapping
from multiprocessing.connection import Connection
from statistics import median
from time import perf_counter
from typing import NamedTuple

Work = Callable[[int], object]  # does the numbered round


class Timing(NamedTuple):
    seconds: list[float]  # of each round
    peak_megabytes: float  # on the GPU, if one was used

    def times_as_fast_as(self, other: "Timing") -> float:
        """The median over rounds, which a busy moment on the machine does not move."""
        return median(theirs / ours for theirs, ours in zip(other.seconds, self.seconds, strict=True))


def race(rivals: Mapping[str, Callable[[], Work]], rounds: int, warm_up: int = 1) -> dict[str, Timing]:
    """Each rival is a picklable function that sets up, and returns its work."""
    context = multiprocessing.get_context("forkserver")  # a spawned process would inherit this one's peak
    pipes = {}
    for name, set_up in rivals.items():
        pipes[name], theirs = context.Pipe()
        context.Process(target=_serve, args=(set_up, theirs), daemon=True).start()
        theirs.close()
        pipes[name].recv()
    seconds: dict[str, list[float]] = {name: [] for name in rivals}
    for number in range(warm_up + rounds):
        for name, pipe in pipes.items():
            pipe.send(number)
            seconds[name].append(pipe.recv())
    for pipe in pipes.values():
        pipe.send(None)
    return {name: Timing(seconds[name][warm_up:], pipe.recv()) for name, pipe in pipes.items()}


def report(timings: Mapping[str, Timing], baseline: str) -> None:
    print(f"{'':32}{'seconds a round':>16}{'times as fast':>15}{'peak MB':>9}")
    for name, timing in timings.items():
        ratio = timing.times_as_fast_as(timings[baseline])
        print(f"{name:32}{median(timing.seconds):16.3f}{ratio:15.2f}{timing.peak_megabytes:9.0f}")


def megabytes(usage: resource.struct_rusage) -> float:
    """At the peak."""
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def _serve(set_up: Callable[[], Work], pipe: Connection) -> None:
    work = set_up()
    pipe.send("ready")
    while (number := pipe.recv()) is not None:
        start = perf_counter()
        work(number)
        pipe.send(perf_counter() - start)
    torch = sys.modules.get("torch")  # importing it here would raise the peak of a rival that does without
    on_gpu = torch.cuda.max_memory_reserved() / 2**20 if torch and torch.cuda.is_initialized() else None
    pipe.send(on_gpu or megabytes(resource.getrusage(resource.RUSAGE_SELF)))
