"""A file's report: its findings and downloads, above the charts that they come from."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import streamlit as st

from absalab.data import corrections
from absalab.data.corpora import Corpus
from absalab.report import formats, wording
from absalab.report.content import Making, Report
from absalab.report.dates import Order, Period, UnclearDates, in_words
from absalab.report.grouping import Grouping, Kind, column_kinds, group_by, rating_in, usual_columns
from absalab.report.mentions import Mentions
from absalab.report.sheet import Sheet
from absalab.runs.cautions import cautions
from absalab.runs.run import Run
from absalab.topics.suggesting import spread_sample
from absalab_ui.analyse.breakdowns import show_charts, show_disagreements
from absalab_ui.analyse.rows import read_rows
from absalab_ui.analyse.topic_state import FileTopics, analysed_with_topics, checked_counts, file_topics
from absalab_ui.shared import caches, charts, kept
from absalab_ui.shared.markup import literal

_FITTING = "what fits"


class _File(NamedTuple):
    key: Hashable
    sheet: Sheet
    kinds: dict[str, Kind]  # of the columns that make groups
    rating: Grouping | None
    groupings: dict[tuple[str, Period | None, Order | None], Grouping]  # those worked out so far

    def grouping(self, column: str, period: Period | None = None, order: Order | None = None) -> Grouping:
        choice = (column, period, order)
        if choice not in self.groupings:
            self.groupings[choice] = group_by(self.sheet, *choice)
        return self.groupings[choice]


def show_report(corpus: Corpus, run: Run, extractor: Run | None) -> None:
    file = _file(corpus)
    choices = st.container(horizontal=True, vertical_alignment="bottom")
    with choices:
        column, period = _choose_column(corpus.name, file.kinds)
    columns = list(dict.fromkeys([*usual_columns(file.kinds), *([column] if column else [])]))
    groupings = _groupings(corpus.name, file, columns, period)
    report = _report(corpus, run, extractor, file, groupings)
    with choices:
        st.space("stretch")
        _offer_downloads(report, corpus.plain_name.rpartition("/")[2])
    with st.container(border=True, key="findings"):
        st.markdown("\n".join(f"- {literal(sentence)}" for sentence in wording.findings(report)))
        if report.making.are_suggested and report.topics:
            st.caption(f"{wording.SUGGESTED} Type your own above.")
        for check in report.making.checks:
            st.caption(literal(check.sentence()))
        if missing := wording.what_columns_would_add(list(file.kinds.values())):
            st.caption(missing)
    breakdown = next((found for found in report.breakdowns if found.grouping.column == column), None)
    show_charts(report, breakdown, corpus.name, charts.source(run, data=corpus.name))
    if report.disagreements:
        show_disagreements(report, report.disagreements, corpus.name)


def _file(corpus: Corpus) -> _File:
    key = (corpus.name, caches.files_stamp(corpus.name))

    def read() -> _File:
        sheet = Sheet.of(*read_rows(corpus))
        return _File(key, sheet, column_kinds(sheet), rating_in(sheet), {})

    return caches.latest("columns", key, read)


def _choose_column(data: str, kinds: dict[str, Kind]) -> tuple[str | None, Period | None]:
    if not kinds:
        return None, None
    columns = list(dict.fromkeys([*usual_columns(kinds), *kinds]))
    hint = "The report always holds the date and the rating, and also the column that you choose here."
    column = kept.selectbox("Break down by", columns, "by", on=data, width=220, help=hint)
    if Kind.DATE not in kinds.values():
        return column, None
    period = kept.selectbox("Dates by", [_FITTING, *map(str, Period)], "every", on=data, width=140)
    return column, None if period == _FITTING else Period(period)


def _groupings(data: str, file: _File, columns: list[str], period: Period | None) -> list[Grouping]:
    """Without a column of dates whose order the user has yet to give."""
    groupings = []
    for column in columns:
        try:
            groupings.append(file.grouping(column, period if file.kinds[column] is Kind.DATE else None))
        except UnclearDates as unclear:
            if order := _ask(unclear, f"dates in {column}", data):
                groupings.append(file.grouping(column, period, order))
    return groupings


def _ask(unclear: UnclearDates, key: str, data: str) -> Order | None:
    days = [in_words(day) for day in unclear.readings.values()]
    orders = list(map(str, unclear.readings))
    answer = kept.radio(literal(unclear.question), orders, key, on=data, captions=days, horizontal=True)
    if answer is None:
        st.warning("Until you say, nothing is broken down by this column, here or in the downloads.")
    return Order(answer) if answer else None


def _report(
    corpus: Corpus, run: Run, extractor: Run | None, file: _File, groupings: list[Grouping]
) -> Report:
    found = file_topics(corpus, run, extractor)
    moved = corrections.term_groups(corpus.name)
    key = (file.key, found.version, found.are_suggested, tuple(moved.items()))

    def count() -> tuple[Mentions, Making]:
        answers, _ = analysed_with_topics(corpus, run, extractor)
        return Mentions.of(file.sheet, answers, moved), _making(found, run, extractor)

    def break_down() -> Report:
        return Report.of(file.sheet, *caches.latest("mentions", key, count), groupings, file.rating)

    shapes = tuple(
        (grouping.column, tuple(grouping.labels), grouping.groups.tobytes()) for grouping in groupings
    )
    report = caches.latest("report", (key, shapes), break_down)
    return replace(report, making=replace(report.making, checks=checked_counts(found)))


def _making(found: FileTopics, run: Run, extractor: Run | None) -> Making:
    statements = found.statements
    warnings = cautions(run, spread_sample(statements.answers))
    matcher = statements.matcher.name
    return Making(
        run, matcher, found.topics, found.are_suggested, extractor, len(found.marks), cautions=warnings
    )


def _offer_downloads(report: Report, stem: str) -> None:
    offers = (
        ("Download the report", formats.DOCUMENT, "One file to send or print. It opens in any browser."),
        ("Tables for Excel", formats.WORKBOOK, "Every count and share, and the quotations."),
    )
    for label, format, hint in offers:
        st.download_button(
            label,
            partial(format.content, report),
            f"{stem}-report{format.suffixes[0]}",
            format.mime,
            key=f"report {format.suffixes[0]}",
            help=hint,
            on_click="ignore",
            type="primary" if format is formats.DOCUMENT else "secondary",
            icon=":material/download:",
        )
