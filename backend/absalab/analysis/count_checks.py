"""How far a count of reviews can be trusted, from a stratified random sample that a person has read.

The strata are fixed when the sample is drawn, and what is estimated is how many reviews truly say the thing.
No later change to the matcher alters either, so the estimate stays valid even if the sample inspires one.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, floor, hypot
from typing import NamedTuple

import numpy as np

from absalab.analysis.topic_counts import reviews_that
from absalab.data.receipt import counted

COUNTED, NEAR, FAR = STRATA = range(3)  # counted; left out, but nearly counted; all the others
ROUND = 40  # reviews. An estimate comes only after a whole round, so that nobody stops on a lucky answer.
_MOST_ROUNDS = 10
_SHARES = (0.25, 0.25, 0.5)  # of a round. Misses among the many far reviews are the greatest unknown.
_LEAST_NEAR, _MOST_NEAR = 0.1, 0.5  # shares of the reviews that are left out
_TAIL = 0.025

Drawn = Sequence[tuple[int, int]]  # each review's place and its stratum


class Stratum(NamedTuple):
    size: int
    checked: int
    found: int  # the checked reviews that do say it

    @property
    def estimate(self) -> float:
        return self.size * self.found / self.checked if self.checked else 0.0


@dataclass(frozen=True)
class Estimate:
    """Of the reviews in the whole file, with a 95% interval."""

    count: int
    low: int
    high: int
    strata: tuple[Stratum, ...]

    @property
    def checked(self) -> int:
        return sum(stratum.checked for stratum in self.strata)


@dataclass(frozen=True)
class CheckedCount:
    topic: str
    polarity: str | None  # None: any mention
    count: int  # the matcher's, now
    estimate: Estimate

    def sentence(self) -> str:
        best, low, high = self.estimate.count, self.estimate.low, self.estimate.high
        claim = f"{counted(best, 'reviews')} {reviews_that(self.topic, self.polarity, best)}"
        checked = counted(self.estimate.checked, "reviews")
        if self.estimate.checked == sum(stratum.size for stratum in self.estimate.strata):
            return f"By a check of every review, {claim}. {self._verdict('is right')}"
        return (
            f"By a check of {checked} drawn at random, about {claim}: "
            f"between {low:,} and {high:,}, with 95% confidence. {self._verdict('lies within that range')}"
        )

    def _verdict(self, if_inside: str) -> str:
        verdict = if_inside
        if self.count < self.estimate.low:
            verdict = "is too low"
        elif self.count > self.estimate.high:
            verdict = "is too high"
        return f"The automatic count of {self.count:,} {verdict}."


def stratify(is_counted: np.ndarray, nearness: np.ndarray) -> np.ndarray:
    """Each review's stratum. Within limits, as many are NEAR as are COUNTED."""
    left_out = np.flatnonzero(~is_counted)
    near = int(np.clip(is_counted.sum(), _LEAST_NEAR * len(left_out), _MOST_NEAR * len(left_out)))
    nearest_first = left_out[np.argsort(-nearness[left_out], kind="stable")]
    strata = np.where(is_counted, COUNTED, FAR)
    strata[nearest_first[:near]] = NEAR
    return strata


def draw(strata: np.ndarray, random: np.random.Generator) -> tuple[list[int], Drawn]:
    """The strata's sizes, and the reviews of every round.

    Where a stratum runs out, the others take its share. A round is shuffled, so its order gives nothing away.
    """
    sizes = np.bincount(strata, minlength=len(STRATA)).tolist()
    turn = np.zeros(len(strata))
    for stratum in STRATA:
        turn[strata == stratum] = (random.permutation(sizes[stratum]) + 0.5) / _SHARES[stratum]
    chosen = np.lexsort((strata, turn))[: ROUND * _MOST_ROUNDS]
    for first in range(0, len(chosen), ROUND):
        random.shuffle(chosen[first : first + ROUND])
    return sizes, list(zip(chosen.tolist(), strata[chosen].tolist(), strict=True))


def estimate(sizes: Sequence[int], drawn: Drawn, answers: Sequence[bool]) -> Estimate | None:
    """From the finished rounds, if there are any.

    The method of variance estimates recovery (MOVER) joins the strata's limits, and keeps their skew.
    """
    finished = len(answers) if len(answers) == len(drawn) else len(answers) // ROUND * ROUND
    if not finished:
        return None
    asked = np.array([stratum for _, stratum in drawn[:finished]])
    checked = np.bincount(asked, minlength=len(sizes)).tolist()
    found = np.bincount(asked[np.array(answers[:finished])], minlength=len(sizes)).tolist()
    strata = tuple(map(Stratum, sizes, checked, found))
    total = sum(stratum.estimate for stratum in strata)
    below = hypot(*(stratum.estimate - limits(stratum)[0] for stratum in strata))
    above = hypot(*(limits(stratum)[1] - stratum.estimate for stratum in strata))
    return Estimate(round(total), floor(round(total - below, 6)), ceil(round(total + above, 6)), strata)


@lru_cache(maxsize=4096)
def limits(stratum: Stratum) -> tuple[int, int]:
    """The fewest and the most reviews of the stratum that may say it: a mid-p hypergeometric interval."""
    from scipy.stats import hypergeom

    size, checked, found = stratum
    if checked == size:
        return found, found

    def chance_of_more(true_count: int) -> float:
        sampling = (size, true_count, checked)
        return float(hypergeom.sf(found, *sampling) + hypergeom.pmf(found, *sampling) / 2)

    possible = range(found, size - (checked - found) + 1)
    low = bisect_left(possible, _TAIL, key=chance_of_more)
    stop = bisect_left(possible, 1 - _TAIL, key=chance_of_more)
    return possible[low], possible[stop - 1]
