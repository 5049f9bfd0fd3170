"""Shares of reviews in groups: their intervals, and the differences that chance does not explain."""

from collections.abc import Iterator
from math import erfc, sqrt
from typing import NamedTuple

import numpy as np

THIN = 30  # reviews; a group with fewer is marked, and is not compared by itself
FALSE_ALARMS = 0.05  # the chance of naming any difference in a column that makes none
_LEAST_FOR_DRIFT = 10  # reviews expected outside the largest group, for the normal approximation
_Z = 1.959964  # for 95%


class Difference(NamedTuple):
    """The share in some groups, against that in all the others."""

    groups: range
    share: float
    other_share: float
    p: float  # it allows for this one having been picked as the clearest

    @property
    def gap(self) -> float:
        return self.share - self.other_share


def wilson(counts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ends of Wilson's 95% interval. For an empty group they are 0 and 1."""
    spread = _Z * np.sqrt(counts * (sizes - counts) / np.maximum(sizes, 1) + _Z**2 / 4)
    low, high = ((counts + _Z**2 / 2 + sign * spread) / (sizes + _Z**2) for sign in (-1, 1))
    return np.where(counts == 0, 0.0, low), np.where(counts == sizes, 1.0, high)


def comparisons(sizes: np.ndarray, singles: bool, tails: bool) -> list[range]:
    """The groups to set against the rest: each by itself, or all from each one to the last, or both."""
    count = len(sizes)

    def candidates() -> Iterator[range]:
        if tails:
            yield from (range(first, count) for first in range(1, count))
        if singles:
            yield from (range(group, group + 1) for group in range(count))

    # Two that part the reviews in the same way are one comparison.
    before = np.concatenate([[0], np.cumsum(sizes)]).tolist()
    distinct: dict[frozenset[int], range] = {}
    for groups in candidates():
        ends = before[groups.start], before[groups.stop]
        if THIN <= ends[1] - ends[0] <= before[-1] - THIN:
            distinct.setdefault(frozenset(ends) - {0, before[-1]}, groups)
    return list(distinct.values())


def clearest_difference(counts: np.ndarray, sizes: np.ndarray, compared: list[range]) -> Difference:
    """Of `compared`, the one with the highest likelihood ratio. Fisher's exact test, after Bonferroni."""
    from scipy.special import entr
    from scipy.stats import hypergeom

    inside = np.array([(counts[groups].sum(), sizes[groups].sum()) for groups in compared])
    outside = np.array([counts.sum(), sizes.sum()]) - inside
    entropy = sum(
        size * (entr(count / size) + entr(1 - count / size)) for count, size in (inside.T, outside.T)
    )
    best = int(np.argmin(entropy))
    (count, size), (other_count, other_size) = inside[best].tolist(), outside[best].tolist()
    share, other_share = count / size, other_count / other_size
    population = (sizes.sum(), counts.sum(), size)
    tail = hypergeom.sf(count - 1, *population) if share > other_share else hypergeom.cdf(count, *population)
    return Difference(compared[best], share, other_share, float(2 * tail * len(compared)))


def clearest_change(counts: np.ndarray, sizes: np.ndarray, compared: list[range]) -> Difference:
    """For groups in order of time. A step or a peak is like any difference, but a drift has its own test."""
    sudden = clearest_difference(counts, sizes, compared)
    found = [sudden]
    if tails := [groups for groups in compared if groups.stop == len(sizes)]:
        step, z = clearest_difference(counts, sizes, tails), drift(counts, sizes)
        if z * step.gap > 0:
            found.append(step._replace(p=erfc(abs(z) / sqrt(2))))
    clearest = min(found, key=lambda difference: difference.p)
    return clearest._replace(p=2 * clearest.p)  # for the two tests


def drift(counts: np.ndarray, sizes: np.ndarray) -> float:
    """The z of Cochran and Armitage's test for a trend, on ranks. It is 0 where there are too few to tell."""
    total, share = sizes.sum(), counts.sum() / sizes.sum()
    if min(share, 1 - share) * (total - sizes.max()) < _LEAST_FOR_DRIFT:
        return 0.0
    ranks = np.cumsum(sizes) - sizes / 2 - total / 2
    return float(counts @ ranks / sqrt(share * (1 - share) * (sizes @ ranks**2)))
