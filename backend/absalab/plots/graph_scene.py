"""What is drawn of an aspect's graphs, and how each kind of edge looks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from absalab.analysis.graphs import read_by, strengths
from absalab.data.example import POLARITIES, Example
from absalab.plots import palette
from absalab.views.graphs import EdgeEdit, Graphs, WordVotes

Pair = tuple[int, int]  # two words, the earlier first
_MOST_BOLD = 24
_LEAST_BOLD = 0.02  # of the aspect's weight
_LEAST_VOTER = 0.1


class EdgeStyle(NamedTuple):
    colour: str
    dash: str
    symbol: str | None  # of the mark that takes a click


FAINT, TREE, LATENT, ADDED, CUT = "other latent", "tree", "latent", "added", "cut"
LOOKS = {
    FAINT: EdgeStyle(palette.translucent(palette.ACCENT, 0.22), "solid", None),
    TREE: EdgeStyle(palette.RIVAL, "5px,2px", "square"),
    LATENT: EdgeStyle(palette.ACCENT, "solid", "circle"),
    ADDED: EdgeStyle(palette.MUTED, "solid", "cross"),
    CUT: EdgeStyle(palette.MUTED, "dot", "x"),
}


class Edge(NamedTuple):
    pair: Pair
    latent: bool  # which graph it belongs to
    strength: float
    look: str
    carried: float = 0.0  # of a bold edge: the share of the aspect's weight that goes along it

    @property
    def width(self) -> float:
        """In pixels, and whole ones, so that many edges share a trace."""
        return 1 + round(5 * self.carried) if self.look in (LATENT, ADDED) else 1.0 if self.latent else 1.5


@dataclass(frozen=True)
class GraphScene:
    """What the arcs, the layout and the matrix all draw. Words are counted from the first one shown."""

    forms: Sequence[str]
    tree: np.ndarray | None
    latent: np.ndarray | None
    aspect: range = range(0)
    votes: WordVotes | None = None
    edits: Sequence[EdgeEdit] = ()
    chosen: Pair | None = None

    @classmethod
    def of(
        cls, example: Example, graphs: Graphs, edits: Sequence[EdgeEdit] = (), chosen: Pair | None = None
    ) -> Self:
        forms = [example.forms[word] for word in graphs.dependency.words]
        latent = graphs.latent.weights if graphs.latent else None
        return cls(forms, graphs.dependency.weights, latent, graphs.aspect, graphs.votes, edits, chosen)

    def edges(self) -> list[Edge]:
        """Every edge that is not 0, and those that the user has cut."""
        graphs = {False: self.tree, True: self.latent}
        strength = {latent: strengths(weights) for latent, weights in graphs.items() if weights is not None}
        bold = self._bold()
        looks = {
            (latent, pair): (LATENT if pair in bold else FAINT) if latent else TREE
            for latent, weights in strength.items()
            for pair in _pairs(weights > 0)
        }
        for latent, first, second, present in self.edits:
            if latent in strength and present == bool(strength[latent][first, second]):
                looks[latent, (first, second)] = ADDED if present else CUT
        return [
            Edge(pair, latent, float(strength[latent][pair]), look, bold.get(pair, 0.0))
            for (latent, pair), look in looks.items()
        ]

    def vote_of(self, word: int) -> tuple[str, str] | None:
        """For a word that the aspect reads: the polarity of its own vote, and of the one that it sends."""
        if not self.votes or self.latent is None or read_by(self.latent, self.aspect)[word] < _LEAST_VOTER:
            return None
        return POLARITIES[self.votes.alone[word].argmax()], POLARITIES[self.votes.sent[word].argmax()]

    def table(self) -> pd.DataFrame:
        rows = [
            (*pair, *(self.forms[word] for word in pair), "latent" if latent else "tree", strength, look)
            for pair, latent, strength, look, _ in self.edges()
        ]
        columns = ["first", "second", "first word", "second word", "graph", "weight", "drawn as"]
        return pd.DataFrame(rows, columns=columns)

    def _bold(self) -> dict[Pair, float]:
        """The latent edges that carry most to the aspect, in one step or two. With none, the strongest."""
        if self.latent is None:
            return {}
        reach = read_by(self.latent, self.aspect) if self.aspect else np.ones(len(self.latent))
        reach[self.aspect] = 1
        carried = strengths(reach[:, None] * self.latent)
        ranked = sorted(_pairs(carried >= _LEAST_BOLD), key=lambda pair: -carried[pair])
        chosen = [self.chosen] if self.chosen else []
        most = min(_MOST_BOLD, len(self.latent) - 1)
        return {pair: float(carried[pair]) for pair in [*ranked[:most], *chosen]}


def _pairs(linked: np.ndarray) -> list[Pair]:
    return [(first, second) for first, second in np.argwhere(np.triu(linked, 1)).tolist()]
