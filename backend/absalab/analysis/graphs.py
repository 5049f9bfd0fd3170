"""Plain operations on graphs over words. A graph is a `[words, words]` array."""

import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

from absalab.views.graphs import EdgeEdit, Graphs

# Stored runs of `routed-gcn` answer by this list, so a change to it changes their answers.
_NEGATION_WORDS = """
not n't no never nothing none nor neither without cannot hardly barely
dont didnt doesnt isnt wasnt arent werent cant couldnt wont wouldnt
"""
_NEGATIONS = frozenset(_NEGATION_WORDS.split())


def dependency_edges(heads: Sequence[int], words: range) -> np.ndarray:
    """Undirected, with self-loops. An edge that leaves `words` is dropped."""
    edges = np.eye(len(words), dtype=np.float32)
    for word in words:
        if heads[word] in words:
            edges[word - words.start, heads[word] - words.start] = 1
    return np.maximum(edges, edges.T)


def aspect_distances(words: int, aspect: range) -> np.ndarray:
    """How many words each word stands from the aspect; 0 on it."""
    place = np.arange(words)
    return np.maximum(aspect.start - place, place - aspect[-1]).clip(0)


def edited(weights: np.ndarray, edits: Iterable[EdgeEdit]) -> np.ndarray:
    """An added edge is as strong as its row's strongest. A changed row is divided by its new sum."""
    changed = weights.copy()
    for edit in edits:
        for row, column in ((edit.first, edit.second), (edit.second, edit.first)):
            changed[row, column] = edit.present * (weights[row].max() or 1)
    rows = (changed != weights).any(1) & changed.any(1)
    changed[rows] /= changed[rows].sum(1, keepdims=True)
    return changed


def read_by(weights: np.ndarray, aspect: range) -> np.ndarray:
    """`[words]`: the share of the aspect's weight that each word gets, over one edge."""
    totals = weights[aspect].sum(0)
    shares: np.ndarray = totals / max(totals.sum(), 1)
    return shares


def strengths(weights: np.ndarray) -> np.ndarray:
    """Undirected and without self-loops: each pair of words gets the larger of its two weights."""
    return np.maximum(weights, weights.T) * (1 - np.eye(len(weights), dtype=weights.dtype))


def count_edges(weights: np.ndarray) -> int:
    return int(np.count_nonzero(strengths(weights))) // 2


def strongest(weights: np.ndarray, edges: int, random: np.random.Generator) -> np.ndarray:
    """Marks up to `edges` pairs, both ways. Ties are drawn by lot, so that word order gains nothing."""
    first, second = np.triu_indices(len(weights), 1)
    strength = strengths(weights)[first, second]
    best = np.lexsort((random.random(len(first)), -strength))[:edges]
    kept = np.zeros(weights.shape, bool)
    kept[first[best], second[best]] = strength[best] > 0
    return kept | kept.T


def hops(linked: np.ndarray, start: range) -> np.ndarray:
    """The length of the shortest path from `start` to each word; infinite where there is none."""
    lengths = np.full(len(linked), np.inf)
    frontier, length = np.isin(np.arange(len(linked)), start), 0
    while frontier.any():
        lengths[frontier] = length
        frontier, length = linked[frontier].any(0) & np.isinf(lengths), length + 1
    return lengths


def is_negation(form: str) -> bool:
    return form.lower() in _NEGATIONS


def is_punctuation(form: str) -> bool:
    return all(unicodedata.category(character).startswith("P") for character in form)


def strongest_edge(graphs: Graphs) -> tuple[int, int] | None:
    """From the aspect to another word, or any pair if the aspect is all the words."""
    rows = graphs.aspect_rows()
    rows[:, graphs.aspect] = -1
    row, word = np.unravel_index(rows.argmax(), rows.shape)
    if word in graphs.aspect:
        return (0, 1) if len(graphs.aspect) > 1 else None
    first, second = sorted([graphs.aspect[row], int(word)])
    return first, second
