"""The aspects behind a method's scores."""

from collections.abc import Sequence

import streamlit as st

from absalab.analysis.explanations import DELETED, Explained, OpinionCase
from absalab.plots import palette
from absalab.plots.markup import Mark, aspect_mark, marked
from absalab.runs.run import Run
from absalab_ui.shared import controls, kept, measuring, state

_METHOD = "method"
_MISSES, _HITS = "Misses the opinion", "Is an opinion word"


def choose_method(mark: list[str]) -> None:
    state.remember(_METHOD, mark[0])


def show_cases(run: Run, cases: Sequence[OpinionCase], explained: Sequence[Explained], deleted: int) -> str:
    """Returns the method whose cases they are."""
    st.subheader("Cases")
    with st.container(horizontal=True, gap="medium"):
        method = kept.selectbox("Method (or click its bar)", explained[0].rankings, _METHOD, width=230)
        wanted = kept.radio("Its top-ranked word", (_MISSES, _HITS), "first_word", _MISSES)
    chosen = [
        number
        for number, (case, explanation) in enumerate(zip(cases, explained, strict=True))
        if (explanation.rankings[method][0] in case.gold) == (wanted == _HITS)
    ]
    st.caption(
        f"{len(chosen):,} of {len(cases):,} aspects. "
        "Numbers mark the top-ranked words, and ★ the gold opinion words."
    )
    for number in controls.one_page_of(
        chosen, "cases", 3, on=(run.name, method, wanted, cases[0].example.key)
    ):
        with st.container(border=True, horizontal=True, wrap=False, key=f"case {number}"):
            st.html(_drawn(cases[number], explained[number], method, deleted))
            if st.button("Open", key=f"once open {number}", help="On the Attention page"):
                example = cases[number].example
                about = controls.about(example.text, example.aspects[0].span)
                controls.open_page("attention", attention_run=run.name, **about)
    return method


def _drawn(case: OpinionCase, explained: Explained, method: str, deleted: int) -> str:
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
