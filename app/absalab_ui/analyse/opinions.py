"""The aspects that a file's reviews praise and criticise most, what they say of each, and those reviews."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import pandas as pd
import streamlit as st

from absalab.analysis import opinions
from absalab.data import corrections
from absalab.data.example import POLARITIES, Example
from absalab.plots import palette
from absalab.plots.markup import with_aspects
from absalab.plots.mentions import ranking_figure
from absalab_ui.shared import caches, charts, controls, in_view, kept, state
from absalab_ui.shared.confirmations import confirm, quoted
from absalab_ui.shared.double_clicks import once
from absalab_ui.shared.markup import literal

_TOP = 10
_TOP_WORDS = 6
_MOST_OFFERED = 500  # of the different words said of one group

Choice = tuple[str, str | None]  # the group whose reviews are listed, and the words that they must say


class _Tables(NamedTuple):
    mentions: pd.DataFrame
    statements: pd.DataFrame
    counts: pd.DataFrame
    words: pd.DataFrame


def show_opinions(data: str, examples: Sequence[Example], version: Hashable, source: str) -> None:
    """`version` changes whenever the examples do."""
    moved = corrections.term_groups(data)
    mentions, statements, counts, words = caches.latest(
        "grouped opinions", (version, *moved.items()), partial(_grouped, examples, version, moved)
    )
    if mentions.empty and statements.empty:
        st.info("Neither this file's labels nor this run's predictions praise or criticise any aspect.")
        return
    without_term = statements[statements.group == opinions.NO_TERM]
    groups = counts.sum(axis=1).sort_values(ascending=False, kind="stable").index.tolist()
    if not without_term.empty and opinions.NO_TERM not in groups:
        groups.append(opinions.NO_TERM)
    summary, reviews = in_view.beside("group-reviews", (2, 1))
    with reviews:
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
            group = kept.selectbox("Aspect", groups, "group", on=data)
            of_group = mentions[mentions.group == group]
            if not of_group.empty:
                with st.popover(
                    "Regroup", help="Count several terms as one aspect, such as “room” and “suite”."
                ):
                    _show_regrouping(data, mentions, group)
        said = _choose_words(words[words.group == group], (data, group))
        _show_reviews(examples, of_group, statements[statements.group == group], said, (data, group))
    with summary:
        praised, criticised = st.columns(2)
        with praised:
            _show_ranking("Most praised", "positive", counts, source)
        with criticised:
            _show_ranking("Most criticised", "negative", counts, source)
        if not words.empty:
            _show_words(data, words, groups, (group, said), source)
        if not without_term.empty:
            _show_without_term(without_term, words, (group, said))


def _grouped(examples: Sequence[Example], version: Hashable, moved: Mapping[str, str]) -> _Tables:
    """Moving a term takes no further pass over the examples."""
    mentions, statements = caches.latest("opinions by term", version, partial(_by_term, examples))
    groups = {
        **opinions.first_groups(set(mentions.term.unique())),
        **moved,
        opinions.NO_TERM: opinions.NO_TERM,
    }
    mentions = mentions.assign(group=mentions.group.map(groups))
    statements = statements.assign(group=statements.group.map(groups))
    return _Tables(mentions, statements, opinions.tally(mentions), opinions.commonest_words(statements))


def _by_term(examples: Sequence[Example]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The mentions and the statements, with each term in a group of its own."""
    mentions = opinions.mentions(examples, {})
    mentions = mentions.assign(group=mentions.term)
    return mentions, opinions.statements(examples, mentions)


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
        lambda mark: state.choose(group=mark[0], said=None),
        result="group-reviews",
    )


def _show_words(data: str, words: pd.DataFrame, groups: list[str], chosen: Choice, source: str) -> None:
    described = set(words.group.unique()) - {opinions.NO_TERM}
    st.markdown("**What is said of each**")
    listed = [group for group in groups if group in described]
    for group in controls.one_page_of(listed, "described", _TOP, on=data):
        _show_words_of(group, words, chosen)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.caption(literal(f"The numbers count the reviews that say this. Click one to read them. {source}"))
        charts.download(words, "what-is-said", credit=source)


def _show_without_term(statements: pd.DataFrame, words: pd.DataFrame, chosen: Choice) -> None:
    counts = statements.polarity.value_counts()
    sides = [f"{counts[polarity]:,} {polarity}" for polarity in POLARITIES if polarity in counts]
    st.markdown(" · ".join([f"**Opinions with no term: {len(statements):,}**", *sides]))
    st.caption("These do not name what they judge, as in “Far too dear”.")
    _show_words_of(opinions.NO_TERM, words, chosen)


def _show_words_of(group: str, words: pd.DataFrame, chosen: Choice) -> None:
    """As in "room: small (14), spotless (9)". The name and each of the words open their reviews."""
    labels = _labels(words[words.group == group].head(_TOP_WORDS))
    chosen_group, said = chosen
    key = f"said of {group}"
    kept.mirror(key, said if group == chosen_group and said in labels else None)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        with st.container(width=130):
            name = f"**{literal(group)}**"
            st.button(name, key=f"reviews of {group}", type="tertiary", on_click=_open, args=(group, None))
        if labels:
            st.container().pills(
                literal(f"Said of {group}"),
                list(labels),
                format_func=lambda option: literal(labels[option]),
                key=key,
                label_visibility="collapsed",
                wrap=True,
                on_change=lambda: _open(group, st.session_state[key]),
            )


def _open(group: str, said: str | None) -> None:
    state.choose(group=group, said=said)
    in_view.reveal("group-reviews")


def _signed(table: pd.DataFrame) -> list[str]:
    """Each row's words with their sign, since "small" may be praise as well as blame."""
    signs = {polarity: palette.sign(polarity) for polarity in table.polarity.unique()}
    pairs = zip(table.polarity.tolist(), table.words.tolist(), strict=True)
    return [f"{signs[polarity]} {words}".strip() for polarity, words in pairs]


def _labels(words: pd.DataFrame) -> dict[str, str]:
    return {said: f"{said} ({count:,})" for said, count in zip(_signed(words), words.reviews, strict=True)}


def _choose_words(words: pd.DataFrame, listing: object) -> str | None:
    if words.empty:
        state.forget("said")
        return None
    offered = _signed(words.head(_MOST_OFFERED))
    return kept.optional_selectbox("What is said", offered, "said", on=listing, placeholder="Anything")


def _show_reviews(
    examples: Sequence[Example],
    mentions: pd.DataFrame,
    statements: pd.DataFrame,
    said: str | None,
    listing: object,
) -> None:
    """Of one group's mentions and statements: all, or those in the words `said`."""
    if said:
        reviews = statements.example[[words == said for words in _signed(statements)]].unique().tolist()
        st.caption(f"Reviews that say this: {len(reviews):,}.")
    elif mentions.empty:
        reviews = statements.example.unique().tolist()
        st.caption(f"Reviews with such an opinion: {len(reviews):,}.")
    else:
        reviews = mentions.example.unique().tolist()
        st.caption(f"Reviews that mention it: {len(reviews):,}.")
    for index in controls.one_page_of(reviews, "reviews", 5, on=(listing, said)):
        example = examples[index]
        starts = set(mentions.start[mentions.example == index])
        aspects = tuple(aspect for aspect in example.aspects if aspect.start in starts)
        without_term = () if aspects else example.opinions_without_term
        st.html(with_aspects(replace(example, aspects=aspects, opinions_without_term=without_term)))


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
