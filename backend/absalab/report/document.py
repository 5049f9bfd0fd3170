"""A report as one HTML file, with no script and nothing to fetch."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from math import ceil
from typing import Any, NamedTuple

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from absalab.data.receipt import counted
from absalab.plots import palette
from absalab.report import quotations, wording
from absalab.report.breakdown import Breakdown, Change, Measure
from absalab.report.content import OTHER_OPINIONS, Report
from absalab.report.grouping import Kind
from absalab.report.mentions import COMPLAINTS, SIDES, Subject
from absalab.report.periods import is_open_ended
from absalab.topics.naming import as_line

_CHARTED_ASPECTS, _NAMED_CHANGES = 3, 3  # in each breakdown
_BLOCK_WIDTH = 5  # measures side by side in a table
_SCALES = (0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)
# Control characters, and those that would turn the rest of a line round.
_UNSHOWN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Series(NamedTuple):
    """One measure in each group of a breakdown."""

    subject: Subject
    side: str
    rows: list[Any]  # of `Breakdown.shares`
    change: Change | None
    scale: float  # the share at the end of its axis


def as_html(report: Report) -> bytes:
    environment = Environment(
        loader=PackageLoader("absalab.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": wording.percent, "counted": counted, "number": "{:,}".format}
    subjects = [*report.topics, OTHER_OPINIONS, *report.aspects]
    page = environment.get_template("report.html").render(
        report=report,
        wording=wording,
        palette=palette,
        sides=SIDES,
        other=OTHER_OPINIONS,
        anchors={subject: f"said-{place}" for place, subject in enumerate(subjects)},
        totals=partial(_totals, report),
        series=partial(_series, report),
        named_changes=_NAMED_CHANGES,
        quoted=lambda subject, side, most: quotations.quotations(
            report.sheet, report.mentions[subject, side], most
        ),
        opening=partial(quotations.opening, report.sheet),
        in_blocks=_in_blocks,
        topics_line=as_line(report.making.topics),
        span=_span(report),
    )
    return _UNSHOWN.sub("", page).encode()


def _totals(report: Report, subjects: Sequence[Subject]) -> tuple[list[tuple[Any, ...]], float]:
    """For each subject its row on each side, and the scale that they share."""
    tables = [report.totals(subjects, side) for side in SIDES]
    has_bar = [subject != OTHER_OPINIONS for subject in subjects]  # theirs would dwarf the topics'
    scale = _scale([table[has_bar] for table in tables])
    return list(zip(subjects, *map(_records, tables), strict=True)), scale


def _series(report: Report, breakdown: Breakdown) -> list[Series]:
    """Complaints about each topic and the most criticised aspects, and whatever else the text names."""
    topic_names = {topic.name.lower() for topic in report.topics}
    criticised = [
        aspect
        for aspect in report.aspects
        if report.count(aspect, COMPLAINTS) and aspect.name not in topic_names
    ]
    aspects = criticised[:_CHARTED_ASPECTS] if report.topics else criticised
    measures: list[Measure] = [(subject, COMPLAINTS) for subject in (*report.topics, *aspects)]
    measures += [change.measure for change in breakdown.clear_changes[:_NAMED_CHANGES]]
    tables = {measure: breakdown.shares(measure) for measure in measures}
    scales = {side: _scale([table for (_, of), table in tables.items() if of == side]) for side in SIDES}
    return [
        Series(subject, side, _records(table), breakdown.clear_change((subject, side)), scales[side])
        for (subject, side), table in tables.items()
    ]


def _in_blocks(series: list[Series]) -> Iterator[list[Series]]:
    """Of even size, so that no table is left with a single column."""
    blocks = ceil(len(series) / _BLOCK_WIDTH)
    size = ceil(len(series) / blocks)
    return (series[first : first + size] for first in range(0, len(series), size))


def _records(table: pd.DataFrame) -> list[Any]:
    return list(table.itertuples(index=False))


def _scale(tables: Sequence[pd.DataFrame]) -> float:
    """A thin group's wide interval would flatten all the others, so it is cut off instead."""

    def highs() -> Iterator[float]:
        for table in tables:
            yield from (table.high if table.thin.all() else table.high[~table.thin]).dropna()

    highest = max(highs(), default=0)
    return next(scale for scale in _SCALES if scale >= min(highest, 1))


def _span(report: Report) -> str:
    """From when to when the reviews are."""
    dated = [grouping for grouping in report.groupings if grouping.kind is Kind.DATE]
    labels = [label for grouping in dated[:1] for label in grouping.labels if not is_open_ended(label)]
    return " to ".join(dict.fromkeys(labels[:1] + labels[-1:]))
