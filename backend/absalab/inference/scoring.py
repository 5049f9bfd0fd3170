"""Putting a question to an annotator on labelled texts, and setting its answers against the labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from absalab.analysis import outcomes
from absalab.analysis.bootstrap import Estimate
from absalab.analysis.questions import Question, proviso, questions_for
from absalab.data.example import Example
from absalab.errors import AbsaError
from absalab.inference.annotator import Annotator
from absalab.inference.other_tools import Function
from absalab.inference.pipeline import Pipeline
from absalab.runs.cautions import leak_cautions


@dataclass(frozen=True)
class Scored:
    annotator: Annotator
    question: Question
    examples: list[Example]  # those with labels for the question
    predicted: list[Example]

    @cached_property
    def cases(self) -> pd.DataFrame:
        """As `outcomes.cases` defines them."""
        return outcomes.cases(self.question, self.examples, self.predicted)

    @property
    def proviso(self) -> str:
        annotator = self.annotator
        if isinstance(annotator, Pipeline) and annotator.extractor:
            return proviso(annotator.name, annotator.abilities, self.question, annotator.extractor.name)
        return proviso(annotator.name, annotator.abilities, self.question)

    def cautions(self) -> list[str]:
        run = self.annotator.run
        return self.annotator.cautions(self.examples) + (leak_cautions(run, self.examples) if run else [])


@dataclass(frozen=True)
class Paired:
    """Two annotators on the same cases."""

    first: Scored
    second: Scored

    @cached_property
    def cases(self) -> pd.DataFrame:
        """As `outcomes.paired` defines them."""
        return outcomes.paired(self.first.cases, self.second.cases)

    @cached_property
    def gain(self) -> Estimate:
        """The second's score less the first's."""
        return outcomes.gain(self.first.cases, self.second.cases, len(self.first.examples))

    def verdict(self, first: str, second: str) -> str:
        """In words, with these names for the two."""
        if self.gain.low > 0:
            return f"{second} is better"
        return f"{first} is better" if self.gain.high < 0 else "Not distinguishable"


def common_questions(annotators: Sequence[Annotator]) -> list[Question]:
    """What all of them can be asked, the first one's own task first."""
    first, *others = [questions_for(annotator.abilities) for annotator in annotators]
    return [question for question in first if all(question in other for other in others)]


def score(annotator: Annotator, question: Question, examples: Sequence[Example]) -> Scored:
    labelled = question.labelled(examples)
    asked = labelled
    if annotator.abilities.can_be_told_terms:  # the others go by the text alone
        asked = [_as_asked(question, example, annotator.abilities.categories) for example in labelled]
    return Scored(annotator, question, labelled, annotator.annotate(asked, question is Question.TERMS))


def score_all(
    annotators: Sequence[Annotator], examples: Sequence[Example], data: str, question: str | None = None
) -> list[Scored]:
    """On the question of that short name, or else on the first that suits both them and the data."""
    annotators = [
        annotator.predictions(examples) if isinstance(annotator, Function) else annotator
        for annotator in annotators
    ]
    for annotator in annotators:
        if annotator.run:
            annotator.run.require_weights()
    chosen = _choose_question(annotators, examples, data, question)
    return [score(annotator, chosen, examples) for annotator in annotators]


def _choose_question(
    annotators: Sequence[Annotator], examples: Sequence[Example], data: str, name: str | None
) -> Question:
    names = " and ".join(annotator.name for annotator in annotators)
    questions = common_questions(annotators)
    if not questions:
        raise AbsaError(f"{names} do different tasks, so there is no question that both can be asked.")
    if name is not None:
        if Question.named(name) not in questions:
            choices = ", ".join(question.short_name for question in questions)
            raise AbsaError(f"{names} cannot be asked the question {name!r}. Choose from: {choices}.")
        questions = [Question.named(name)]
    suitable = [question for question in questions if question.suits(examples)]
    if not suitable:
        raise AbsaError(f"{data} has no {questions[0].task.requirement}, so {names} cannot be scored on it.")
    return suitable[0]


def _as_asked(question: Question, example: Example, known_categories: Sequence[str]) -> Example:
    """With the targets that the question gives away, and no others."""
    if question is Question.TERMS:
        return replace(example, categories=())
    if question is Question.CATEGORIES:
        known = [category for category in example.categories if category.name in known_categories]
        return replace(example, aspects=(), categories=tuple(known))
    return replace(example, aspects=(), categories=(), exhaustive=False)
