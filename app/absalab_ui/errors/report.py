"""One contender's errors. Every mark opens its cases."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from absalab.analysis import outcomes, slices
from absalab.analysis.outcomes import Question
from absalab.data.example import Example
from absalab.runs.run import Run
from absalab_ui import charts, controls
from absalab_ui.editor import show_editor
from absalab_ui.errors import figures
from absalab_ui.exam import Exam, said
from absalab_ui.gradients.recording import corpora, training_sets
from absalab_ui.markup import literal
from absalab_ui.predictions import Contender, source
from absalab_ui.state import IN_URL, recall, remember

_NOVELTY = "terms unseen in training"
_COLUMN = "column: "
_MOST_COLUMNS = 50


@dataclass(frozen=True)
class Report:
    exam: Exam
    contender: Contender
    predicted: list[Example]
    cases: pd.DataFrame

    def show(self) -> None:
        score, metric = outcomes.score(self.cases), self.exam.question.metric
        st.subheader(
            f"{metric[0].upper()}{metric[1:]} {100 * score.value:.1f} "
            f"(95% interval {100 * score.low:.1f} to {100 * score.high:.1f}), "
            f"on {len(self.exam.examples):,} texts"
        )
        left, right = st.columns(2, gap="large")
        with left:
            table = outcomes.breakdown(self.cases)
            table = table[(table["count"] > 0) | self.exam.question.finds]
            self._chart(figures.breakdown(table, metric), table.reset_index(), "outcome")
        with right:
            self._show_confusion()
        listing = st.container(key="cases")
        left, right = st.columns(2, gap="large")
        with left:
            parts = self._show_slices(score.value)
        with right:
            self._show_calibration()
        with listing:
            self._show_cases(parts)

    def _chart(
        self, figure: Any, table: pd.DataFrame, kind: str, name: Callable[[list[Any]], str] = lambda m: m[0]
    ) -> None:
        caption = source(self.exam.title, self.contender)
        charts.show(figure, table, kind, caption, lambda mark: remember("cases", f"{kind} {name(mark)}"))

    def _show_confusion(self) -> None:
        counts = self._placed().groupby(["gold", "predicted"]).size().reset_index(name="count")
        if not counts.empty:
            figure = figures.confusion(counts.assign(right=counts.gold == counts.predicted))
            self._chart(figure, counts, "confusion", " as ".join)

    def _placed(self) -> pd.DataFrame:
        """A wrong boundary belongs in no cell of the confusion matrix."""
        return self.cases[self.cases.outcome != outcomes.BOUNDARY]

    def _show_slices(self, overall: float) -> pd.Series:
        st.subheader("Slices")
        examples, run = self.exam.examples, self.contender.run
        columns = list(dict.fromkeys(name for example in examples for name in example.extra))[:_MOST_COLUMNS]
        of_terms = self.exam.question.finds or self.exam.question is Question.TERMS
        options = [
            *slices.BY_TEXT,
            *[_NOVELTY] * bool(run and of_terms),
            *(_COLUMN + name for name in columns),
        ]
        slicing = st.selectbox("Slice by", options, key="slice", label_visibility="collapsed", **IN_URL)
        if slicing == _NOVELTY and run:
            if not controls.is_fetched(*corpora(run), key="fetch training") or not training_sets(run):
                st.caption("This needs the run's training data, which is not on this machine.")
                return pd.Series("", self.cases.index)
            parts = slices.by_novelty(self.cases, examples, _trained_terms(run))
        elif slicing in slices.BY_TEXT:
            parts = slices.by_text(self.cases, examples, slicing)
        else:
            parts = slices.by_column(self.cases, examples, slicing.removeprefix(_COLUMN))
        table = slices.scores(self.cases, parts)
        self._chart(figures.slices(table, overall, self.exam.question.metric), table, "part")
        return parts

    def _show_calibration(self) -> None:
        st.subheader("Calibration")
        if (bins := outcomes.calibration(self.cases)).empty:
            st.caption("These predictions have no probabilities of polarity.")
            return
        st.write(
            "Of the polarity, where the span is right. Under the diagonal, the model is too sure. "
            f"The mean gap (ECE) is {100 * outcomes.calibration_error(bins):.1f} points."
        )
        self._chart(figures.calibration(bins), bins.reset_index(), "confidence")

    def _show_cases(self, parts: pd.Series) -> None:
        kind, _, name = recall("cases").partition(" ")
        cases, placed = self.cases, self._placed()
        wrong = cases.outcome != outcomes.CORRECT
        if kind == "outcome":
            title, chosen = name.capitalize(), cases[cases.outcome == name]
        elif kind == "confusion":
            title, chosen = f"Gold {name}", placed[placed.gold + " as " + placed.predicted == name]
        elif kind == "part":
            title, chosen = f"Errors in “{name}”", cases[wrong & (parts == name)]
        elif kind == "confidence" and name.isdecimal():
            title = f"Confidence of {int(name)}0% and up to 10 more"
            chosen = placed[outcomes.confidence_bin(placed) == int(name)]
        else:
            title, chosen = "All errors", cases[wrong]
        chosen = chosen.sort_values("confidence", ascending=False, kind="stable")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{literal(title)}**: {len(chosen):,}, the surest first")
            if kind:
                st.button("Show all errors", on_click=remember, args=("cases", ""), type="tertiary")
            charts.download(chosen.assign(text=[self.exam.examples[i].text for i in chosen.example]), "cases")
        for case in chosen.iloc[list(controls.one_page_of(range(len(chosen)), "cases", 5))].itertuples():
            self._show_case(case)

    def _show_case(self, case: Any) -> None:
        example = self.exam.examples[case.example]
        answer = said(self.predicted[case.example], case, case.predicted, case.confidence, case.outcome)
        text, actions = st.columns([4, 1], vertical_alignment="center")
        text.html(self.exam.marked_case(case, f"Predicted {answer}"))
        with actions.container(horizontal=True, wrap=False):
            about = {"text": example.text, "aspect": f"{case.start}:{case.end}"}
            about |= {"attention_run": self.contender.name} if self.contender.run else {}
            if st.button("Why?", key=f"why {case.Index}", help="Open this sentence on the Attention page."):
                controls.open_page("attention", **about)
            if st.button("Correct", key=f"correct {case.Index}", help="Change the gold labels."):
                st.dialog("Correct the labels", width="large")(show_editor)(self.exam.corpus, example)


def _trained_terms(run: Run) -> set[str]:
    examples = [example for corpus in training_sets(run) for example in corpus.examples("train")]
    return {example.term(aspect).lower() for example in examples for aspect in example.aspects}
