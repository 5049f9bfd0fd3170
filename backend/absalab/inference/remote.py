"""Prediction on other machines. The runs go there with the texts, so no disk needs to be shared."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, Self

from absalab.data.example import Example
from absalab.inference import pool
from absalab.inference.pipeline import Pipeline
from absalab.inference.predictor import Predictor
from absalab.inference.served import open_predictor
from absalab.inference.targets import Asking
from absalab.runs.run import Run
from absalab.workers import Workers

_IN_FLIGHT = 32  # chunks, which bounds the memory on this side


class PortableRun(NamedTuple):
    """A run with the files that it needs to answer."""

    run: Run
    files: dict[str, bytes]  # by their paths within its folder

    @classmethod
    def of(cls, run: Run) -> Self:
        run.require_weights()
        return cls(
            run, {file.relative_to(run.folder).as_posix(): file.read_bytes() for file in run.model_files()}
        )

    def load(self, device: str | None) -> Predictor:
        # Windows cannot delete weights that are mapped into memory.
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch, self.run.name)
            for name, content in self.files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
            return open_predictor(replace(self.run, folder=folder), device)


def annotate_on(
    workers: Workers,
    chunks: Iterable[list[Example]],
    run: Run,
    extractor: Run,
    device: str | None,
    asking: Asking,
) -> Iterator[list[Example]]:
    """Each chunk's predictions, in order."""
    runs = PortableRun.of(run), PortableRun.of(extractor)
    waiting: deque[Future[list[Example]]] = deque()
    for chunk in chunks:
        waiting.append(workers.submit(_annotate, *runs, device, asking, chunk))
        if len(waiting) == _IN_FLIGHT:
            yield workers.result(waiting.popleft())
    while waiting:
        yield workers.result(waiting.popleft())


def _annotate(
    answering: PortableRun, extractor: PortableRun, device: str | None, asking: Asking, chunk: list[Example]
) -> list[Example]:
    def load(run: Run) -> Predictor:
        sent = answering if run is answering.run else extractor
        return pool.pooled(("sent", run.identity, device), partial(sent.load, device))

    return asking.annotate(Pipeline(answering.run, extractor.run, load), chunk)
