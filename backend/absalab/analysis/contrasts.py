"""The one rule for verdicts: a 95% interval that covers both the training seeds and the test sentences."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy.stats import t as student

Verdict = Literal["supported", "contradicted", "not distinguishable", "not run"]
FEWEST_SEEDS = 3  # with two, up to a tenth of the verdicts on no effect would claim one
_POWER = 0.8


class Effect(NamedTuple):
    value: float
    low: float
    high: float
    detectable: float  # a true effect of this size would be found four times in five
    by_seed: np.ndarray


def score(tallies: np.ndarray) -> np.ndarray:
    """`[...]` from `[..., classes, 2, sentences]`: the mean, over classes that occur, of a ratio of sums."""
    ratios, shares = _ratios(tallies)
    return np.asarray((ratios * shares).sum(-1))


def effect(terms: Iterable[tuple[float, np.ndarray]]) -> Effect:
    """A weighted sum of scores, each `[seeds, classes, 2, sentences]`, on the same seeds and sentences.

    Seeds and sentences are crossed random effects. The spread of the seeds' results holds the noise of seeds
    and of their interplay with sentences; what the sentences add is the part on which all seeds agree.
    """
    weighted = list(terms)
    by_seed = np.sum([weight * score(tallies) for weight, tallies in weighted], axis=0)
    pulls = np.sum([weight * _pulls(tallies) for weight, tallies in weighted], axis=0)  # [seeds, sentences]
    seeds = len(by_seed)
    interplay = pulls.var(0, ddof=1).sum() / seeds
    of_seeds = by_seed.var(ddof=1) / seeds
    variance = max(of_seeds, interplay) + max(np.square(pulls.mean(0)).sum() - interplay, 0)
    freedom = (seeds - 1) * (variance / of_seeds) ** 2 if of_seeds else np.inf  # Satterthwaite's
    value, error = float(by_seed.mean()), float(np.sqrt(variance))
    reach = student.ppf(0.975, freedom) * error
    return Effect(value, value - reach, value + reach, reach + student.ppf(_POWER, freedom) * error, by_seed)


def verdict(found: Effect, margin: float | None = None) -> Verdict:
    """The claim is that the effect is above 0, or, with a margin, that it lies within that of 0."""
    if margin is None:
        holds, fails = found.low > 0, found.high < 0
    else:
        holds, fails = -margin < found.low <= found.high < margin, found.low > margin or found.high < -margin
    return "supported" if holds else "contradicted" if fails else "not distinguishable"


def together(verdicts: Sequence[Verdict]) -> Verdict:
    """For a claim that needs each of several contrasts to hold."""
    worst_first: tuple[Verdict, ...] = ("not run", "contradicted", "not distinguishable", "supported")
    return min(verdicts, key=worst_first.index)


def _ratios(tallies: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each class's ratio, and its share of the mean."""
    above, below = np.moveaxis(tallies.sum(-1), -1, 0)
    occurs = below > 0
    return above / np.where(occurs, below, 1), occurs / occurs.sum(-1, keepdims=True).clip(1)


def _pulls(tallies: np.ndarray) -> np.ndarray:
    """`[seeds, sentences]`: how far one more copy of a sentence would move the score, to first order."""
    ratios, shares = _ratios(tallies)
    above, below = tallies[..., 0, :], tallies[..., 1, :]
    by_class = (above - ratios[..., None] * below) / below.sum(-1, keepdims=True).clip(1e-12)
    return np.asarray((shares[..., None] * by_class).sum(-2))
