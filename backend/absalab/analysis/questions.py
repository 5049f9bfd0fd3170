"""What predictions can be scored on. A question means the same on every page and in every command."""

from collections.abc import Sequence
from enum import StrEnum

from absalab.data.example import Example
from absalab.errors import unknown
from absalab.runs.store import DEFAULT_RUN
from absalab.tasks.abilities import Abilities
from absalab.tasks.base import Task
from absalab.tasks.opinions import OpinionTagging
from absalab.tasks.polarity import CategoryPolarity, TermPolarity
from absalab.tasks.sentence import SentenceSentiment
from absalab.tasks.tagging import Tagging


class Question(StrEnum):
    """What the predictions are asked to get right."""

    FIND = "Find terms and their polarity"
    SPANS = "Find terms"
    TRIPLETS = "Find terms, opinion words and their polarity"
    TERMS = "Polarity of given terms"
    CATEGORIES = "Polarity of given categories"
    SENTENCES_WITH_NEUTRAL = "Polarity of whole texts, neutral ones too"
    SENTENCES = "Polarity of whole texts"

    @classmethod
    def named(cls, name: str) -> "Question":
        by_name = {question.short_name: question for question in cls}
        if name.lower() not in by_name:
            raise unknown("question", name, by_name)
        return by_name[name.lower()]

    @property
    def short_name(self) -> str:
        """For the command line and Python."""
        return self.name.lower().replace("_", "-")

    @property
    def finds(self) -> bool:
        return self in (Question.FIND, Question.SPANS, Question.TRIPLETS)

    @property
    def is_about_terms(self) -> bool:
        return self.finds or self is Question.TERMS

    @property
    def is_about_texts(self) -> bool:
        return self in (Question.SENTENCES, Question.SENTENCES_WITH_NEUTRAL)

    @property
    def metric(self) -> str:
        return "F1" if self.finds else "accuracy"

    @property
    def task(self) -> Task:
        return {
            Question.FIND: Tagging(),
            Question.SPANS: Tagging(with_polarity=False),
            Question.TRIPLETS: OpinionTagging(),
            Question.TERMS: TermPolarity(),
            Question.CATEGORIES: CategoryPolarity(),
            Question.SENTENCES_WITH_NEUTRAL: SentenceSentiment(with_neutral=True),
            Question.SENTENCES: SentenceSentiment(),
        }[self]

    def labelled(self, examples: Sequence[Example]) -> list[Example]:
        task = self.task
        return [example for example in examples if example.words and task.teaches(example)]

    def suits(self, examples: Sequence[Example]) -> bool:
        """Whether any of the examples has the labels to score it on."""
        if self is Question.SENTENCES_WITH_NEUTRAL:
            return any(example.sentiment == "neutral" for example in examples if example.words)
        task = self.task
        return any(example.words and task.teaches(example) for example in examples)


def questions_for(abilities: Abilities) -> list[Question]:
    """What an annotator can be asked, its own task first."""
    questions = []
    if abilities.needs_terms:
        questions += [Question.TERMS, Question.FIND]
    elif abilities.judges_terms:
        questions += [Question.FIND, Question.SPANS, Question.TERMS]
    elif abilities.finds_terms:
        questions.append(Question.SPANS)
    if abilities.finds_opinions:
        questions.append(Question.TRIPLETS)
    if abilities.judges_categories:
        questions.append(Question.CATEGORIES)
    if abilities.may_call_texts_neutral:
        questions.append(Question.SENTENCES_WITH_NEUTRAL)
    if abilities.judges_texts:
        questions.append(Question.SENTENCES)
    if abilities.answers_for_a_term and not abilities.judges_terms:
        questions.append(Question.TERMS)
    return questions


def proviso(name: str, abilities: Abilities, question: Question, extractor: str = DEFAULT_RUN) -> str:
    """What a reader of a score must know, if the question is not the annotator's own task."""
    if question is Question.FIND and abilities.needs_terms:
        return f"{name} only judges terms, so {extractor} finds them for it."
    if question is Question.SENTENCES and abilities.may_call_texts_neutral:
        return f"Where {name} would answer neutral, the likelier of negative and positive counts."
    if question is not Question.TERMS or abilities.needs_terms:
        return ""
    if not abilities.can_be_told_terms:
        return f"{name} cannot be told the terms, so one that it does not have counts as missed."
    if abilities.judges_terms:
        return f"{name} is a tagger. It is told that the words are a term, and gives only their polarity."
    return f"{name} judges whole texts, so every term gets the polarity of its text."
