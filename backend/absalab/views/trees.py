"""A tree with a distribution on every node."""

from dataclasses import dataclass

import numpy as np

from absalab.views.base import View

GATE_BINS = 10
# A student's table: `words`, and the `phrases` and `sentences` of that length.
PHRASE_LENGTHS = "phrase_lengths"


@dataclass(frozen=True)
class LabelledTree(View):
    """Children come before their parents, and the root is last."""

    kind = "labelled_tree"
    labels: tuple[str, ...]
    spans: np.ndarray  # [nodes, 2], the first word and the one after the last
    children: np.ndarray  # [nodes, 2], -1 for a leaf
    probabilities: np.ndarray  # [nodes, labels]
    forget: np.ndarray  # [nodes], the mean of the gate that the parent puts on this node; 1 at the root
    forget_cells: np.ndarray  # [nodes, GATE_BINS], that gate's memory cells, counted from shut to open
