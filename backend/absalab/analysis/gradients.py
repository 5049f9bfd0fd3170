"""What each loss does to recorded gradient norms. `cells` are rows of the recorder's histograms."""

import numpy as np
import pandas as pd
from scipy.special import xlogy

from absalab.runs.records import FINE_BINS

BIN_COUNTS = tuple(bins for bins in range(2, 101) if FINE_BINS % bins == 0)  # whole numbers of fine bins
LOSSES = ("ce", "focal", "ghm")


def focal_gradient(g: np.ndarray | float, gamma: float) -> np.ndarray:
    """The size of focal loss's gradient on the gold logit. The second term is from its factor."""
    return g**gamma * (g - gamma * xlogy(1 - g, 1 - g))


def trained_gradient(rows: pd.DataFrame, gamma: float) -> pd.Series:
    """The gradient on the gold logit: as autograd gave it, or else from the recorded `weight`.

    `gamma` is 0 for any loss but focal.
    """
    if "gradient" in rows:
        return rows.gradient
    p = 1 - rows.g
    return rows.weight * (rows.g - gamma * xlogy(p, p))  # focal loss's weight has a gradient too


def coarse_bin(fine: pd.Series, bins: int) -> pd.Series:
    return fine * bins // FINE_BINS


def ghm_weights(cells: pd.DataFrame, bins: int, momentum: float, normalise: str) -> np.ndarray:
    """The weight that GHM would have given each cell, had it seen these batches in this order."""
    step, bin_of = cells.step.to_numpy(), coarse_bin(cells.bin, bins).to_numpy()
    counts = np.zeros((step.max() + 1, bins))
    np.add.at(counts, (step, bin_of), cells["count"].to_numpy())
    density = np.zeros_like(counts)
    for now in range(1, len(counts)):
        moved = momentum * density[now - 1] + (1 - momentum) * counts[now]
        density[now] = np.where(counts[now] > 0, moved, density[now - 1])
    divisor = bins if normalise == "all" else (counts > 0).sum(1)[step]
    return counts.sum(1)[step] / (divisor * density[step, bin_of])


def reweigh(
    cells: pd.DataFrame, bins: int, gamma: float, momentum: float, normalise: str, trained_gamma: float = 0.0
) -> pd.DataFrame:
    """The cells in `bins` bins, with GHM's weight, and a column for each loss: the gradient that it sends.

    `trained` is the gradient that the run's own loss sent. Each batch counts once, whatever its size,
    because the loss is a mean.
    """
    g, ghm_weight = cells.g.to_numpy(), ghm_weights(cells, bins, momentum, normalise)
    part = cells["count"] / cells.groupby("step")["count"].transform("sum")
    return cells.assign(
        bin=coarse_bin(cells.bin, bins),
        ghm_weight=ghm_weight,
        trained=part * trained_gradient(cells, trained_gamma),
        ce=part * g,
        focal=part * focal_gradient(g, gamma),
        ghm=part * ghm_weight * g,
    )


def window(last_step: int, percent: int, width: int) -> range:
    """The steps in the `width` percent of training that end at `percent`. Never empty."""
    stop = max(-(-last_step * percent // 100), 1)
    return range(min(last_step * (percent - width) // 100 + 1, stop), stop + 1)


def mean_weights(cells: pd.DataFrame, by: str) -> pd.DataFrame:
    """For each group, its `count`, and its mean `weight` (as trained) and `ghm_weight` (as replayed)."""
    weights = cells[["weight", "ghm_weight"]].mul(cells["count"], axis=0).groupby(cells[by]).sum()
    counts = cells.groupby(by)["count"].sum()
    return weights.div(counts, axis=0).assign(count=counts)


def shares(cells: pd.DataFrame, by: str) -> pd.DataFrame:
    """For each group, its share of the targets (`count`) and of each loss's gradient."""
    sums = cells.groupby(by)[["count", "trained", *LOSSES]].sum()
    return (sums / sums.sum()).fillna(0.0)
