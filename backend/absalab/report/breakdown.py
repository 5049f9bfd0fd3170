"""Complaints and praise in each group of one column, and what differs most between the groups."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from absalab.analysis import shares
from absalab.analysis.shares import Difference
from absalab.report.grouping import NO_GROUP, Grouping, Kind
from absalab.report.mentions import ASPECT, COMPLAINTS, TOPIC, Subject

Measure = tuple[Subject, str]  # and a side: the complaints about it, or its praise


class Change(NamedTuple):
    subject: Subject
    side: str
    difference: Difference
    p: float  # after allowing for every comparison in this column

    @property
    def measure(self) -> Measure:
        return self.subject, self.side

    @property
    def is_clear(self) -> bool:
        return self.p <= shares.FALSE_ALARMS


@dataclass(frozen=True)
class Breakdown:
    grouping: Grouping
    counts: Mapping[Measure, np.ndarray]  # of reviews, in each group
    changes: list[Change]  # one for each measure, the largest first; none if the groups are too thin

    @classmethod
    def of(cls, grouping: Grouping, reviews: Mapping[Measure, np.ndarray]) -> Self:
        """`reviews` lists those that count for each measure."""
        sizes, kind = grouping.sizes, grouping.kind
        groups = {measure: grouping.groups[found] for measure, found in reviews.items()}
        counts = {
            measure: np.bincount(found[found != NO_GROUP], minlength=len(sizes))
            for measure, found in groups.items()
        }
        compared = shares.comparisons(
            sizes, singles=kind in (Kind.DATE, Kind.NAME), tails=kind is not Kind.NAME
        )
        tested = {measure: row for measure, row in counts.items() if row.any() and compared}
        # Bonferroni's correction. Complaints about the user's topics get half of the allowance.
        families = Counter(map(_is_main, tested))
        clearest = shares.clearest_change if kind is Kind.DATE else shares.clearest_difference
        changes = []
        for measure, row in tested.items():
            difference = clearest(row, sizes, compared)
            p = difference.p * families[_is_main(measure)] * len(families)
            changes.append(Change(*measure, difference, min(p, 1.0)))
        changes.sort(key=lambda change: -abs(change.difference.gap))
        return cls(grouping, counts, changes)

    @property
    def clear_changes(self) -> list[Change]:
        """Those in the complaints about topics come first. An aspect does not echo a topic of its name."""
        clear = [change for change in self.changes if change.is_clear]
        echoes = {
            (Subject(ASPECT, change.subject.name.lower()), change.side)
            for change in clear
            if change.subject.kind == TOPIC
        }
        distinct = [change for change in clear if change.measure not in echoes]
        return sorted(distinct, key=lambda change: not _is_main(change.measure))

    def clear_change(self, measure: Measure) -> Change | None:
        return next(
            (change for change in self.changes if change.is_clear and change.measure == measure), None
        )

    def shares(self, measure: Measure) -> pd.DataFrame:
        """A row for each group."""
        table = share_table(self.counts[measure], self.grouping.sizes)
        return table.assign(group=self.grouping.labels)[["group", *table.columns]]


def share_table(counts: np.ndarray, sizes: np.ndarray) -> pd.DataFrame:
    """`count` of `reviews` as a `share` from `low` to `high`, which is missing for an empty group."""
    low, high = shares.wilson(counts, sizes)
    estimates = pd.DataFrame({"share": counts / np.maximum(sizes, 1), "low": low, "high": high})
    estimates[sizes == 0] = np.nan
    return pd.DataFrame({"reviews": sizes, "count": counts, **estimates, "thin": sizes < shares.THIN})


def _is_main(measure: Measure) -> bool:
    subject, side = measure
    return subject.kind == TOPIC and side == COMPLAINTS
