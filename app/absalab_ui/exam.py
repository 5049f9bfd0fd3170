"""The labelled texts, and the question, on which the Errors and Compare pages judge predictions."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from absalab.analysis import outcomes
from absalab.analysis.outcomes import Question
from absalab.data.corpora import SAMPLE, Corpus
from absalab.data.example import Example
from absalab_ui import controls, palette
from absalab_ui.markup import Mark, literal, marked
from absalab_ui.predictions import Contender
from absalab_ui.state import IN_URL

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


def choose_exam(columns: list[Any], *contenders: Contender) -> Exam:
    """Draws its three pickers in `columns`. Stops the page, with the reason, if there is nothing to judge."""
    own_data = [name for one in contenders if one.run for name in one.run.info.data]
    with columns[0]:
        corpus = controls.corpus_picker(prefer=own_data)
    splits = [*reversed(corpus.splits), *[_ALL] * corpus.single_file]
    split = columns[1].selectbox("Split", splits, key="scored", **IN_URL)
    if not controls.is_fetched(corpus):
        st.stop()
    examples = corpus.for_scoring(None if split == _ALL else split)
    common = [q for q in contenders[0].questions if all(q in one.questions for one in contenders)]
    if not common:
        st.info("These do different tasks, so there is no question that both can be asked.")
        st.stop()
    askable = [q for q in common if any(e.words and q.task.teaches(e) for e in examples)]
    if not askable:
        st.info(literal(f"The {split} part of {corpus.name} has no {common[0].task.requirement}."))
        st.page_link(controls.page("analyse"), label="Label some texts", query_params={"input": "A file"})
        st.stop()
    question = Question(
        columns[2].selectbox("Question", [q.value for q in askable], key="question", **IN_URL)
    )
    if corpus.plain_name == SAMPLE:
        st.caption("The sample is model-written and model-labelled. Its scores are not a benchmark's.")
    return Exam(corpus, split, question, question.labelled(examples))


def said(predicted: Example, case: Any, label: str, confidence: float, outcome: str) -> str:
    """One side's answer to a case, in words."""
    sure = "" if pd.isna(confidence) else f" {confidence:.0%}"
    terms = [predicted.term(a) for a in predicted.aspects if a.start < case.end and case.start < a.end]
    on = f" on “{'”, “'.join(terms)}”" if outcome == outcomes.BOUNDARY else ""
    return f"{label}{sure}{on} ({outcome})"
