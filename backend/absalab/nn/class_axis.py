"""Which axis of logits holds the classes: the last, as in transformers, or the second, as in torch."""

import warnings

from torch import Tensor


class ClassAxis:
    """The shapes tell, unless a batch has as many positions as classes. Then the batches before it do."""

    def __init__(self, given: int | None = None) -> None:
        if given not in (None, 1, -1):
            raise ValueError(f"class_dim must be 1 or -1, not {given!r}.")
        self._allowed = (-1, 1) if given is None else (given,)
        self._last_seen: int | None = None

    def flatten(self, logits: Tensor, labels: Tensor) -> Tensor:
        """`[targets, classes]`, row for row with `labels.flatten()`."""
        classes_last = logits.movedim(self._find(logits, labels), -1)
        return classes_last.reshape(labels.numel(), classes_last.shape[-1])

    def _find(self, logits: Tensor, labels: Tensor) -> int:
        candidates = self._allowed if logits.ndim > 2 else (-1,)
        fitting = [axis for axis in candidates if logits.movedim(axis, -1).shape[:-1] == labels.shape]
        if not fitting:
            raise ValueError(f"Logits {list(logits.shape)} do not fit labels {list(labels.shape)}.")
        if len(fitting) == 1:
            if logits.ndim > 2:
                self._last_seen = fitting[0]
            return fitting[0]
        if self._last_seen is None:
            warnings.warn(
                f"Logits {list(logits.shape)} could be [batch, length, classes], as they are now read, or "
                "[batch, classes, length]. Give class_dim=-1 for the first, or class_dim=1 for the second.",
                stacklevel=1,
            )
        return self._last_seen or -1
