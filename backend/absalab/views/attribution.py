"""How much each word matters to an answer."""

from dataclasses import dataclass
from typing import NamedTuple

from absalab.views.base import WordWeights


@dataclass(frozen=True, kw_only=True)
class Attribution(WordWeights):
    """Weights are in log-odds of `label`: a positive one speaks for it."""

    kind = "attribution"
    label: str
    change: float  # the log-odds with every word, less those with every word blank
    error: float | None = None  # integrated gradients: the weights' sum less `change`, which should be 0
    steps: int | None = None


class Explanation(NamedTuple):
    """Three accounts of one answer."""

    attention: WordWeights | None  # not every model has any
    gradients: Attribution
    occlusion: Attribution
