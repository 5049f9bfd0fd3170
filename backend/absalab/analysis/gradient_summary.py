"""A tagger's recorded histograms, made small enough to keep with a trial."""

import numpy as np
import pandas as pd

from absalab.analysis.gradients import coarse_bin, focal_gradient, trained_gradient
from absalab.tasks.tagging import OUTSIDE

BINS = 10
PHASES = ("early", "middle", "late")  # thirds of training
KINDS = ("O", "aspect", "wrong label")


def gradient_summary(cells: pd.DataFrame, focal_gamma: float | None) -> pd.DataFrame:
    """For each `phase`, `bin` and `kind` of word: its `count`, and its share of that phase's `gradient`."""
    sent = (
        trained_gradient(cells, 0) if focal_gamma is None else focal_gradient(cells.g.to_numpy(), focal_gamma)
    )
    share_of_batch = cells["count"] / cells.groupby("step")["count"].transform("sum")
    outside, aspect, wrong = KINDS
    rows = cells.assign(
        phase=(cells.step - 1) * len(PHASES) // cells.step.max(),
        bin=coarse_bin(cells.bin, BINS),
        kind=np.select([cells.planted, cells.gold == OUTSIDE], [wrong, outside], aspect),
        gradient=share_of_batch * sent,
    )
    sums = rows.groupby(["phase", "bin", "kind"], as_index=False)[["count", "gradient"]].sum()
    of_phase = sums.groupby("phase").gradient.transform("sum")
    return sums.assign(gradient=(sums.gradient / of_phase).fillna(0.0))
