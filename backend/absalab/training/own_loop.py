"""The recorder, for a training loop that is not ours."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

import numpy as np
import pandas as pd
from torch import Tensor, nn

from absalab.data.example import Example
from absalab.errors import AbsaError
from absalab.models.core.settings import Training
from absalab.nn.class_axis import ClassAxis
from absalab.nn.losses import CrossEntropy, GHMLoss
from absalab.runs.info import RunInfo, TaskInfo
from absalab.runs.store import has_run, replacing_run
from absalab.runs.writer import RunWriter
from absalab.training.recorder import Recorder

_TASK = "own"
_SPECIAL_TOKEN = re.compile(r"\[.+\]|<.+>|_*pad_*|_*|\s*", re.IGNORECASE)

_Target = tuple[int, int, int, int]  # its text's key, its start and end in that text, and its label


class LoopRecorder:
    """Get one from `absalab.record`."""

    def __init__(self, labels: Sequence[str], loss: object, class_dim: int | None) -> None:
        self._labels, self._loss = labels, loss
        self._class_axis = ClassAxis(class_dim or getattr(loss, "class_dim", None))
        self._recorder, self._steps = Recorder(_TASK), 0
        self._keys: dict[str, int] = {}  # by text
        self._rows: dict[_Target, int] = {}

    def observe(self, logits: Tensor, labels: Tensor, texts: Sequence[str] | Sequence[Sequence[str]]) -> None:
        """Call once a step, after the loss. A negative label, or the loss's `ignore_index`, is passed over.

        For `labels [batch]`, give each row's text; for `[batch, length]`, each row's tokens.
        """
        logits = self._flatten(logits, labels, len(texts))  # [targets, labels]
        labels = labels.long()
        labels = labels.masked_fill(labels == getattr(self._loss, "ignore_index", -1), -1)
        if labels.max() >= len(self._labels):
            raise AbsaError(
                f"The label {labels.max()} has no name among the {len(self._labels)} given. "
                "Give padding the label -100."
            )
        labelled = labels.flatten() >= 0
        weights = self._weights(labelled)
        by_text = zip(texts, labels.reshape(len(labels), -1).tolist(), strict=True)
        targets = [target for text, its_labels in by_text for target in self._targets(text, its_labels)]
        rows = np.array([self._rows.setdefault(target, len(self._rows)) for target in targets], np.int64)
        self._steps += 1
        self._recorder.observe(self._steps, rows, logits[labelled], labels.flatten()[labelled], weights)

    def _flatten(self, logits: Tensor, labels: Tensor, texts: int) -> Tensor:
        misfit = AbsaError(
            f"Logits {tuple(logits.shape)} do not fit labels {tuple(labels.shape)}, "
            f"{texts} texts and {len(self._labels)} label names."
        )
        try:
            flat = self._class_axis.flatten(logits, labels)
        except ValueError:
            raise misfit from None
        if labels.ndim not in (1, 2) or texts != len(labels) or flat.shape[1] != len(self._labels):
            raise misfit
        return flat

    def _weights(self, labelled: Tensor) -> Tensor | None:
        """The loss may have been given every position, or only the labelled ones."""
        weights = self._loss.weights if isinstance(self._loss, CrossEntropy) else None
        if weights is None or len(weights) == labelled.sum():
            return weights
        if len(weights) != len(labelled):
            raise AbsaError("The loss last saw another batch. Call observe after the loss, with its labels.")
        return weights[labelled]

    def _targets(self, text: str | Sequence[str], labels: list[int]) -> Iterator[_Target]:
        tokens = [text] if isinstance(text, str) else list(text)
        if any(label >= 0 for label in labels[len(tokens) :]):
            raise AbsaError(f"A row has {len(tokens)} tokens but more labels; give padding the label -100.")
        if all(label < 0 for label in labels):
            return
        labels = labels + [-1] * (len(tokens) - len(labels))
        words = _without_padding(list(zip(tokens, labels, strict=False)))
        joined = " ".join(token for token, _ in words)
        if joined not in self._keys:
            self._keys[joined] = Example("", joined, ()).key
        start = 0
        for token, label in words:
            if label >= 0:
                yield self._keys[joined], start, start + len(token), label
            start += len(token) + 1

    def _save(self, writer: RunWriter) -> None:
        targets = pd.DataFrame(list(self._rows), columns=["example", "start", "end", "gold"], dtype=np.int64)
        targets = targets.assign(category="", truth=targets.gold, probe=False)
        self._recorder.save(writer, targets, np.ones(len(targets), bool))
        writer.write_table("texts", pd.DataFrame({"text": list(self._keys)}))
        writer.update(steps=self._steps)


@contextmanager
def record(
    name: str,
    labels: Sequence[str],
    loss: object = None,
    *,
    class_dim: int | None = None,
    replace: bool = False,
) -> Iterator[LoopRecorder]:
    """Record a loop's gradient norms as the run `name`. Given a `GHMLoss`, also the weights that it used.

    With `replace`, the run takes the place of the one that has its name, once the loop has ended.
    """
    if not (loss is None or isinstance(loss, CrossEntropy) or _is_plain_cross_entropy(loss)):
        warnings.warn(
            f"The weights of {type(loss).__name__} are not known, so all are recorded as 1. g is exact.",
            stacklevel=3,
        )
    recorder = LoopRecorder(labels, loss, class_dim)
    destination = replacing_run(name) if replace and has_run(name) else nullcontext(name)
    with destination as place, RunWriter(place, _describe(labels, loss)) as writer:
        try:
            yield recorder
        finally:
            recorder._save(writer)


def _describe(labels: Sequence[str], loss: object) -> RunInfo:
    settings = Training()
    if isinstance(loss, GHMLoss):
        settings = Training(loss="ghm", bins=loss.bins, momentum=loss.momentum, normalise=loss.normalise)
    return RunInfo(
        recipe="own loop",
        settings=settings.model_dump(include={"loss", "bins", "momentum", "normalise", "noise"}),
        tasks=[TaskInfo(name=_TASK, unit="target", labels=list(labels))],
    )


def _is_plain_cross_entropy(loss: object) -> bool:
    return type(loss) is nn.CrossEntropyLoss and loss.weight is None and not loss.label_smoothing


def _without_padding(tokens: list[tuple[str, int]]) -> list[tuple[str, int]]:
    """Drops the unlabelled special tokens at both ends, so that a text is the same in any batch."""
    is_word = [label >= 0 or not _SPECIAL_TOKEN.fullmatch(token) for token, label in tokens]
    places = np.flatnonzero(is_word)
    return tokens[places[0] : places[-1] + 1]
