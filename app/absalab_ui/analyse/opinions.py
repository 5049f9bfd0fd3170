"""The aspects that a file's reviews praise and criticise most, and the reviews behind each."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from absalab.analysis import opinions
from absalab.data import corrections
from absalab.data.example import Example
from absalab.plots.markup import aspect_mark, marked
from absalab.plots.mentions import ranking_figure
from absalab_ui.shared import charts, controls, in_view, kept, state
from absalab_ui.shared.confirmations import confirm, quoted
from absalab_ui.shared.double_clicks import once

_TOP = 10


def show_opinions(data: str, examples: Sequence[Example], source: str) -> None:
    mentions = opinions.mentions(examples, corrections.term_groups(data))
    if mentions.empty:
        st.info("This file has no aspect with a polarity, by its labels or by this run's answers.")
        return
    counts = opinions.tally(mentions)
    rankings, reviews = in_view.beside("group-reviews", (2, 1))
    praised, criticised = rankings.columns(2)
    with praised:
        _show_ranking("Most praised", "positive", counts, source)
    with criticised:
        _show_ranking("Most criticised", "negative", counts, source)
    with reviews:
        groups = counts.sum(axis=1).sort_values(ascending=False, kind="stable").index
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
            group = kept.selectbox("Aspect", groups, "group", on=data)
            with st.popover("Regroup"):
                _show_regrouping(data, mentions, group)
        _show_reviews(examples, mentions[mentions.group == group], (data, group))


def _show_ranking(title: str, polarity: str, counts: pd.DataFrame, source: str) -> None:
    st.markdown(f"**{title}**")
    top = counts[counts[polarity] > 0].nlargest(_TOP, polarity)
    if top.empty:
        st.caption(f"No mention is {polarity}.")
        return
    charts.show(
        ranking_figure(top, polarity),
        counts.sort_values(polarity, ascending=False).reset_index(),
        f"most-{polarity}",
        source,
        lambda mark: state.remember("group", mark[0]),
        result="group-reviews",
    )


def _show_reviews(examples: Sequence[Example], mentions: pd.DataFrame, listing: object) -> None:
    reviews = mentions.example.unique().tolist()
    st.caption(f"Reviews that mention it: {len(reviews):,}.")
    for index in controls.one_page_of(reviews, "reviews", 5, on=listing):
        starts = set(mentions.start[mentions.example == index])
        marks = [aspect_mark(aspect) for aspect in examples[index].aspects if aspect.start in starts]
        st.html(marked(examples[index].text, marks))


def _show_regrouping(data: str, mentions: pd.DataFrame, group: str) -> None:
    members = mentions.term[mentions.group == group].unique().tolist()
    form = f"regroup {data} {group} {members}"

    def save() -> None:
        name = st.session_state[f"{form} name"].strip() or group
        terms = st.session_state[f"{form} terms"]
        moves = {term: term for term in members} | dict.fromkeys(terms, name)
        before = corrections.term_groups(data)
        corrections.move_terms(data, moves)
        state.remember("group", name if terms else None)
        confirm(
            data,
            f"Saved the group {quoted(name)}.",
            partial(undo, {term: before.get(term) for term in moves}),
        )

    def undo(moves: dict[str, str | None]) -> None:
        corrections.move_terms(data, moves)
        state.remember("group", group)
        confirm(data, f"Undone: the group {quoted(group)} is as it was.")

    with st.form(form, border=False):
        st.text_input("Name", group, key=f"{form} name")
        st.multiselect("Terms in it", mentions.term.value_counts().index, members, key=f"{form} terms")
        st.form_submit_button("Save group", key=f"once {form}", on_click=once(save))
