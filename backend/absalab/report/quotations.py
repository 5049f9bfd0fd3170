"""Reviews in their own words."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from absalab.report.grouping import MOST_GROUPS, NO_GROUP, Grouping, Kind
from absalab.report.sheet import Sheet

_AROUND, _MOST_MARKED, _MOST_WHOLE, _MOST_CELL = 90, 200, 320, 40  # characters
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？\n]")
_LOW, _HIGH = 0.4, 0.8  # of the highest rating: two stars of five, and four
_ONE_SIDED = 4  # times as much must speak against the rating as for it
_CANDIDATES, _TELLING = 50, 25  # a quotation of fewer characters says little out of its context


class Quotation(NamedTuple):
    review: int
    before: str
    marked: str = ""
    after: str = ""

    @property
    def text(self) -> str:
        return self.before + self.marked + self.after


class Disagreements(NamedTuple):
    """The starkest come first: a text all on one side, and a rating far on the other."""

    rating: Grouping
    rated_high: list[int]  # reviews that mostly complain
    rated_low: list[int]  # reviews that mostly praise
    agreeing: int

    @property
    def total(self) -> int:
        return len(self.rated_high) + len(self.rated_low)


def quotations(sheet: Sheet, mentions: pd.DataFrame, most: int) -> list[Quotation]:
    """The first few that differ in their words. Very short ones come last."""

    def distinct() -> Iterator[Quotation]:
        seen = set()
        for review, start, end in zip(mentions.review, mentions.start, mentions.end, strict=True):
            quotation = _excerpt(review, sheet.text(review), start, end)
            if quotation.text.casefold() not in seen:
                seen.add(quotation.text.casefold())
                yield quotation

    candidates = islice(distinct(), _CANDIDATES)
    return sorted(candidates, key=lambda quotation: len(quotation.text) < _TELLING)[:most]


def opening(sheet: Sheet, review: int) -> Quotation:
    """The whole review, unless it is long."""
    return Quotation(review, _cut(sheet.text(review).strip(), _MOST_WHOLE))


def disagreements(rating: Grouping, opinions: np.ndarray) -> Disagreements:
    """`opinions` has the weight of each review's negative ones, and of its positive ones."""
    negative, positive = opinions.T
    complains = (negative > 0) & (negative >= _ONE_SIDED * positive)
    praises = (positive > 0) & (positive >= _ONE_SIDED * negative)
    is_high, is_low = rating.marks >= _HIGH, rating.marks <= _LOW
    lean = np.abs(positive - negative) / (positive + negative + 1)
    ranked = np.argsort(-lean * np.abs(rating.marks - (_LOW + _HIGH) / 2), kind="stable")
    return Disagreements(
        rating,
        rated_high=ranked[(is_high & complains)[ranked]].tolist(),
        rated_low=ranked[(is_low & praises)[ranked]].tolist(),
        agreeing=int((is_high & praises).sum() + (is_low & complains).sum()),
    )


def credit(sheet: Sheet, review: int, groupings: Sequence[Grouping]) -> str:
    """Where the review stands in the file, and its groups."""
    groups = [
        _group_of(sheet, review, grouping) for grouping in groupings if grouping.groups[review] != NO_GROUP
    ]
    return " · ".join([sheet.places[review], *groups])


def _group_of(sheet: Sheet, review: int, grouping: Grouping) -> str:
    group, cell = grouping.groups[review], sheet.columns[grouping.column][review]
    if grouping.kind is Kind.NUMBER:
        return f"{grouping.column} {cell}"
    if grouping.kind is Kind.NAME:  # the last group may gather several names
        return _cut(grouping.labels[group] if group < MOST_GROUPS - 1 else cell, _MOST_CELL)
    return grouping.name_of(group).removeprefix("the ")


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
