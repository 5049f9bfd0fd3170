"""The one rule for verdicts: a 95% interval that covers both the training seeds and the test sentences."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy.stats import t as student

Verdict = Literal["supported", "contradicted", "not distinguishable", "not run"]
FEWEST_SEEDS = 3  # with two, up to a tenth of the verdicts on no effect would claim one
_POWER = 0.8


class Comparison(NamedTuple):
    """A weighted sum of scores on one test set."""

    terms: Sequence[tuple[float, np.ndarray]]  # weights, and tallies [seeds, classes, 2, sentences]
    arms: Sequence[np.ndarray] = ()  # the tallies of all the study's arms, if their variance is to be pooled
    sentences: np.ndarray | None = None  # [sentences] keys, equal where two test sets share a sentence


class Noise(NamedTuple):
    """The two parts of an effect's variance."""

    of_seeds: float
    freedom: float  # the degrees of freedom behind `of_seeds`
    of_sentences: float

    @property
    def error(self) -> float:
        return float(np.sqrt(self.of_seeds + self.of_sentences))

    def reach(self, quantile: float = 0.975) -> float:
        """Student's, with Satterthwaite's degrees of freedom."""
        freedom = self.freedom * (self.error**2 / self.of_seeds) ** 2 if self.of_seeds else np.inf
        return float(student.ppf(quantile, freedom)) * self.error


class Effect(NamedTuple):
    value: float
    by_seed: np.ndarray
    noise: Noise

    @property
    def low(self) -> float:
        return self.value - self.noise.reach()

    @property
    def high(self) -> float:
        return self.value + self.noise.reach()

    @property
    def detectable(self) -> float:
        """A true effect of this size would be found four times in five."""
        return self.noise.reach() + self.noise.reach(_POWER)

    def with_seeds(self, seeds: int) -> "Effect":
        """What to expect of that many seeds, if the effect and the variances stay as they are."""
        have = len(self.by_seed)
        of_seeds = self.noise.of_seeds * have / seeds
        freedom = self.noise.freedom * (seeds - 1) / (have - 1)
        return self._replace(noise=Noise(of_seeds, freedom, self.noise.of_sentences))


def score(tallies: np.ndarray) -> np.ndarray:
    """`[...]` from `[..., classes, 2, sentences]`: the mean, over classes that occur, of a ratio of sums."""
    ratios, shares = _ratios(tallies)
    return np.asarray((ratios * shares).sum(-1))


def effect(comparisons: Sequence[Comparison]) -> Effect:
    """The mean of the comparisons, which all have the same seeds.

    Seeds and sentences are crossed random effects. The spread of the seeds' results holds the noise of seeds
    and of their interplay with sentences; what the sentences add is the part on which all seeds agree.
    """
    differences = np.array([_difference(comparison) for comparison in comparisons])  # [sets, seeds]
    sets, seeds = differences.shape
    of_seeds, freedom = _seed_variance(comparisons, differences)
    pulls = _pulls_by_sentence(comparisons) / sets  # [seeds, distinct sentences]
    interplay = pulls.var(0, ddof=1).sum() / seeds
    of_sentences = max(np.square(pulls.mean(0)).sum() - interplay, 0)
    if interplay > of_seeds > 0:  # the seeds happened to agree more than their interplay allows
        of_seeds, freedom = interplay, freedom * (interplay / of_seeds) ** 2
    elif not of_seeds:
        of_seeds, freedom = interplay, np.inf
    return Effect(float(differences.mean()), differences.mean(0), Noise(of_seeds, freedom, of_sentences))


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


def _difference(comparison: Comparison) -> np.ndarray:
    return np.asarray(np.sum([weight * score(tallies) for weight, tallies in comparison.terms], axis=0))


def _seed_variance(comparisons: Sequence[Comparison], differences: np.ndarray) -> tuple[float, float]:
    """The variance that the seeds give the mean of `differences`, and its degrees of freedom.

    It is pooled over each study's arms. Where the compared arms vary by more than that, their own
    variance stands, or quiet arms would hide the noise of loud ones.
    """
    sets, seeds = differences.shape
    paired = [(variance, seeds - 1.0) for variance in differences.var(1, ddof=1)]
    pooled = [_pooled(comparison) or alone for comparison, alone in zip(comparisons, paired, strict=True)]
    paired_variance, paired_freedom = _add_variances(paired)
    variance, freedom = _add_variances(pooled)
    if paired_variance > variance:
        shared = (variance / paired_variance) ** 2
        variance = paired_variance
        freedom = 1 / (shared / freedom + (1 - shared) / paired_freedom)
    return variance / (sets**2 * seeds), freedom


def _pooled(comparison: Comparison) -> tuple[float, float] | None:
    """One seed's variance, from the residuals of the table of arms by seeds; and its degrees of freedom."""
    if len(comparison.arms) < 2:
        return None
    scores = np.array([score(tallies) for tallies in comparison.arms])
    residuals = scores - scores.mean(0) - scores.mean(1, keepdims=True) + scores.mean()
    freedom = (scores.shape[0] - 1) * (scores.shape[1] - 1)
    squared_weights = sum(weight**2 for weight, _ in comparison.terms)
    return squared_weights * np.square(residuals).sum() / freedom, freedom


def _add_variances(parts: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """The sum of independent variances, with Satterthwaite's degrees of freedom."""
    variances, freedoms = np.array(parts).T
    total = float(variances.sum())
    return total, float(total**2 / (variances**2 / freedoms).sum()) if total else np.inf


def _pulls_by_sentence(comparisons: Sequence[Comparison]) -> np.ndarray:
    """A sentence that is in several test sets pulls all of them at once."""
    pulls, keys = [], []
    for number, comparison in enumerate(comparisons, start=1):
        pulls.append(np.sum([weight * _pulls(tallies) for weight, tallies in comparison.terms], axis=0))
        unshared = np.arange(pulls[-1].shape[1]) - (number << 32)  # below any key
        keys.append(unshared if comparison.sentences is None else comparison.sentences)
    _, sentence = np.unique(np.concatenate(keys), return_inverse=True)
    return np.array([np.bincount(sentence, of_seed) for of_seed in np.concatenate(pulls, axis=1)])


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
