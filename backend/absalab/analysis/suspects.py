"""Training labels that a model never came to believe, from its recorded gradient norms."""

import numpy as np
import pandas as pd

SUSPICION, BASELINE = "mean_g", "last_g"


def suspects(targets: pd.DataFrame, visits: pd.DataFrame, by: str = "mean_g") -> pd.DataFrame:
    """The worst target of each doubtful stretch of text, the most suspect first.

    `mean_g` is the mean over all of training: a wrong label resists from the start, even if it is learnt by
    heart in the end. `last_g` ranks as the last epoch's loss does, and is the baseline.
    """
    seen = visits.groupby("target").agg(mean_g=("g", "mean"), last_g=("g", "last"))
    table = targets.join(seen, how="inner")
    table = table[~table.probe]
    table = table[table[by] > 0.5]  # the label was less likely than not
    # Neighbouring words of one term are one mistake to mend.
    before = table.shift()
    continues = (table.example == before.example) & (table.start - before.end).between(0, 1)
    stretch = (~continues).cumsum()
    extent = table.groupby(stretch).agg(start=("start", "min"), end=("end", "max"))
    worst = table.loc[table[by].groupby(stretch).idxmax()]
    worst = worst.assign(
        start=extent.start.to_numpy(), end=extent.end.to_numpy(), planted=worst.gold != worst.truth
    )
    own = visits[visits.target.isin(worst.index)]
    believed = own.groupby(["target", "predicted"]).size().sort_values().reset_index("predicted").predicted
    return worst.assign(believed=believed.groupby("target").last()).sort_values(
        by, ascending=False, kind="stable"
    )


def planted_among(ranked: pd.DataFrame, top: int) -> np.ndarray:
    """How many of the first 1, 2 … `top` suspects are planted."""
    return ranked.planted.head(top).cumsum().to_numpy()
