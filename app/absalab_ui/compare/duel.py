"""Two contenders on the same cases."""

from typing import Any

import pandas as pd
import streamlit as st

from absalab.analysis import gallery, outcomes
from absalab.data.words import Span
from absalab_ui.compare import pins
from absalab_ui.compare.columns import show_columns
from absalab_ui.shared import charts, controls, in_view, kept, state
from absalab_ui.shared.exam import Exam, said
from absalab_ui.shared.markup import literal
from absalab_ui.shared.predictions import Contender, source

_LISTS = {"fixed": "B fixed", "broke": "B broke", "both wrong": "Both wrong"}
_WAYS = ("As in the paper", "The other way round")


class Duel:
    def __init__(self, exam: Exam, first: Contender, second: Contender) -> None:
        self.exam, self.sides = exam, {"a": first, "b": second}
        (predicted_a, self.cases_a), (predicted_b, self.cases_b) = exam.sit(first), exam.sit(second)
        self.predicted = {"a": predicted_a, "b": predicted_b}
        self.paired = outcomes.paired(self.cases_a, self.cases_b)
        self.runs = [side.run for side in (first, second) if side.run]
        self.source = f"{exam.question}. {source(exam.title, first, second)}"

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
                "It leaves out the noise between training seeds."
            )
        st.caption(literal(self.source))

    def show_lists(self) -> None:
        counts = self.paired.change.value_counts()
        with st.container(horizontal=True, vertical_alignment="center"):
            name = kept.segmented_control("Cases", _LISTS.values(), "list", label_visibility="collapsed")
            st.caption(" · ".join(f"{title}: {counts.get(change, 0):,}" for change, title in _LISTS.items()))
            texts = [self.exam.examples[index].text for index in self.paired.example]
            charts.download(self.paired.assign(text=texts), "paired", credit=self.source)
        self._show_cases(self.paired[self.paired.change.map(_LISTS) == name], "list", name)

    def show_gallery(self) -> None:
        kinds = {kind.title: kind for kind in gallery.KINDS}
        kind = kinds[kept.selectbox("Kind of case", kinds, "kind")]
        st.caption(
            literal(
                f"Such cases are shown for {kind.paper}. “{_WAYS[0]}” casts {self.sides['a'].name} as the "
                f"baseline, and {self.sides['b'].name} as the method."
            )
        )
        found = dict(zip(_WAYS, gallery.find(kind, self.paired, self.exam.examples), strict=True))
        with st.container(horizontal=True, vertical_alignment="center"):
            way = kept.segmented_control("Direction", _WAYS, "way", label_visibility="collapsed")
            st.caption(" · ".join(f"{title}: {len(cases):,}" for title, cases in found.items()))
        self._show_cases(found[way], "gallery", f"{kind.title} {way}")

    def _show_cases(self, cases: pd.DataFrame, key: str, title: str) -> None:
        with st.container(key=f"{key} cases"):
            rows = controls.one_page_of(range(len(cases)), key, 4, on=(title, self.source))
            for case in cases.iloc[list(rows)].itertuples():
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
        name = f"{key} {case.Index}"
        is_open = state.recall("opened", on=self.source) == name
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.html(self.exam.marked_case(case, f"A: {answers['a']} · B: {answers['b']}"))
            pins.pin_button(row, case.start, f"pin {name}")
            if is_open:
                st.button("Close", key=f"once open {name}", on_click=state.forget, args=["opened"])
            elif self.runs:
                st.button("Open", key=f"once open {name}", on_click=self._open, args=[case, name])
        if is_open:
            with st.container(border=True, key="opened"):
                show_columns(self.runs, example, self.exam.focus(case), "case")

    def _open(self, case: Any, name: str) -> None:
        state.remember("opened", name)
        if self.exam.question.is_about_terms:
            controls.share(self.exam.examples[case.example].text, Span(case.start, case.end))
        in_view.reveal("opened")
