"""Two annotators on the same cases."""

from typing import Any

import pandas as pd
import streamlit as st

from absalab.analysis import gallery, outcomes
from absalab.data.words import Span
from absalab.inference.annotator import Annotator
from absalab.inference.scoring import Paired
from absalab_ui.compare import pins
from absalab_ui.compare.columns import show_columns
from absalab_ui.shared import charts, controls, in_view, kept, state
from absalab_ui.shared.evaluation_set import EvaluationSet, answer_in_words
from absalab_ui.shared.markup import literal

_LISTS = {"fixed": "B fixed", "broke": "B broke", "both wrong": "Both wrong"}
_WAYS = ("As in the paper", "The other way round")


class Comparison:
    def __init__(self, data: EvaluationSet, first: Annotator, second: Annotator) -> None:
        self.data = data
        self.sides = {"a": data.score(first), "b": data.score(second)}
        self.paired = Paired(*self.sides.values())
        self.runs = [annotator.run for annotator in (first, second) if annotator.run]
        self.source = data.source(first, second)

    def show_scores(self) -> None:
        *columns, difference = st.columns(3)
        for column, (side, scored) in zip(columns, self.sides.items(), strict=True):
            score = outcomes.score(scored.cases)
            column.metric(f"{side.upper()}'s {self.data.question.metric}", f"{100 * score.value:.1f}")
        gain, verdict = self.paired.gain, self.paired.verdict("A", "B")
        difference.metric("B minus A", f"{100 * gain.value:+.1f}")
        with st.container(key="verdict"):
            st.markdown(
                f"**{verdict}** on these {len(self.data.examples):,} texts: the 95% interval of the "
                f"difference is {100 * gain.low:+.1f} to {100 * gain.high:+.1f} (paired bootstrap). "
                "It does not include the variation between training seeds."
            )
        st.caption(literal(self.source))

    def show_lists(self) -> None:
        cases = self.paired.cases
        counts = cases.change.value_counts()
        with st.container(horizontal=True, vertical_alignment="center"):
            name = kept.segmented_control("Cases", _LISTS.values(), "list", label_visibility="collapsed")
            st.caption(" · ".join(f"{title}: {counts.get(change, 0):,}" for change, title in _LISTS.items()))
            texts = [self.data.examples[index].text for index in cases.example]
            charts.download(cases.assign(text=texts), "paired", credit=self.source)
        self._show_cases(cases[cases.change.map(_LISTS) == name], "list", name)

    def show_gallery(self) -> None:
        kinds = {kind.title: kind for kind in gallery.KINDS}
        kind = kinds[kept.selectbox("Kind of case", kinds, "kind")]
        baseline, method = (scored.annotator.name for scored in self.sides.values())
        roles = f"“{_WAYS[0]}” treats {baseline} as the baseline, and {method} as the paper's method."
        st.caption(literal(f"The papers show such cases for {kind.paper}. {roles}"))
        found = dict(zip(_WAYS, gallery.find(kind, self.paired.cases, self.data.examples), strict=True))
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
        example = self.data.examples[case.example]
        answers = {
            side: answer_in_words(
                scored.predicted[case.example],
                case,
                *(getattr(case, f"{part}_{side}") for part in ("predicted", "confidence", "outcome")),
            )
            for side, scored in self.sides.items()
        }
        row = {
            "text": example.text,
            "aspect": case.category or example.text[case.start : case.end],
            "gold": case.gold,
            **{scored.annotator.name: answers[side] for side, scored in self.sides.items()},
            "data": self.data.title,
        }
        name = f"{key} {case.Index}"
        is_open = state.recall("opened", on=self.source) == name
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.html(self.data.marked_case(case, f"A: {answers['a']} · B: {answers['b']}"))
            pins.pin_button(row, case.start, f"pin {name}")
            if is_open:
                st.button("Close", key=f"once open {name}", on_click=state.forget, args=["opened"])
            elif self.runs:
                st.button("Open", key=f"once open {name}", on_click=self._open, args=[case, name])
        if is_open:
            with st.container(border=True, key="opened"):
                show_columns(self.runs, example, self.data.focus(case), "case")

    def _open(self, case: Any, name: str) -> None:
        state.remember("opened", name)
        if self.data.question.is_about_terms:
            controls.share(self.data.examples[case.example].text, Span(case.start, case.end))
        in_view.reveal("opened")
