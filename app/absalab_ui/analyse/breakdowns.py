"""A report's charts, beside the reviews of the bar that is chosen."""

from typing import Any

import pandas as pd
import streamlit as st

from absalab.analysis.shares import THIN
from absalab.data.receipt import counted
from absalab.plots import palette
from absalab.plots.breakdowns import groups_figure, sides_figure
from absalab.plots.markup import Mark, marked
from absalab.report import wording
from absalab.report.breakdown import Breakdown, Change, Measure
from absalab.report.content import Report
from absalab.report.grouping import Grouping, Kind
from absalab.report.mentions import ASPECT, SIDES, TOPIC, Subject
from absalab.report.quotations import Disagreements
from absalab_ui.shared import charts, controls, in_view, kept, state
from absalab_ui.shared.markup import literal

_REVIEWS = "bar-reviews"
_NAMED_CHANGES, _PAGE = 4, 5
_KINDS = {TOPIC: "Topics", ASPECT: "Aspects"}
_SIDE_OF = {name: side for side, name in wording.SIDE_NAMES.items()}


def show_charts(report: Report, breakdown: Breakdown | None, data: str, source: str) -> None:
    by_kind = {_KINDS[subjects[0].kind]: subjects for subjects in (report.topics, report.aspects) if subjects}
    if not by_kind:
        st.info("This run finds no aspect in the file. Name a topic above to count it.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kind = kept.segmented_control("Count", list(by_kind), "counting", label_visibility="collapsed")
        subjects = {subject.name: subject for subject in by_kind[kind]}
        side = kept.segmented_control("Side", list(_SIDE_OF), "saying", label_visibility="collapsed")
        name = kept.selectbox(
            "About", list(subjects), "about", on=(data, kind), width=220, label_visibility="collapsed"
        )
    measure = (subjects[name], _SIDE_OF[side])
    drawn, listed = in_view.beside(_REVIEWS, (2, 1))
    with listed:
        group = _choose_group(breakdown.grouping, data) if breakdown else None
        _show_reviews(report, measure, breakdown, group)
    with drawn:
        if breakdown:
            _show_groups(breakdown, measure, group, source)
        _show_totals(report, by_kind[kind], measure, source)


def show_disagreements(report: Report, found: Disagreements, data: str) -> None:
    label = f"Where stars and text disagree: {counted(found.total, 'reviews')}"
    expander = kept.expander(label, "disagreeing", on=data)
    if not expander.open:
        return
    with expander:
        st.caption("The starkest come first. The reviewer may have slipped, or the model misread them.")
        lists = {"Rated high, but complaining": found.rated_high, "Rated low, but praising": found.rated_low}
        for column, (title, reviews) in zip(st.columns(2, gap="large"), lists.items(), strict=True):
            with column:
                st.markdown(f"**{title}: {len(reviews):,}**")
                shown = st.container()
                for review in controls.one_page_of(reviews, title.split(",")[0].lower(), _PAGE, on=data):
                    shown.html(marked(report.sheet.text(review), (), aside=report.credit(review)))


def _show_totals(report: Report, subjects: list[Subject], measure: Measure, source: str) -> None:
    subject, side = measure
    tables = {side: report.totals(subjects, side) for side in SIDES}
    table = pd.concat([table.assign(side=wording.SIDE_NAMES[side]) for side, table in tables.items()])
    st.markdown(f"**All {counted(len(report.sheet), 'reviews')}**")
    charts.show(
        sides_figure(tables, wording.SIDE_NAMES, (subject.name, side)),
        table,
        "report-totals",
        f"Shares of all reviews, with 95% intervals. Click a bar to read its reviews. {source}",
        lambda mark: state.choose(about=mark[0], saying=wording.SIDE_NAMES[mark[1]], within=None),
        result=_REVIEWS,
    )


def _show_groups(breakdown: Breakdown, measure: Measure, group: str | None, source: str) -> None:
    grouping, table = breakdown.grouping, breakdown.shares(measure)
    title = f"{wording.measure_name(*measure)}, by {grouping.period or grouping.column}"
    change = breakdown.clear_change(measure)
    verdict = (
        wording.change_sentence(grouping, change) if change else "No group stands out by more than chance."
    )
    st.markdown(f"**{literal(title)}**")
    st.caption(literal(verdict if breakdown.changes else wording.differences(breakdown, 1)[0]))
    has_thin = (table.thin & (table.reviews > 0)).any()
    thin = f"A hatched bar is a thin group, of fewer than {THIN} reviews." if has_thin else ""
    legend = ["With 95% intervals.", thin, *grouping.notes, "Click a bar to read its reviews.", source]
    charts.show(
        groups_figure(table, measure[1], group, is_upright=grouping.kind is not Kind.NAME),
        table,
        "report-groups",
        " ".join(legend),
        lambda mark: state.choose(within=mark[0]),
        result=_REVIEWS,
    )
    if changes := breakdown.clear_changes[:_NAMED_CHANGES]:
        heading = "What changed most" if grouping.period else "The largest differences"
        st.markdown(f"**{heading}**", help=wording.METHOD)
        with st.container(gap=None):
            for place, change in enumerate(changes):
                sentence = literal(wording.change_sentence(grouping, change))
                st.button(
                    sentence,
                    f"change {place}",
                    type="tertiary",
                    on_click=_open,
                    args=(change,),
                    icon=":material/bar_chart:",
                )


def _open(change: Change) -> None:
    subject, side = change.subject, wording.SIDE_NAMES[change.side]
    state.choose(counting=_KINDS[subject.kind], about=subject.name, saying=side, within=None)
    in_view.reveal("report-groups")


def _choose_group(grouping: Grouping, data: str) -> str | None:
    labels = [label for label, size in zip(grouping.labels, grouping.sizes, strict=True) if size]
    listing = (data, grouping.column, str(grouping.period))
    return kept.optional_selectbox(literal(grouping.column), labels, "within", on=listing, placeholder="All")


def _show_reviews(report: Report, measure: Measure, breakdown: Breakdown | None, group: str | None) -> None:
    mentions, among = report.mentions[measure], len(report.sheet)
    if breakdown and group is not None:
        grouping = breakdown.grouping
        place = grouping.labels.index(group)
        mentions, among = mentions[grouping.groups[mentions.review] == place], grouping.sizes[place]
    what = wording.measure_name(*measure)
    st.caption(literal(f"{what}: {len(mentions):,} of {counted(among, 'reviews')}. The clearest come first."))
    rows = controls.one_page_of(range(len(mentions)), "bar reviews", _PAGE, on=(measure, group))
    for mention in mentions.iloc[list(rows)].itertuples():
        st.html(_quoted(report, mention))


def _quoted(report: Report, mention: Any) -> str:
    mark = Mark(mention.start, mention.end, palette.colour(mention.polarity), palette.sign(mention.polarity))
    return marked(report.sheet.text(mention.review), [mark], aside=report.credit(mention.review))
