"""The recorder, for a training loop that is not ours."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import pandas as pd
from torch import Tensor

from absalab.data.example import Example
from absalab.errors import AbsaError
from absalab.models.core.settings import Training
from absalab.nn.losses import CrossEntropy, GHMLoss
from absalab.runs.info import RunInfo, TaskInfo
from absalab.runs.writer import RunWriter
from absalab.training.recorder import Recorder

_TASK = "own"


class LoopRecorder:
    """Get one from `absalab.record`."""

    def __init__(self, labels: Sequence[str], loss: object) -> None:
        self._labels, self._loss = labels, loss
        self._recorder, self._steps = Recorder(_TASK), 0
        self._texts: dict[str, int] = {}
        self._rows: dict[tuple[int, int, int, int], int] = {}  # by a target's text key, start, end and label

    def observe(self, logits: Tensor, labels: Tensor, texts: Sequence[str] | Sequence[Sequence[str]]) -> None:
        """Call once a step, after the loss. Negative labels are passed over.

        For `logits [batch, labels]`, give each row's text; for `[batch, length, labels]`, each row's tokens.
        """
        if logits.shape != (*labels.shape, len(self._labels)) or len(texts) != len(labels) or labels.ndim > 2:
            raise AbsaError(
                f"Logits {tuple(logits.shape)} do not fit labels {tuple(labels.shape)}, "
                f"{len(texts)} texts and {len(self._labels)} label names."
            )
        rows = [
            self._rows.setdefault((*place, label), len(self._rows))
            for text, row in zip(texts, labels.reshape(len(labels), -1).tolist(), strict=True)
            for place, label in self._labelled_places(text, row)
        ]
        kept = labels.flatten() >= 0
        weights = self._loss.weights if isinstance(self._loss, CrossEntropy) else None
        self._steps += 1
        self._recorder.observe(
            self._steps,
            np.array(rows, dtype=np.int64),
            logits.flatten(0, -2)[kept],
            labels.flatten()[kept],
            None if weights is None else weights[kept],
        )

    def _labelled_places(
        self, text: str | Sequence[str], row: list[int]
    ) -> Iterator[tuple[tuple[int, int, int], int]]:
        tokens = [text] if isinstance(text, str) else text
        if any(label >= 0 for label in row[len(tokens) :]):
            raise AbsaError(f"A row has {len(tokens)} tokens but more labels; give padding the label -100.")
        joined, start = " ".join(tokens), 0
        key = self._texts.setdefault(joined, Example("", joined, ()).key)
        for token, label in zip(tokens, row, strict=False):
            if label >= 0:
                yield (key, start, start + len(token)), label
            start += len(token) + 1

    def _save(self, writer: RunWriter) -> None:
        targets = pd.DataFrame(list(self._rows), columns=["example", "start", "end", "gold"], dtype=np.int64)
        targets = targets.assign(category="", truth=targets.gold, probe=False)
        self._recorder.save(writer, targets, np.ones(len(targets), bool))
        writer.write_table("texts", pd.DataFrame({"text": list(self._texts)}))
        writer.update(steps=self._steps)


@contextmanager
def record(name: str, labels: Sequence[str], loss: object = None) -> Iterator[LoopRecorder]:
    """Record a loop's gradient norms as the run `name`. Given a `GHMLoss`, also the weights that it used."""
    settings = Training()
    if isinstance(loss, GHMLoss):
        settings = Training(loss="ghm", bins=loss.bins, momentum=loss.momentum, normalise=loss.normalise)
    info = RunInfo(
        recipe="own loop",
        settings=settings.model_dump(include={"loss", "bins", "momentum", "normalise", "noise"}),
        tasks=[TaskInfo(name=_TASK, unit="target", labels=list(labels))],
    )
    with RunWriter(name, info) as writer:
        recorder = LoopRecorder(labels, loss)
        try:
            yield recorder
        finally:
            recorder._save(writer)
