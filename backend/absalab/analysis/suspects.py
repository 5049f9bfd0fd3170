"""Training labels that are probably wrong, going by a run's recorded gradient norms."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import logit

_STEADINESS_WEIGHT = 3
_PLACE_IN_TERM = re.compile(r"^[BIES](?=-|$)")


def evidence(targets: pd.DataFrame, visits: pd.DataFrame, labels: Sequence[str]) -> pd.DataFrame:
    """The training targets, each with what the later half of its visits says against its label.

    believed   the label that the model gave most often
    rival      whether that is a claim of its own: not O, and not the same term with other bounds
    suspicion  the mean log-odds of g, lowered where the model wavered
    """
    turns = visits.groupby("target").step
    later = visits[turns.cumcount() >= turns.transform("size") // 2]
    seen = later.assign(log_odds=logit(later.g)).groupby("target")
    said = later.groupby(["target", "predicted"]).size().sort_values(kind="stable").rename("times")
    commonest = said.reset_index().groupby("target").last()
    steadiness = commonest.times / seen.size()
    found = pd.DataFrame({
        "mean_g": seen.g.mean(),
        "last_g": seen.g.last(),
        "believed": commonest.predicted,
        "suspicion": seen.log_odds.mean() + _STEADINESS_WEIGHT * np.log(steadiness),
    })  # fmt: skip
    table = targets[~targets.probe].join(found, how="inner")
    meanings = np.array([_PLACE_IN_TERM.sub("", label) for label in labels])
    believed = meanings[table.believed]
    return table.assign(
        rival=(believed != "O") & (believed != meanings[table.gold]), planted=table.gold != table.truth
    )


def suspects(table: pd.DataFrame) -> pd.DataFrame:
    """Rivals come first, since a rare term that the model cannot learn resists just as hard."""
    return _ranked(table[table.mean_g > 0.5], ["rival", "suspicion"])


def by_last_loss(table: pd.DataFrame, rivals_first: bool = False) -> pd.DataFrame:
    """The baseline: g rises with the loss, so the last g ranks as the last epoch's loss does."""
    return _ranked(table[table.last_g > 0.5], ["rival"] * rivals_first + ["last_g"])


def planted_found(table: pd.DataFrame, most: int = 200) -> pd.DataFrame:
    """For each ranking, the planted labels among its first 1, 2, 3… suspects."""
    rankings = {
        "suspicion": suspects(table),
        "last epoch's loss": by_last_loss(table),
        "last epoch's loss, rivals first": by_last_loss(table, rivals_first=True),
    }
    columns = {name: ranked.planted.head(most).reset_index(drop=True) for name, ranked in rankings.items()}
    planted = pd.DataFrame(columns).astype(float).fillna(0)
    return planted.cumsum().astype(int).set_axis(planted.index + 1)


def _ranked(doubted: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Neighbouring words are one mistake to mend, for which the worst of them stands."""
    before = doubted.shift()
    continues = (doubted.example == before.example) & (doubted.start - before.end).between(0, 1)
    stretch = (~continues).cumsum()
    whole = doubted.assign(
        stretch=stretch,
        start=doubted.start.groupby(stretch).transform("min"),
        end=doubted.end.groupby(stretch).transform("max"),
    )
    ordered = whole.sort_values(keys, ascending=False, kind="stable")
    return ordered.drop_duplicates("stretch").drop(columns="stretch")
