"""Two contenders on the same cases."""

from typing import Any

import pandas as pd
import streamlit as st

from absalab.analysis import gallery, outcomes
from absalab.data.words import Span
from absalab_ui import charts, controls
from absalab_ui.compare import pins
from absalab_ui.exam import Exam, said
from absalab_ui.markup import literal
from absalab_ui.predictions import Contender, source
from absalab_ui.state import IN_URL

_LISTS = {"fixed": "B fixed", "broke": "B broke", "both wrong": "Both wrong"}


class Duel:
    def __init__(self, exam: Exam, first: Contender, second: Contender) -> None:
        self.exam, self.sides = exam, {"a": first, "b": second}
        (predicted_a, self.cases_a), (predicted_b, self.cases_b) = exam.sit(first), exam.sit(second)
        self.predicted = {"a": predicted_a, "b": predicted_b}
        self.paired = outcomes.paired(self.cases_a, self.cases_b)

    def show_scores(self) -> None:
        metric, columns = self.exam.question.metric, st.columns(3)
        for column, side, cases in zip(columns, "AB", (self.cases_a, self.cases_b), strict=False):
            column.metric(f"{side}'s {metric}", f"{100 * outcomes.score(cases).value:.1f}")
        gain = outcomes.gain(self.cases_a, self.cases_b, len(self.exam.examples))
        columns[2].metric("B less A", f"{100 * gain.value:+.1f}")
        verdict = "B is better" if gain.low > 0 else "A is better" if gain.high < 0 else "Not distinguishable"
        with st.container(key="verdict"):
            st.markdown(
                f"**{verdict}** on these {len(self.exam.examples):,} texts: the 95% interval of the "
                f"difference is {100 * gain.low:+.1f} to {100 * gain.high:+.1f} (paired bootstrap). "
                "It leaves out the noise between seeds, as each side is one run."
            )
        st.caption(literal(source(self.exam.title, *self.sides.values())))

    def show_lists(self) -> None:
        counts = self.paired.change.value_counts()
        with st.container(horizontal=True, vertical_alignment="center"):
            name = st.segmented_control(
                "Cases",
                list(_LISTS.values()),
                default="B fixed",
                required=True,
                key="list",
                label_visibility="collapsed",
                **IN_URL,
            )
            st.caption(" · ".join(f"{title}: {counts.get(change, 0):,}" for change, title in _LISTS.items()))
            charts.download(
                self.paired.assign(text=[self.exam.examples[i].text for i in self.paired.example]), "paired"
            )
        self._show_cases(self.paired[self.paired.change.map(_LISTS) == name], "list", 5)

    def show_gallery(self) -> None:
        kinds = {kind.title: kind for kind in gallery.KINDS}
        kind = kinds[st.selectbox("Kind of case", list(kinds), key="kind", **IN_URL)]
        st.caption(f"Shown by the paper on {kind.paper}, with A as its baseline and B as its method.")
        found = gallery.find(kind, self.paired, self.exam.examples)
        for column, title, cases in zip(
            st.columns(2, gap="large"), ("The paper's way", "The other way"), found, strict=True
        ):
            with column:
                st.markdown(f"**{title}: {len(cases):,}**")
                self._show_cases(cases, title, 3)

    def _show_cases(self, cases: pd.DataFrame, key: str, size: int) -> None:
        with st.container(key=f"{key} cases"):
            for case in cases.iloc[list(controls.one_page_of(range(len(cases)), key, size))].itertuples():
                self._show_case(case, key)

    def _show_case(self, case: Any, key: str) -> None:
        example = self.exam.examples[case.example]
        answers = {
            side: said(
                self.predicted[side][case.example],
                case,
                *(getattr(case, f"{part}_{side}") for part in ("predicted", "confidence", "outcome")),
            )
            for side in self.sides
        }
        row = {
            "text": example.text,
            "aspect": case.category or example.text[case.start : case.end],
            "gold": case.gold,
            **{contender.name: answers[side] for side, contender in self.sides.items()},
            "data": self.exam.title,
        }
        pin = repr((row, case.start))
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.html(self.exam.marked_case(case, f"A: {answers['a']} · B: {answers['b']}"))
            label = "Unpin" if pin in pins.pinned() else "Pin"
            st.button(label, key=f"pin {key} {case.Index}", on_click=pins.toggle, args=(pin, row))
            st.button(
                "Open",
                key=f"open {key} {case.Index}",
                on_click=controls.share,
                args=(example.text, Span(case.start, case.end)),
                help="Show it side by side, below.",
            )
