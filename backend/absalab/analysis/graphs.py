"""Plain operations on graphs over words. A graph is a `[words, words]` array."""

from collections.abc import Iterable, Sequence

import numpy as np

from absalab.views.graphs import EdgeEdit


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
