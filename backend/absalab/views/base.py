"""Typed pictures of a model's insides. Pages choose runs, and drawings, by these types alone."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np


@dataclass(frozen=True)
class View:
    kind: ClassVar[str]
    name: str  # a title for users
    words: range  # the example's words that the view covers

    def as_data(self) -> dict[str, Any]:
        return {"kind": self.kind, **_plain(asdict(self))}


@dataclass(frozen=True)
class WordWeights(View):
    kind = "word_weights"
    weights: np.ndarray  # [words]
    signed: bool = False


@dataclass(frozen=True)
class WordLabels(View):
    kind = "word_labels"
    labels: tuple[str, ...]
    probabilities: np.ndarray  # [words, labels]


@dataclass(frozen=True)
class SelfAttention(View):
    """Row i is how word i shares out its attention. What a row lacks of 1 went to pieces that are no word."""

    kind = "self_attention"
    weights: np.ndarray  # [layers, heads, words, words]


def _plain(value: Any) -> Any:
    match value:
        case np.ndarray() if value.dtype.kind == "f":
            return value.astype(float).round(6).tolist()
        case np.ndarray() | np.generic():
            return value.tolist()
        case range():
            return [value.start, value.stop]
        case dict():
            return {key: _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
    return value
