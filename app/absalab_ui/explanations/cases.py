"""The aspects behind a method's scores."""

from collections.abc import Sequence

import streamlit as st

from absalab.analysis.explanations import DELETED, Case, Explained
from absalab.runs.run import Run
from absalab_ui import controls, measuring, palette
from absalab_ui.markup import Mark, aspect_mark, marked

_METHOD = "explanation method"
_MISSES, _HITS = "Misses the opinion", "Is an opinion word"


def choose_method(mark: list[str]) -> None:
    st.session_state[_METHOD] = mark[0]


def show_cases(run: Run, cases: Sequence[Case], explained: Sequence[Explained], deleted: int) -> None:
    st.subheader("Cases")
    with st.container(horizontal=True, gap="large"):
        method = st.selectbox(
            "Method (or click its bar)", list(explained[0].rankings), key=_METHOD, width=260
        )
        wanted = st.radio("Its first word", (_MISSES, _HITS), horizontal=True, key="explanation cases")
    chosen = [
        number
        for number, (case, own) in enumerate(zip(cases, explained, strict=True))
        if (own.rankings[method][0] in case.gold) == (wanted == _HITS)
    ]
    st.caption(
        f"{len(chosen):,} of {len(cases):,} aspects. Numbers mark the method's first words, ★ the opinion."
    )
    for number in controls.one_page_of(chosen, f"explanations {method} {wanted}", 5):
        with st.container(border=True, key=f"case {number}"):
            text, link = st.columns([6, 1], vertical_alignment="center")
            text.html(_drawn(cases[number], explained[number], method, deleted))
            if link.button("Open", key=f"open {number}", help="On the Attention page"):
                example = cases[number].example
                aspect = measuring.aspect_in_url(example)
                controls.open_page("attention", attention_run=run.name, text=example.text, aspect=aspect)


def _drawn(case: Case, explained: Explained, method: str, deleted: int) -> str:
    aspect = case.example.aspects[0]
    ranks = {word: str(rank) for rank, word in enumerate(explained.rankings[method][:deleted], 1)}
    marks = [
        Mark(
            *case.example.words[word],
            palette.ACCENT if word in ranks else palette.MUTED,
            ranks.get(word, "") + "★" * (word in case.gold),
        )
        for word in {*ranks, *case.gold}
    ]
    after = explained.after[method][DELETED.index(deleted)]
    aside = (
        f"The run answers {measuring.said(explained.answer)} "
        f"({'right' if explained.answer.polarity == aspect.polarity else 'wrong'}); "
        f"without the numbered words, {measuring.said(after)}."
    )
    return marked(case.example.text, [aspect_mark(aspect), *marks], aside=aside)
