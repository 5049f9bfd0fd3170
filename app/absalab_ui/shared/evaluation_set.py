"""The labelled texts, and the question, on which the Errors and Compare pages score predictions."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from absalab.analysis import outcomes
from absalab.analysis.questions import Question, proviso
from absalab.data.corpora import SAMPLE, Corpus
from absalab.data.example import Example
from absalab.data.words import Span
from absalab.inference.annotator import Annotator
from absalab.inference.scoring import Scored, common_questions
from absalab.plots import palette
from absalab.plots.frame import answers_source
from absalab.plots.markup import Mark, marked
from absalab.tasks.base import Target
from absalab_ui.shared import controls, kept, predictions
from absalab_ui.shared.markup import literal

_ALL = "all"


@dataclass(frozen=True)
class EvaluationSet:
    corpus: Corpus
    split: str
    question: Question
    examples: list[Example]

    @property
    def title(self) -> str:
        return f"{self.corpus.name}, {self.split}"

    def source(self, *annotators: Annotator) -> str:
        return f"Question: {self.question}. {answers_source(annotators, self.title)}"

    def focus(self, case: Any) -> Target:
        """What a model is asked about, to explain this case."""
        words = self.examples[case.example].words_in(Span(case.start, case.end))
        return Target(words.start, words.stop, case.category or None)

    def score(self, annotator: Annotator) -> Scored:
        """It shows what must be known beside the score."""
        scored = predictions.score(annotator, self.question, self.examples, self.corpus.named)
        for caution in scored.cautions():
            st.warning(literal(caution))
        return scored

    def marked_case(self, case: Any, aside: str) -> str:
        """The case's text, with its gold label on it."""
        note = f"{case.category} {palette.sign(case.gold)} {case.gold}".strip()
        marks = [Mark(case.start, case.end, palette.colour(case.gold), f"gold: {note}")]
        if self.question is Question.TRIPLETS:
            marks.append(Mark(case.opinion_start, case.opinion_end, palette.MUTED, "opinion"))
        return marked(self.examples[case.example].text, marks, aside=aside)


def choose_evaluation_set(columns: list[Any], *annotators: Annotator) -> EvaluationSet | None:
    """Draws its three pickers in `columns`. If there is nothing to score, it says why."""
    trained_on = [name for annotator in annotators if annotator.run for name in annotator.run.info.data]
    with columns[0]:
        corpus = controls.corpus_picker(prefer=trained_on)
    with columns[1]:
        split = kept.selectbox("Split", [*reversed(corpus.splits), *[_ALL] * corpus.single_file], "scored")
    if not controls.is_fetched(corpus):
        return None
    examples = corpus.for_scoring(None if split == _ALL else split)
    common = common_questions(annotators)
    if not common:
        st.info("These two do different tasks, so they cannot be scored on the same question.")
        return None
    suitable = [question.value for question in common if question.suits(examples)]
    if not suitable:
        part = corpus.name if split == _ALL else f"The {split} part of {corpus.name}"
        st.info(literal(f"{part} has no {common[0].task.requirement}."))
        st.page_link(controls.page("analyse"), label="Label some texts", query_params={"input": "A file"})
        return None
    with columns[2]:
        question = Question(kept.selectbox("Question", suitable, "question"))
    notes = [proviso(annotator.name, annotator.abilities, question) for annotator in annotators]
    if corpus.plain_name == SAMPLE:
        notes.append("The sample is model-written and model-labelled. It is not a benchmark.")
    if any(notes):
        st.caption(literal(" ".join(dict.fromkeys(notes))))
    return EvaluationSet(corpus, split, question, question.labelled(examples))


def answer_in_words(predicted: Example, case: Any, label: str, confidence: float, outcome: str) -> str:
    share = "" if pd.isna(confidence) else f" {confidence:.0%}"
    if outcome != outcomes.BOUNDARY:
        return f"{label}{share} ({outcome})"
    overlapping = [
        aspect for aspect in predicted.aspects if aspect.start < case.end and case.start < aspect.end
    ]
    spans = [aspect.span for aspect in overlapping]
    if hasattr(case, "opinion_start"):
        spans += [words for aspect in overlapping for words in aspect.opinion_words]
    return f"{label}{share} on “{'”, “'.join(map(predicted.term, spans))}” ({outcome})"
