"""Learning from the few statements that a user marks as right or wrong for a topic."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from absalab.topics.index import StatementIndex

_PRIOR_VARIANCE = 30.0  # of the correction to a logit
_STEPS = 100
_MOST_LEARNT = 500  # the latest marks of a topic, since the cost grows with their cube


class Mark(NamedTuple):
    """It names words of a text, and so outlasts a change of analyser."""

    topic: str
    text: int  # `Example.key`
    start: int
    end: int
    is_right: bool


def marked_rows(index: StatementIndex, marks: Sequence[Mark]) -> dict[int, Mark]:
    """For each mark, the statement that it overlaps most, in every copy of its text. A later mark wins."""
    places: dict[int, list[int]] = {}
    for place in np.flatnonzero(np.isin(index.keys, [mark.text for mark in marks])).tolist():
        places.setdefault(int(index.keys[place]), []).append(place)
    rows = {}
    for mark in marks:
        for place in places.get(mark.text, ()):
            first, stop = np.searchsorted(index.review, [place, place + 1])
            start, end = index.start[first:stop], index.end[first:stop]
            shared = np.minimum(end, mark.end) - np.maximum(start, mark.start)
            overlap = shared / (np.maximum(end, mark.end) - np.minimum(start, mark.start))
            if overlap.max(initial=0) > 0:
                rows[int(first + overlap.argmax())] = mark
    return rows


def corrected(index: StatementIndex, logits: np.ndarray, marks: Sequence[Sequence[Mark]]) -> np.ndarray:
    """`[statements, topics]`, given each topic's marks. Statements like a marked one move its way."""
    marked = {column: rows for column, own in enumerate(marks) if own and (rows := marked_rows(index, own))}
    if not marked:
        return logits
    directions = [_direction(index, logits[:, column], rows) for column, rows in marked.items()]
    moved = logits.copy()
    moved[:, list(marked)] += index.dot(np.array(directions))
    for column, rows in marked.items():
        moved[list(rows), column] = [np.inf if mark.is_right else -np.inf for mark in rows.values()]
    return moved


def _direction(index: StatementIndex, logits: np.ndarray, marked: dict[int, Mark]) -> np.ndarray:
    one_row_each = {mark: row for row, mark in marked.items()}
    rows = list(one_row_each.values())[-_MOST_LEARNT:]
    is_right = np.array([marked[row].is_right for row in rows])
    return correction(index.vectors[rows].astype(float), logits[rows], is_right)


def correction(vectors: np.ndarray, logits: np.ndarray, is_right: np.ndarray) -> np.ndarray:
    """The weights of a logistic regression that has `logits` as its offset, and a Gaussian prior at 0.

    They are a sum of the marked vectors, so Newton's method solves for one coefficient a mark.
    """
    kernel = _PRIOR_VARIANCE * vectors @ vectors.T
    # With the upper bound of the Hessian in its place, no step overshoots.
    inverse_hessian = np.linalg.inv(np.eye(len(vectors)) + 0.25 * kernel)
    coefficients = np.zeros(len(vectors))
    for _ in range(_STEPS):
        believed = sigmoid(logits + kernel @ coefficients)
        coefficients += inverse_hessian @ (is_right - believed - coefficients)
    return _PRIOR_VARIANCE * coefficients @ vectors


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2
