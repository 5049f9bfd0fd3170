"""The aspects that a file's reviews praise and criticise most, and the reviews behind each."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from absalab.analysis import opinions
from absalab.data import corrections
from absalab.data.example import Example
from absalab_ui import charts, controls, palette
from absalab_ui.markup import aspect_mark, for_chart, literal, marked
from absalab_ui.state import recall, remember

_TOP = 10


def ranking_figure(counts: pd.DataFrame, polarity: str) -> go.Figure:
    figure = go.Figure()
    for name in sorted(counts, key=lambda name: name != polarity):
        figure.add_bar(
            name=f"{palette.sign(name)} {name}",
            y=list(range(len(counts))),
            x=counts[name],
            orientation="h",
            marker={
                "color": palette.colour(name),
                "pattern": {"shape": palette.pattern(name), "fillmode": "overlay", "solidity": 0.15},
            },
            customdata=[[group] for group in counts.index],
            hovertemplate="%{x:,}",
        )
    groups = {
        "tickvals": list(range(len(counts))),
        "ticktext": [for_chart(group[:24]) for group in counts.index],
    }
    return figure.update_layout(
        barmode="stack",
        hovermode="y unified",
        legend_traceorder="normal",
        xaxis_title="mentions",
        yaxis={"autorange": "reversed", **groups},
        height=130 + 26 * len(counts),
    )


def show_opinions(data: str, examples: Sequence[Example], source: str) -> None:
    mentions = opinions.mentions(examples, corrections.term_groups(data))
    if mentions.empty:
        st.info("No aspect with a polarity was found in this file.")
        return
    counts = opinions.tally(mentions)
    for column, title, polarity in zip(
        st.columns(2, gap="large"), ("Most praised", "Most criticised"), ("positive", "negative"), strict=True
    ):
        top = counts[counts[polarity] > 0].nlargest(_TOP, polarity)
        with column:
            st.markdown(f"**{title}**")
            charts.show(
                ranking_figure(top, polarity),
                counts.sort_values(polarity, ascending=False).reset_index(),
                f"most-{polarity}",
                source,
                lambda mark: remember("group", mark[0]),
            )
    groups = counts.sum(axis=1).sort_values(ascending=False, kind="stable").index.tolist()
    _show_group(data, examples, mentions, groups, recall("group") if recall("group") in groups else groups[0])


def _show_group(
    data: str, examples: Sequence[Example], mentions: pd.DataFrame, groups: list[str], group: str
) -> None:
    own = mentions[mentions.group == group]
    left, right = st.columns([1, 2], gap="large")
    with left:
        key = f"group {group}"
        st.selectbox(
            "Aspect",
            groups,
            groups.index(group),
            key=key,
            on_change=lambda: remember("group", st.session_state[key]),
        )
        with st.form(f"regroup {group}"):
            name = st.text_input("Name", group).strip() or group
            members = own.term.unique().tolist()
            terms = st.multiselect("Terms in it", mentions.term.value_counts().index, members)
            if st.form_submit_button("Save group"):
                corrections.move_terms(data, {term: term for term in members} | dict.fromkeys(terms, name))
                remember("group", name)
                st.rerun()
    with right, st.container(key="group-reviews"):
        reviews = own.example.unique().tolist()
        st.caption(literal(f"{len(reviews):,} reviews mention {group}."))
        for index in controls.one_page_of(reviews, "reviews", 5):
            starts = set(own.start[own.example == index])
            marks = [aspect_mark(aspect) for aspect in examples[index].aspects if aspect.start in starts]
            st.html(marked(examples[index].text, marks))
