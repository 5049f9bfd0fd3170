"""Views of a model that answers from several of its encoder's layers."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from absalab.views.base import View

Wiring = Literal["top", "parallel", "hierarchical"]  # the top layer alone, P-SUM, H-SUM
# A run's tables of the probe: a row for each layer, and for each layer and dev sentence.
PROBE, PROBE_CASES = "layer_probe", "layer_probe_cases"


@dataclass(frozen=True)
class Branches(View):
    """What each branch would answer alone. A target is one of `words` if `per_word`, else the aspect."""

    kind = "branches"
    wiring: Wiring
    layers: tuple[int, ...]  # the encoder layer that each branch reads, from 1 at the bottom
    labels: tuple[str, ...]
    per_word: bool
    probabilities: np.ndarray  # [branches, targets, labels]
    combined: np.ndarray  # [targets, labels], the model's own, from the branches' mean logits


@dataclass(frozen=True)
class Transitions(View):
    """A CRF's scores for one tag after another."""

    kind = "transitions"
    labels: tuple[str, ...]
    scores: np.ndarray  # [before, after]
    start: np.ndarray  # [labels]
    end: np.ndarray  # [labels]
