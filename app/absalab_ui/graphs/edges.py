"""Which edges are drawn, and how each kind looks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from absalab.analysis.graphs import strengths
from absalab.views.graphs import EdgeEdit
from absalab_ui import palette

Pair = tuple[int, int]  # two words, the earlier first


class Look(NamedTuple):
    colour: str
    dash: str
    width: float
    symbol: str


BOTH, TREE, LATENT, ADDED, CUT = "in both", "tree only", "latent only", "added", "cut"
LOOKS = {
    BOTH: Look(palette.FIFTH, "solid", 3.5, "diamond"),
    TREE: Look(palette.RIVAL, "dash", 1.6, "square"),
    LATENT: Look(palette.ACCENT, "solid", 1.4, "circle"),
    ADDED: Look(palette.MUTED, "solid", 3.5, "cross"),
    CUT: Look(palette.MUTED, "dot", 1.4, "x"),
}


class Edge(NamedTuple):
    pair: Pair
    latent: bool  # which graph it belongs to
    strength: float
    look: str


@dataclass(frozen=True)
class Scene:
    """What the arcs, the layout and the matrix all draw. Words are counted from the first one shown."""

    forms: Sequence[str]
    tree: np.ndarray | None
    latent: np.ndarray | None
    threshold: float = 0.0
    aspect: range = range(0)
    edits: Sequence[EdgeEdit] = ()
    chosen: Pair | None = None

    def edges(self) -> list[Edge]:
        """The tree's edges, the latent ones above the threshold, and those that the user has changed."""
        graphs = {False: self.tree, True: self.latent}
        strength = {latent: strengths(weights) for latent, weights in graphs.items() if weights is not None}
        pairs = {
            latent: {(a, b) for a, b in np.argwhere(np.triu(own > self.threshold * latent)).tolist()}
            for latent, own in strength.items()
        }
        looks = {
            (latent, pair): BOTH if pair in pairs.get(not latent, ()) else LATENT if latent else TREE
            for latent, own in pairs.items()
            for pair in sorted(own)
        }
        for edit in self.edits:
            if edit.latent in strength:
                looks[edit.latent, (edit.first, edit.second)] = ADDED if edit.present else CUT
        return [
            Edge(pair, latent, float(strength[latent][pair]), look) for (latent, pair), look in looks.items()
        ]

    def table(self) -> pd.DataFrame:
        rows = [
            (*pair, *(self.forms[word] for word in pair), "latent" if latent else "tree", strength, look)
            for pair, latent, strength, look in self.edges()
        ]
        columns = ["first", "second", "first word", "second word", "graph", "weight", "drawn as"]
        return pd.DataFrame(rows, columns=columns)
