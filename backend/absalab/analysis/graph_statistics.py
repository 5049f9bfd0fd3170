"""What a graph model's graphs and attention look like over a whole test set.

A latent graph may be dense, so where it is set against the tree it keeps no more edges than the tree has.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from absalab.analysis.bootstrap import mean_interval
from absalab.analysis.graphs import aspect_distances, count_edges, hops, read_by, strengths, strongest
from absalab.data.example import Aspect, Example
from absalab.views.graphs import Graphs

FARTHEST = 10  # words from the aspect; those beyond are counted with it
LATENT, TREE, RANDOM = "latent graph", "dependency tree", "random graph"
ELSEWHERE = "latent graph, to other words"
LENGTHS = ("1", "2", "3", "4 or more", "no path")


class AspectGraphs(NamedTuple):
    """One case of a test set: an aspect in its sentence, with the graphs that a model gives it."""

    example: Example
    aspect: Aspect
    graphs: Graphs


class GraphMeasures(NamedTuple):
    """All that is measured of one run on a test set. The tables' cases are places in `aspects`."""

    aspects: list[tuple[Example, Aspect]]
    hits: pd.DataFrame
    cuts: pd.DataFrame
    shapes: pd.DataFrame
    changes: list[float]
    attention: pd.DataFrame
    even_attention: pd.DataFrame
    paths: pd.DataFrame

    def intervals(self, outcomes: Mapping[str, pd.Series]) -> pd.DataFrame:
        """The mean of each outcome over the cases, with a 95% interval from resampling their sentences."""
        sentences = np.array([example.key for example, _ in self.aspects])
        rows = [(name, *mean_interval(values, sentences[values.index])) for name, values in outcomes.items()]
        return pd.DataFrame(rows, columns=["name", "value", "low", "high"])

    def within_two_edges(self) -> pd.Series:
        """By graph: the share of the opinions that lie so near to their aspect."""
        return (self.paths.length <= 2).groupby(self.paths.graph).mean()


def shapes(cases: Sequence[AspectGraphs], seed: int = 0) -> pd.DataFrame:
    """A row for each case that has a latent graph and two words or more. All columns are shares."""
    random = np.random.default_rng(seed)
    rows = {}
    for index, (_, _, graphs) in enumerate(cases):
        words = len(graphs.dependency.words)
        if graphs.latent and words > 1:
            latent, tree = graphs.latent.weights, strengths(graphs.dependency.weights) > 0
            others = ~np.eye(words, dtype=bool)
            kept = strongest(latent, count_edges(graphs.dependency.weights), random)
            by_lot = strongest(np.ones_like(latent), count_edges(kept), random)
            rows[index] = {
                "zeros": np.mean(latent[others] == 0),
                "tree_zeros": 1 - tree[others].mean(),
                "spread": _spread(latent),
                "aspect_spread": _spread(read_by(latent, graphs.aspect)[None]),
                "tree_spread": _spread(graphs.dependency.weights),
                "overlap": tree[kept].mean() if kept.any() else np.nan,
                "chance_overlap": tree[by_lot].mean() if kept.any() else np.nan,
            }
    return pd.DataFrame.from_dict(rows, orient="index")


def moved_weight(first: Graphs, second: Graphs) -> float | None:
    """The share of an aspect's weight that another gives to other words, if both read the same passage."""
    if not (first.latent and second.latent and first.latent.words == second.latent.words):
        return None
    moved = read_by(first.latent.weights, first.aspect) - read_by(second.latent.weights, second.aspect)
    return float(np.abs(moved).sum() / 2)


def aspect_changes(cases: Sequence[AspectGraphs]) -> list[float]:
    """`moved_weight` between each two neighbouring aspects of a sentence."""
    moved = [
        moved_weight(first.graphs, second.graphs)
        for _, of_sentence in groupby(cases, key=lambda case: case.example.key)
        for first, second in pairwise(of_sentence)
    ]
    return [share for share in moved if share is not None]


def attention_by_distance(cases: Sequence[AspectGraphs], even: bool = False) -> pd.DataFrame:
    """A row a case: its attention at 0 to FARTHEST words from the aspect, and its `mean` distance.

    With `even`, the same for attention that gives every word an equal share.
    """
    rows = []
    for _, _, graphs in cases:
        weights = graphs.attention.weights
        weights = np.full(len(weights), 1 / len(weights)) if even else weights / (weights.sum() or 1)
        distances = aspect_distances(len(weights), graphs.aspect)
        rows.append([*np.bincount(distances.clip(max=FARTHEST), weights, FARTHEST + 1), distances @ weights])
    return pd.DataFrame(rows, columns=[*range(FARTHEST + 1), "mean"])


def opinion_paths(cases: Sequence[AspectGraphs], seed: int = 0) -> pd.DataFrame:
    """A row for each gold opinion and `graph`: the `length` of the shortest path to it from the aspect.

    A graph that ties the aspect to everything has short paths too. So ELSEWHERE goes, in the latent graph,
    to as many words as the opinion has, drawn from those that are neither aspect nor opinion.
    """
    random = np.random.default_rng(seed)
    rows = [{"case": index, **row} for index, case in enumerate(cases) for row in _paths(case, random)]
    return pd.DataFrame(rows, columns=["case", "graph", "length"])


def length_groups(lengths: pd.Series) -> pd.Series:
    return pd.cut(lengths, [0, 1, 2, 3, 1e9, np.inf], labels=LENGTHS)


def in_tenths(values: pd.Series) -> pd.Series:
    return np.floor(values.dropna().astype(float) * 10 + 1e-6).clip(upper=9).astype(int)


def _paths(case: AspectGraphs, random: np.random.Generator) -> Iterator[dict[str, Any]]:
    example, aspect, graphs = case
    tree, shown = graphs.dependency.weights, graphs.dependency.words
    opinions = [
        [w - shown.start for w in example.words_in(span) if w in shown] for span in aspect.opinion_words
    ]
    opinions = [words for words in opinions if words and set(words).isdisjoint(graphs.aspect)]
    if not opinions:
        return
    linked = {TREE: strengths(tree) > 0}
    if graphs.latent:
        linked[LATENT] = strongest(graphs.latent.weights, count_edges(tree), random)
    linked[RANDOM] = strongest(np.ones_like(tree), count_edges(linked.get(LATENT, tree)), random)
    for name, edges in linked.items():
        lengths = hops(edges, graphs.aspect)
        yield from ({"graph": name, "length": lengths[words].min()} for words in opinions)
    others = np.setdiff1d(range(len(shown)), np.concatenate([graphs.aspect, *opinions]))
    if graphs.latent and len(others):
        lengths = hops(linked[LATENT], graphs.aspect)[others]
        for words in opinions:
            drawn = random.permutation(lengths)[: len(words)]
            yield {"graph": ELSEWHERE, "length": drawn.min()}


def _spread(weights: np.ndarray) -> float:
    """The share of the sentence that a word in effect reads: 1 if evenly all of it, 0 if none."""
    effective = weights.sum(1) ** 2 / np.square(weights).sum(1).clip(1e-12)
    return float(effective.mean() / weights.shape[1])
