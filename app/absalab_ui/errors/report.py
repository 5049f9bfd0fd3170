"""One annotator's errors. Every mark opens its cases."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from absalab.analysis import outcomes, slices
from absalab.data.words import Span
from absalab.inference.scoring import Scored
from absalab.plots import errors as figures
from absalab.plots.frame import Chart
from absalab.runs.run import Run
from absalab.runs.store import DEFAULT_RUN
from absalab_ui.gradients.recording import corpora, training_sets
from absalab_ui.shared import charts, controls, editor, in_view, kept, state
from absalab_ui.shared.evaluation_set import EvaluationSet, answer_in_words
from absalab_ui.shared.markup import literal

_NOVELTY = "terms unseen in training"
_COLUMN = "column: "
_MOST_COLUMNS = 50


@dataclass(frozen=True)
class Report:
    data: EvaluationSet
    scored: Scored

    @property
    def cases(self) -> pd.DataFrame:
        return self.scored.cases

    def show(self) -> None:
        score, metric = outcomes.score(self.cases), self.data.question.metric
        st.subheader(
            f"{metric[0].upper()}{metric[1:]} {100 * score.value:.1f} "
            f"(95% interval {100 * score.low:.1f} to {100 * score.high:.1f}), "
            f"on {len(self.data.examples):,} texts"
        )
        figures_column, listing = in_view.beside("cases")
        with figures_column:
            self._chart(figures.breakdown_chart(self.scored, self._chosen("outcome")), "outcome")
            self._show_confusion()
            parts = self._show_slices()
            self._show_calibration()
        with listing:
            self._show_cases(parts)
        editor.show_corrections(self.data.corpus, self.data.examples)

    @property
    def _source(self) -> str:
        return self.data.source(self.scored.annotator)

    def _clicked(self) -> tuple[str, str]:
        """The kind of chart that was clicked, and the name of the mark."""
        clicked = state.recall("cases", on=(self.scored.annotator.name, self.data.title, self.data.question))
        kind, _, name = clicked.partition(" ")
        return kind, name

    def _chosen(self, kind: str) -> str:
        clicked_kind, name = self._clicked()
        return name if clicked_kind == kind else ""

    def _chart(
        self, chart: Chart, kind: str, name: Callable[[list[Any]], str] = lambda mark: mark[0]
    ) -> None:
        def choose(mark: list[Any]) -> None:
            state.remember("cases", f"{kind} {name(mark)}")

        charts.show(chart.figure, chart.table, kind, chart.caption(self._source), choose, result="cases")

    def _show_confusion(self) -> None:
        if not outcomes.in_cells(self.cases).empty:
            chart = figures.confusion_chart(self.scored, self._chosen("confusion"))
            self._chart(chart, "confusion", " as ".join)

    def _show_slices(self) -> pd.Series:
        st.subheader("Slices: the score by kind of text")
        examples, run = self.data.examples, self.scored.annotator.run
        columns = list(dict.fromkeys(name for example in examples for name in example.extra))[:_MOST_COLUMNS]
        has_aspects = not self.data.question.is_about_texts
        options = [
            *(name for name in slices.BY_TEXT if has_aspects or name != "mixed polarity"),
            *[_NOVELTY] * bool(run and not run.is_imported and self.data.question.is_about_terms),
            *(_COLUMN + name for name in columns),
        ]
        slicing = kept.selectbox("Slice by", options, "slice", label_visibility="collapsed")
        if slicing == _NOVELTY and run:
            if not controls.is_fetched(*corpora(run), key="fetch training") or not training_sets(run):
                st.caption("This needs the run's training data, which is not on this machine.")
                return pd.Series("", self.cases.index)
            parts = slices.by_novelty(self.cases, examples, _trained_terms(run))
        elif slicing in slices.BY_TEXT:
            parts = slices.by_text(self.cases, examples, slicing)
        else:
            parts = slices.by_column(self.cases, examples, slicing.removeprefix(_COLUMN))
        if self._chosen("part") not in ("", *parts.unique()):  # it was a part of another slicing
            state.forget("cases")
        self._chart(figures.slices_chart(self.scored, parts, self._chosen("part")), "part")
        return parts

    def _show_calibration(self) -> None:
        st.subheader("Calibration")
        if (bins := outcomes.calibration(self.cases)).empty:
            st.caption("These predictions have no probabilities of polarity.")
            return
        st.write(
            (
                "This covers the polarity of terms whose boundaries are right. "
                if self.data.question.finds
                else ""
            )
            + f"{figures.CALIBRATION_LEGEND} "
            f"The expected calibration error (ECE) is {100 * outcomes.calibration_error(bins):.1f} points."
        )
        figure = figures.calibration(bins, self._chosen("confidence"))
        self._chart(Chart(figure, bins.reset_index()), "confidence")

    def _show_cases(self, parts: pd.Series) -> None:
        title, chosen = self._clicked_cases(parts)
        chosen = chosen.sort_values("confidence", ascending=False, kind="stable")
        order = ", the most confident first" if chosen.confidence.notna().any() else ""
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{literal(title)}**: {len(chosen):,}{order}")
            if self._clicked()[0]:
                st.button("Show all errors", on_click=state.forget, args=["cases"], type="tertiary")
            texts = [self.data.examples[index].text for index in chosen.example]
            charts.download(chosen.assign(text=texts), "cases", credit=self._source)
        if self.scored.annotator.run is None:
            st.caption("These predictions come from a file, so there is no model to explain them.")
        rows = controls.one_page_of(range(len(chosen)), "cases", 4, on=(title, self._source))
        for case in chosen.iloc[list(rows)].itertuples():
            self._show_case(case)

    def _clicked_cases(self, parts: pd.Series) -> tuple[str, pd.DataFrame]:
        kind, name = self._clicked()
        cases, placed = self.cases, outcomes.in_cells(self.cases)
        wrong = cases.outcome != outcomes.CORRECT
        if kind == "outcome":
            return name.capitalize(), cases[cases.outcome == name]
        if kind == "confusion":
            return f"Gold {name.replace(' as ', ', predicted ')}", placed[figures.cell_names(placed) == name]
        if kind == "part":
            return f"Errors in “{name}”", cases[wrong & (parts == name)]
        if kind == "confidence" and name in list("0123456789"):
            title = f"Confidence from {int(name) / 10:.0%} to {(int(name) + 1) / 10:.0%}"
            return title, placed[outcomes.confidence_bin(placed) == int(name)]
        return "All errors", cases[wrong]

    def _show_case(self, case: Any) -> None:
        answer = answer_in_words(
            self.scored.predicted[case.example], case, case.predicted, case.confidence, case.outcome
        )
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.html(self.data.marked_case(case, f"Predicted {answer}"))
            with st.container(width=84, gap="xxsmall"):
                run = self.scored.annotator.run
                can_explain = run is not None and run.abilities.has_embeddings
                if (
                    run
                    and can_explain
                    and st.button("Why?", f"once why {case.Index}", "On the Attention page")
                ):
                    controls.open_page("attention", **self._to_explain(run, case))
                example = self.data.examples[case.example]
                editor.correct_button(self.data.corpus, example, f"correct {case.Index}")

    def _to_explain(self, run: Run, case: Any) -> dict[str, str]:
        """The Attention page's choices for this case, with the run that made the mistake."""
        text = self.data.examples[case.example].text
        if case.category:
            return {"attention_run": run.name, "text": text, "by_category": "true", "category": case.category}
        if not self.data.question.is_about_terms:
            return {"attention_run": run.name, "text": text}
        was_judged = case.outcome in (outcomes.CORRECT, outcomes.POLARITY)
        by_extractor = self.data.question.finds and run.abilities.needs_terms and not was_judged
        about = controls.about(text, Span(case.start, case.end))
        return {"attention_run": DEFAULT_RUN if by_extractor else run.name, **about}


def _trained_terms(run: Run) -> set[str]:
    examples = [example for corpus in training_sets(run) for example in corpus.examples("train")]
    return {example.term(aspect).lower() for example in examples for aspect in example.aspects}
