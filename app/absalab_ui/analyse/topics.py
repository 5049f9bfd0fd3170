"""A file's topics: how many reviews complain about, praise or mention each, and one topic opened."""

from functools import partial

import pandas as pd
import streamlit as st

from absalab.analysis.count_checks import CheckedCount
from absalab.analysis.topic_counts import SIDES, reviews_that
from absalab.data.corpora import Corpus
from absalab.data.receipt import counted
from absalab.plots.topic_counts import counts_figure
from absalab.runs.run import Run
from absalab.topics.naming import OTHER, as_line
from absalab_ui.analyse.topic_check import show_check
from absalab_ui.analyse.topic_field import LABEL, save_topics
from absalab_ui.analyse.topic_sentences import show_other_sentences, show_sentences
from absalab_ui.analyse.topic_state import FileTopics, checked_counts, file_topics
from absalab_ui.shared import charts, kept, state
from absalab_ui.shared.double_clicks import once
from absalab_ui.shared.markup import literal

_SENTENCES, _CHECK = "Read and mark", "Check the count"
_OPENED = "opened-topic"


def show_topics(corpus: Corpus, run: Run, extractor: Run | None) -> None:
    found = file_topics(corpus, run, extractor)
    if not found.topics:
        st.info(f"This file has too few opinions to suggest topics from. Type your own under “{LABEL}”.")
        return
    if found.are_suggested:
        _offer_suggestions(found)
    checked = checked_counts(found)
    table = _most_complaints_first(found.counts.table)
    source = f"{charts.source(run, data=corpus.name)} Matcher: {found.statements.matcher.name}."
    reviews = counted(found.counts.reviews, "reviews")
    st.markdown(f"**Of {reviews}, how many complain about, praise or mention each topic**")
    charts.show(
        counts_figure(table),
        _with_checks(table, checked),
        "topic-counts",
        "Each column has its own scale. One review can both complain and praise. The row "
        f"“{OTHER}” is for opinions that fit no topic. Click a bar to read its reviews. {source}",
        lambda mark: state.choose(topic=mark[0], side=mark[1]),
        result=_OPENED,
    )
    with st.container(border=True, key=_OPENED):
        _show_one_topic(found, table.index[0], checked)


def _offer_suggestions(found: FileTopics) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(
            "**These topics are only suggestions,** made from this file's opinions. "
            "Type your own above, or start from these."
        )
        st.button(
            "Use and edit these",
            key="once adopt",
            type="primary",
            help=literal(as_line(found.topics)),
            on_click=once(partial(save_topics, found.data, found.topics, ())),
        )


def _most_complaints_first(table: pd.DataFrame) -> pd.DataFrame:
    named = table.drop(OTHER).sort_values(list(SIDES), ascending=False, kind="stable")
    return table.loc[[*named.index, OTHER]]


def _with_checks(table: pd.DataFrame, checked: list[CheckedCount]) -> pd.DataFrame:
    table = table.copy()
    side_of = {polarity: side for side, polarity in SIDES.items()}
    for check in checked:
        estimate = check.estimate
        cells = {"corrected": estimate.count, "at least": estimate.low, "at most": estimate.high}
        for name, cell in cells.items():
            table.loc[check.topic, f"{side_of[check.polarity]}, {name}"] = cell
    return table.convert_dtypes().reset_index()


def _show_one_topic(found: FileTopics, default: str, checked: list[CheckedCount]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        topic = kept.selectbox("Topic", found.counts.names, "topic", default, on=found.data, width=220)
        polarity = SIDES[kept.segmented_control("Reviews that", SIDES, "side")]
        view = topic != OTHER and kept.segmented_control("What to do", (_SENTENCES, _CHECK), "view")
    _show_count(found, topic, polarity)
    if topic == OTHER:
        show_other_sentences(found, polarity)
        return
    check = next((check for check in checked if (check.topic, check.polarity) == (topic, polarity)), None)
    if check:
        st.info(literal(check.sentence()), icon=":material/fact_check:")
    if view == _CHECK:
        show_check(found, topic, polarity, check)
        return
    if check is None:
        st.caption(f"This count is automatic, and may be far off. “{_CHECK}” tells you how far.")
    show_sentences(found, topic, polarity)


def _show_count(found: FileTopics, topic: str, polarity: str | None) -> None:
    count, reviews = found.counts.count(topic, polarity), found.counts.reviews
    share = f"{count / reviews:.1%}"
    deed = reviews_that("something else" if topic == OTHER else topic, polarity, count)
    st.subheader(literal(f"{count:,} of {counted(reviews, 'reviews')} ({share}) {deed}"), anchor=False)
