"""Graphs over a sentence's words, and the changes that a user can make to them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from absalab.views.base import View, WordWeights


@dataclass(frozen=True)
class WordGraph(View):
    """Row i is how much word i reads from each word, itself included. A row adds up to 1 at most."""

    weights: np.ndarray  # [words, words]


@dataclass(frozen=True)
class DependencyGraph(WordGraph):
    kind = "dependency_graph"


@dataclass(frozen=True)
class LatentGraph(WordGraph):
    kind = "latent_graph"
    gates: np.ndarray  # [blocks, words], the mean over a gate's channels
    mix: float  # lambda: a word takes `mix * gate` of its message from this graph


@dataclass(frozen=True)
class KumaEdges(View):
    """The HardKuma distribution behind each edge of a latent graph. All three are `[words, words]`."""

    kind = "kuma_edges"
    a: np.ndarray
    b: np.ndarray
    values: np.ndarray  # from 0 to 1, before each row is divided by its sum


@dataclass(frozen=True)
class WordVotes(View):
    """What each word would tell an aspect that read it alone. Both are `[words, polarities]`."""

    kind = "word_votes"
    alone: np.ndarray  # from the word's own vector
    sent: np.ndarray  # after its edges to negations have turned it round


class Graphs(NamedTuple):
    """All that a graph model shows of one aspect."""

    aspect: range  # counted from the first word of the views
    dependency: DependencyGraph
    latent: LatentGraph | None
    kuma: KumaEdges | None
    attention: WordWeights
    probabilities: np.ndarray  # [polarities]
    votes: WordVotes | None = None

    def aspect_rows(self) -> np.ndarray:
        """`[aspect's words, words]` of the latent graph, or of the tree if there is none."""
        return (self.latent or self.dependency).weights[self.aspect]

    def views(self) -> list[View]:
        return [
            view for view in (self.dependency, self.latent, self.kuma, self.votes, self.attention) if view
        ]


class EdgeEdit(NamedTuple):
    """Cuts or adds the edge between two words, counted from the first word of the views, both ways."""

    latent: bool  # else the dependency graph
    first: int
    second: int
    present: bool


@dataclass(frozen=True)
class Intervention:
    """A change to a trained model's graphs, for one call."""

    edits: tuple[EdgeEdit, ...] = ()
    mix: float | None = None  # in place of the lambda that the model was trained with
    edits_by_aspect: tuple[tuple[EdgeEdit, ...], ...] = ()  # in place of `edits`, which all aspects share


AS_TRAINED = Intervention()
