"""The polarity of a given aspect: a term in the text, or a category."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from absalab.data.example import POLARITIES, Aspect, Category, Example
from absalab.errors import AbsaError
from absalab.tasks.abilities import Abilities
from absalab.tasks.base import UNLABELLED, Answer, Target, Task

Judged = TypeVar("Judged", Aspect, Category)


class TermPolarity(Task):
    name = "terms"
    unit = "term"
    labels = POLARITIES
    requirement = "aspect terms with a polarity"

    @classmethod
    def abilities(cls, labels: Sequence[str]) -> Abilities:
        return Abilities(judges_terms=True)

    def targets(self, example: Example) -> list[Target]:
        return [term_target(example, aspect) for aspect in example.aspects]

    def gold(self, example: Example) -> list[int]:
        return _gold(example.aspects)

    def annotate(self, example: Example, answer: Answer) -> Example:
        return replace(example, aspects=_judge(example.aspects, answer))

    def batch_share(self, example: Example) -> int:
        return len(example.aspects)


class CategoryPolarity(Task):
    name = "categories"
    unit = "category"
    labels = POLARITIES
    requirement = "aspect categories with a polarity"

    @classmethod
    def abilities(cls, labels: Sequence[str]) -> Abilities:
        return Abilities(judges_categories=True)

    def targets(self, example: Example) -> list[Target]:
        return [Target(0, len(example.words), category.name) for category in example.categories]

    def gold(self, example: Example) -> list[int]:
        return _gold(example.categories)

    def annotate(self, example: Example, answer: Answer) -> Example:
        return replace(example, categories=_judge(example.categories, answer))

    def batch_share(self, example: Example) -> int:
        return len(example.categories)


def term_target(example: Example, aspect: Aspect) -> Target:
    where = f"The span {aspect.start}:{aspect.end}"
    if not 0 <= aspect.start < aspect.end <= len(example.text):
        raise AbsaError(f"{where} is not inside the text, which has {len(example.text)} characters.")
    if not (words := example.words_in(aspect.span)):
        raise AbsaError(f"{where} holds no word.")
    return Target(words.start, words.stop)


def _gold(judged: Sequence[Judged]) -> list[int]:
    return [
        POLARITIES.index(aspect.polarity) if aspect.polarity in POLARITIES else UNLABELLED
        for aspect in judged
    ]


def _judge(given: Sequence[Judged], answer: Answer) -> tuple[Judged, ...]:
    return tuple(
        replace(aspect, polarity=POLARITIES[label], probabilities=dict(zip(POLARITIES, row, strict=True)))
        for aspect, label, row in zip(given, answer.labels, answer.probabilities.tolist(), strict=True)
    )
