"""What a run's own loss did with the gradient: which labels got it, and which targets gained weight.

`gradients.py` replays other losses on a run's records. Here the weights are those that training used.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from absalab.analysis.gradients import trained_gradient
from absalab.analysis.suspects import evidence

_SAME_TARGET = ["example", "start", "end", "category", "label"]
_ROUNDING = 1e-3  # of a weight that is stored in 16 bits


class Weighting(NamedTuple):
    """`sent` is a share of the gradient; `unweighted` is that share had every weight been 1."""

    is_uniform: bool  # every weight was 1, as under cross-entropy
    by_label: pd.DataFrame  # as `label_shares` gives it
    targets: pd.DataFrame  # a row for each training target that was recorded in the second half


class Gainers(NamedTuple):
    """The targets whose weight in the second half of training was above their batches' mean."""

    targets: pd.DataFrame
    mislabelled: pd.DataFrame  # those of them that look so
    in_other: pd.DataFrame | None  # the other run's rows for the mislabelled, if it learnt the same labels


def weighting(
    cells: pd.DataFrame, targets: pd.DataFrame, visits: pd.DataFrame, labels: Sequence[str], gamma: float
) -> Weighting:
    """From a task's three tables of records. `gamma` is focal loss's exponent, and 0 for any other loss."""
    middle = cells.step.max() // 2
    sizes = cells["count"].groupby(cells.step).sum()
    mean_weights = (cells.weight * cells["count"]).groupby(cells.step).sum() / sizes

    late = visits[(visits.step > middle) & ~targets.probe.to_numpy()[visits.target]]
    received = _gradients(late, sizes, gamma).groupby(late.target).sum()
    relative_weights = (late.weight / late.step.map(mean_weights)).groupby(late.target).mean()
    judged = evidence(targets, visits, labels)
    table = judged[["example", "start", "end", "category", "planted"]].assign(
        label=np.take(labels, judged.gold),
        doubted=(judged.mean_g > 0.5) & judged.rival,
        weight=relative_weights,
    )
    table = table.join((received / received.sum()).fillna(0.0), how="inner")
    return Weighting(is_uniform(cells), label_shares(cells, labels, gamma), table)


def is_uniform(cells: pd.DataFrame) -> bool:
    """A model may have a loss of its own, so the records are asked and not the run's `loss` setting."""
    return bool((cells.weight == 1).all())


def label_shares(cells: pd.DataFrame, labels: Sequence[str], gamma: float) -> pd.DataFrame:
    """`count`, `sent` and `unweighted` as shares of each half of training, by `late` and `label`."""
    sizes = cells["count"].groupby(cells.step).sum()
    amounts = _gradients(cells, sizes, gamma).assign(count=1).mul(cells["count"], axis=0)
    late = cells.step > cells.step.max() // 2
    sums = amounts.groupby([late.rename("late"), cells.gold.rename("label")]).sum()
    shares = (sums / sums.groupby("late").transform("sum")).fillna(0.0)
    return shares.rename(dict(enumerate(labels)), level="label")


def gainers(run: Weighting, other: Weighting | None = None) -> Gainers:
    """A target looks mislabelled if the run doubted its label, and `other` too if it learnt the same."""
    gained = run.targets[run.targets.weight > 1 + _ROUNDING]
    doubted = gained[gained.doubted]
    if other is None or not _keys(run.targets).isin(_keys(other.targets)).all():
        return Gainers(gained, doubted, None)
    doubted_there = other.targets[other.targets.doubted]
    mislabelled = doubted[_keys(doubted).isin(_keys(doubted_there))]
    return Gainers(gained, mislabelled, doubted_there[_keys(doubted_there).isin(_keys(mislabelled))])


def _gradients(rows: pd.DataFrame, batch_sizes: pd.Series, gamma: float) -> pd.DataFrame:
    """On the gold logit of one target of each row, in a loss that is the batch's mean."""
    amounts = pd.DataFrame({"sent": trained_gradient(rows, gamma), "unweighted": rows.g})
    return amounts.div(rows.step.map(batch_sizes), axis=0)


def _keys(targets: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(targets[_SAME_TARGET])
