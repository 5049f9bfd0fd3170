"""The labelled texts, and the question, on which the Errors and Compare pages judge predictions."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from absalab.analysis import outcomes
from absalab.analysis.outcomes import Question
from absalab.data.corpora import SAMPLE, Corpus
from absalab.data.example import Example
from absalab.data.words import Span
from absalab.plots import palette
from absalab.plots.markup import Mark, marked
from absalab.tasks.base import Target
from absalab_ui.shared import controls, kept
from absalab_ui.shared.markup import literal
from absalab_ui.shared.predictions import Contender

_ALL = "all"


@dataclass(frozen=True)
class Exam:
    corpus: Corpus
    split: str
    question: Question
    examples: list[Example]

    @property
    def title(self) -> str:
        return f"{self.corpus.name}, {self.split}"

    def focus(self, case: Any) -> Target:
        """What a model is asked about, to explain this case."""
        words = self.examples[case.example].words_in(Span(case.start, case.end))
        return Target(words.start, words.stop, case.category or None)

    def sit(self, contender: Contender) -> tuple[list[Example], pd.DataFrame]:
        """The contender's predictions and their cases."""
        predicted = contender.predict(self.question, self.examples, self.corpus.named)
        if contender.run:
            controls.show_cautions(contender.run, *self.examples[:200])
            seen = set(contender.run.table("seen").overlap_key)
            if leaked := sum(example.overlap_key in seen for example in self.examples):
                st.warning(literal(f"{contender.name} was trained on {leaked:,} of these texts."))
        return predicted, outcomes.cases(self.question, self.examples, predicted)

    def marked_case(self, case: Any, aside: str) -> str:
        """The case's text, with its gold label on it."""
        note = f"{case.category} {palette.sign(case.gold)} {case.gold}".strip()
        mark = Mark(case.start, case.end, palette.colour(case.gold), f"gold: {note}")
        return marked(self.examples[case.example].text, [mark], aside=aside)


def choose_exam(columns: list[Any], *contenders: Contender) -> Exam | None:
    """Draws its three pickers in `columns`. If there is nothing to judge, it says why."""
    own_data = [name for one in contenders if one.run for name in one.run.info.data]
    with columns[0]:
        corpus = controls.corpus_picker(prefer=own_data)
    with columns[1]:
        split = kept.selectbox("Split", [*reversed(corpus.splits), *[_ALL] * corpus.single_file], "scored")
    if not controls.is_fetched(corpus):
        return None
    examples = corpus.for_scoring(None if split == _ALL else split)
    common = [q for q in contenders[0].questions if all(q in one.questions for one in contenders)]
    if not common:
        st.info("These do different tasks, so there is no question that both can be asked.")
        return None
    askable = [q for q in common if any(e.words and q.task.teaches(e) for e in examples)]
    if not askable:
        part = corpus.name if split == _ALL else f"The {split} part of {corpus.name}"
        st.info(literal(f"{part} has no {common[0].task.requirement}."))
        st.page_link(controls.page("analyse"), label="Label some texts", query_params={"input": "A file"})
        return None
    with columns[2]:
        question = Question(kept.selectbox("Question", [q.value for q in askable], "question"))
    notes = [one.proviso(question) for one in contenders]
    if corpus.plain_name == SAMPLE:
        notes.append("The sample is model-written and model-labelled. Its scores are not a benchmark's.")
    if any(notes):
        st.caption(literal(" ".join(dict.fromkeys(notes))))
    return Exam(corpus, split, question, question.labelled(examples))


def said(predicted: Example, case: Any, label: str, confidence: float, outcome: str) -> str:
    """One side's answer to a case, in words."""
    sure = "" if pd.isna(confidence) else f" {confidence:.0%}"
    terms = [predicted.term(a) for a in predicted.aspects if a.start < case.end and case.start < a.end]
    on = f" on “{'”, “'.join(terms)}”" if outcome == outcomes.BOUNDARY else ""
    return f"{label}{sure}{on} ({outcome})"
