"""95% percentile intervals, from resampling whole sentences: the test set's noise, not the seed's."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 2000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def mean_interval(values: ArrayLike, groups: ArrayLike | None = None) -> Estimate:
    """The mean of the values. Those of one group are drawn together."""
    values = np.asarray(values, dtype=float)
    group = np.arange(len(values)) if groups is None else np.unique(groups, return_inverse=True)[1]
    return ratio_interval(np.bincount(group, values), np.bincount(group))


def ratio_interval(numerators: ArrayLike, denominators: ArrayLike) -> Estimate:
    """The ratio of two sums, given each sentence's part of both."""
    return _interval(np.column_stack([numerators, denominators]), lambda sums: _ratio(sums, 0))


def difference_interval(first: ArrayLike, second: ArrayLike) -> Estimate:
    """The second ratio less the first, each `[sentences, 2]`. Both are scored on the same draws."""
    return _interval(np.column_stack([first, second]), lambda sums: _ratio(sums, 2) - _ratio(sums, 0))


def _ratio(sums: np.ndarray, column: int) -> np.ndarray:
    return sums[..., column] / np.maximum(sums[..., column + 1], 1e-12)


def _interval(rows: np.ndarray, statistic: Callable[[np.ndarray], np.ndarray]) -> Estimate:
    if not len(rows):
        return Estimate(np.nan, np.nan, np.nan)
    # Equal rows are drawn as one multinomial cell, so 100,000 sentences cost no more than 100.
    kinds, counts = np.unique(rows, axis=0, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(rows), counts / len(rows), RESAMPLES)
    low, high = np.percentile(statistic(draws @ kinds), [2.5, 97.5])
    return Estimate(float(statistic(rows.sum(0))), float(low), float(high))
