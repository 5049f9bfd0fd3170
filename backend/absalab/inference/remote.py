"""Prediction on other machines. The runs go there with the texts, so no disk needs to be shared."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import NamedTuple, Self

from absalab.data.example import Example
from absalab.inference.pipeline import Pipeline
from absalab.inference.predictor import Predictor
from absalab.runs.run import INFO, WEIGHTS, Run

_IN_FLIGHT = 32  # chunks, which bounds the memory on this side
_LOADING = Lock()  # transformers changes global state while it loads


class Parcel(NamedTuple):
    """As much of a run as it needs to answer."""

    name: str
    info: bytes
    weights: bytes

    @classmethod
    def of(cls, run: Run) -> Self:
        run.require_weights()
        return cls(run.name, *((run.folder / file).read_bytes() for file in (INFO, WEIGHTS)))


def analyse_on(
    workers: Executor,
    chunks: Iterable[list[Example]],
    run: Run,
    extractor: Run,
    device: str | None,
    fast: bool,
) -> Iterator[list[Example]]:
    """Each chunk's predictions, in order."""
    parcels = Parcel.of(run), Parcel.of(extractor)
    waiting: deque[Future[list[Example]]] = deque()
    for chunk in chunks:
        waiting.append(workers.submit(_analyse, *parcels, device, fast, chunk))
        if len(waiting) == _IN_FLIGHT:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def _analyse(
    run: Parcel, extractor: Parcel, device: str | None, fast: bool, chunk: list[Example]
) -> list[Example]:
    return Pipeline(_unpack(run, device), lambda: _unpack(extractor, device)).analyse(chunk, fast)


@lru_cache(maxsize=2)
def _unpack(parcel: Parcel, device: str | None) -> Predictor:
    with _LOADING, TemporaryDirectory() as scratch:
        (folder := Path(scratch, parcel.name)).mkdir()
        (folder / INFO).write_bytes(parcel.info)
        (folder / WEIGHTS).write_bytes(parcel.weights)
        return Predictor(Run.read(folder), device)
