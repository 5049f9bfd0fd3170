"""A report's tables, as an Excel workbook."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from absalab.data.exports.sheets import Grid, write_workbook
from absalab.data.table import Cell
from absalab.report import quotations, wording
from absalab.report.breakdown import Breakdown
from absalab.report.content import OTHER_OPINIONS, Report
from absalab.report.mentions import SIDES, Subject
from absalab.report.quotations import Disagreements
from absalab.topics.naming import as_line

_QUOTATIONS = 10  # for each subject and side
_TITLE_CHARACTERS = 27  # Excel allows 31, and a title that is taken gains a number
_NOT_IN_TITLES = re.compile(r"[\\/*?:\[\]'\0-\x1f\ud800-\udfff\ufffe\uffff]")
_SHARE_COLUMNS = [
    name
    for side in map(str.lower, wording.SIDE_NAMES.values())
    for name in (side, f"{side}: share", f"{side}: 95% from", f"{side}: 95% to")
]
_SHARE_WIDTHS = [len(name) + 2 for name in _SHARE_COLUMNS]

Rows = Iterator[list[Any]]


def as_workbook(report: Report) -> bytes:
    topics = [*report.topics, OTHER_OPINIONS] if report.topics else []
    grids = [
        Grid("Findings", _findings(report), widths=[120]),
        Grid("Topics", _totals(report, topics, "topic"), widths=[24, 10, *_SHARE_WIDTHS]),
        Grid("Aspects", _totals(report, report.aspects, "aspect"), widths=[24, 10, *_SHARE_WIDTHS]),
    ]
    for breakdown in report.breakdowns:
        title = _NOT_IN_TITLES.sub(" ", breakdown.grouping.title)[:_TITLE_CHARACTERS].strip()
        grids.append(Grid(title, _by_group(report, breakdown), widths=[9, 24, 20, 10, 7, *_SHARE_WIDTHS]))
    if report.breakdowns:
        grids.append(Grid("Differences", _differences(report), widths=[18, 100, 12, 12, 22]))
    if report.disagreements:
        grids.append(
            Grid("Disagreements", _disagreements(report, report.disagreements), widths=[14, 12, 18, 120])
        )
    grids.append(Grid("Quotations", _quotations(report, topics), widths=[9, 24, 12, 32, 40, 100]))
    file = io.BytesIO()
    write_workbook(grids, file, Counter())
    return file.getvalue()


def _findings(report: Report) -> Rows:
    making = report.making
    origin = "suggested from the reviews" if making.are_suggested else "as named"
    paragraphs = [
        f"What the reviews in {report.sheet.name} say",
        *wording.findings(report),
        *(check.sentence() for check in making.checks),
        "",
        *wording.trust(report),
        *wording.on_counting(report),
        *([f"Topics, {origin}: {as_line(making.topics)}."] if making.topics else []),
        *(f"{grouping.title}: {note}" for grouping in report.groupings for note in grouping.notes),
        wording.colophon(),
    ]
    return ([paragraph] for paragraph in paragraphs)


def _totals(report: Report, subjects: Sequence[Subject], kind: str) -> Rows:
    yield [kind, "reviews", *_SHARE_COLUMNS]
    for complaints, praise in zip(
        *(report.totals(subjects, side).itertuples() for side in SIDES), strict=True
    ):
        yield [complaints.name, complaints.reviews, *_share_cells(complaints), *_share_cells(praise)]


def _by_group(report: Report, breakdown: Breakdown) -> Rows:
    yield ["kind", "name", breakdown.grouping.column, "reviews", "thin", *_SHARE_COLUMNS]
    for subject in (*report.topics, *report.aspects):
        tables = (breakdown.shares((subject, side)).itertuples() for side in SIDES)
        for complaints, praise in zip(*tables, strict=True):
            group = [complaints.group, complaints.reviews, "thin" if complaints.thin else None]
            yield [*subject, *group, *_share_cells(complaints), *_share_cells(praise)]


def _share_cells(row: Any) -> list[Any]:
    return [row.count, *(_share(value) if row.reviews else None for value in (row.share, row.low, row.high))]


def _share(value: float) -> Cell:
    return Cell(round(float(value), 6), "0.0%")


def _differences(report: Report) -> Rows:
    yield ["column", "difference", "share there", "elsewhere", "p, after correction"]
    for breakdown in report.breakdowns:
        grouping = breakdown.grouping
        for change in breakdown.clear_changes:
            shares = map(_share, (change.difference.share, change.difference.other_share))
            yield [
                grouping.column,
                wording.change_sentence(grouping, change),
                *shares,
                Cell(change.p, "0.0E+00"),
            ]
        if not breakdown.clear_changes:
            yield [grouping.column, *wording.differences(breakdown, 1)]


def _disagreements(report: Report, found: Disagreements) -> Rows:
    sheet, column = report.sheet, found.rating.column
    yield ["where", column, "the text", "review"]
    for verdict, reviews in (("mostly complains", found.rated_high), ("mostly praises", found.rated_low)):
        for review in reviews:
            yield [sheet.places[review], sheet.columns[column][review], verdict, sheet.text(review)]


def _quotations(report: Report, topics: Sequence[Subject]) -> Rows:
    yield ["kind", "name", "side", "where", "words counted", "quotation"]
    for subject in (*topics, *report.aspects):
        for side in SIDES:
            for quote in quotations.quotations(report.sheet, report.mentions[subject, side], _QUOTATIONS):
                where = report.credit(quote.review)
                yield [*subject, wording.SIDE_NAMES[side].lower(), where, quote.marked, quote.text]
