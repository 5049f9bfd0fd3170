"""Reviews in their own words."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from absalab.report.grouping import NO_GROUP, Grouping, Kind
from absalab.report.periods import Period
from absalab.report.sheet import Sheet

_AROUND, _MOST_MARKED, _MOST_WHOLE, _MOST_CELL = 90, 200, 320, 40  # characters
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？\n]")
_LOW, _HIGH = 0.4, 0.8  # of the highest rating: two stars of five, and four
_ONE_SIDED = 0.75  # of a review's opinions


class Quotation(NamedTuple):
    review: int
    before: str
    marked: str = ""
    after: str = ""

    @property
    def text(self) -> str:
        return self.before + self.marked + self.after


class Disagreements(NamedTuple):
    """The most one-sided reviews come first."""

    rating: Grouping
    rated_high: list[int]  # reviews that mostly complain
    rated_low: list[int]  # reviews that mostly praise
    agreeing: int

    @property
    def count(self) -> int:
        return len(self.rated_high) + len(self.rated_low)


def quotations(sheet: Sheet, mentions: pd.DataFrame, most: int) -> list[Quotation]:
    """The first few that differ in their words."""

    def distinct() -> Iterator[Quotation]:
        seen = set()
        for review, start, end in zip(mentions.review, mentions.start, mentions.end, strict=True):
            quotation = _excerpt(review, sheet.text(review), start, end)
            if quotation.text.casefold() not in seen:
                seen.add(quotation.text.casefold())
                yield quotation

    return list(islice(distinct(), most))


def opening(sheet: Sheet, review: int) -> Quotation:
    """The whole review, unless it is long."""
    return Quotation(review, _cut(sheet.text(review).strip(), _MOST_WHOLE))


def disagreements(rating: Grouping, opinions: np.ndarray) -> Disagreements:
    """`opinions` has each review's number of negative and of positive ones."""
    negative, positive = opinions.T
    complains = negative >= _ONE_SIDED * np.maximum(negative + positive, 1)
    praises = positive >= _ONE_SIDED * np.maximum(negative + positive, 1)
    is_high, is_low = rating.marks >= _HIGH, rating.marks <= _LOW
    ranked = np.lexsort((-np.abs(rating.marks - 0.6), -np.abs(positive - negative)))
    return Disagreements(
        rating,
        rated_high=ranked[(is_high & complains)[ranked]].tolist(),
        rated_low=ranked[(is_low & praises)[ranked]].tolist(),
        agreeing=int((is_high & praises).sum() + (is_low & complains).sum()),
    )


def credit(sheet: Sheet, review: int, groupings: Sequence[Grouping]) -> str:
    """Where the review stands in the file, and its groups."""
    parts = [sheet.places[review]]
    for grouping in groupings:
        if (group := grouping.groups[review]) != NO_GROUP:
            cell = _cut(sheet.columns[grouping.column][review], _MOST_CELL)
            label = grouping.labels[group]
            own = {Kind.NAME: cell, Kind.NUMBER: f"{grouping.column} {cell}"}
            parts.append(
                own.get(grouping.kind, f"week of {label}" if grouping.period is Period.WEEK else label)
            )
    return " · ".join(parts)


def _excerpt(review: int, text: str, start: int, end: int) -> Quotation:
    """The marked words within their sentence."""
    before = _SENTENCE_END.split(text[:start])[-1].lstrip()
    stop = _SENTENCE_END.search(text, end - 1)
    after = text[end : stop.end() if stop else None].rstrip()
    marked = text[start:end]
    if len(marked) > _MOST_MARKED:
        marked, after = _cut(marked, _MOST_MARKED), ""
    return Quotation(review, _cut(before[::-1], _AROUND)[::-1], marked, _cut(after, _AROUND))


def _cut(text: str, most: int) -> str:
    """At a space, if there is one."""
    if len(text) <= most:
        return text
    return (text[:most].rpartition(" ")[0] or text[:most]) + "…"
