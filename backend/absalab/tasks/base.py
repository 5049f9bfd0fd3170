"""A task says what is to be labelled in an example, and what a model's answers for it mean."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar, NamedTuple

import numpy as np

from absalab.data.example import Example
from absalab.tasks.abilities import Abilities

UNLABELLED = -1


class Target(NamedTuple):
    """What a row of a model's matrix is about: a word, a term, a node, or with a category the whole text."""

    first: int
    stop: int
    category: str | None = None

    @property
    def words(self) -> range:
        return range(self.first, self.stop)


class Answer(NamedTuple):
    """A model's output for one example and one task."""

    probabilities: np.ndarray  # [targets, labels]
    best: np.ndarray | None = None  # [targets], where the model decodes jointly

    @property
    def labels(self) -> np.ndarray:
        return self.probabilities.argmax(1) if self.best is None else self.best


Answers = dict[str, Answer]  # one example's, by task


class Task(ABC):
    name: ClassVar[str]
    unit: ClassVar[str]  # what users call one target
    headline: ClassVar[str | None] = "accuracy"  # the metric that selects on dev; None for a side task
    multi_label: ClassVar[bool] = False
    labels: tuple[str, ...]
    requirement: str  # the labels that data must have, in words for an error message

    @classmethod
    def abilities(cls, labels: Sequence[str]) -> Abilities:
        """What a model can do that has this task, with these labels."""
        return Abilities()

    @abstractmethod
    def targets(self, example: Example) -> list[Target]:
        """Never depends on the labels."""

    @abstractmethod
    def gold(self, example: Example) -> list[int]:
        """For each target an index into `labels`, or UNLABELLED."""

    @abstractmethod
    def annotate(self, example: Example, answer: Answer) -> Example:
        """The example with this task's annotations replaced by the model's."""

    def soft(self, example: Example) -> np.ndarray | None:
        """`[targets, labels]` soft or multi-hot labels, if the example has any."""
        return None

    def teaches(self, example: Example) -> bool:
        return any(label != UNLABELLED for label in self.gold(example)) or self.soft(example) is not None

    def batch_share(self, example: Example) -> int:
        """How many places of a batch the example takes."""
        return 1

    def score(self, examples: Sequence[Example], answers: Sequence[Answer]) -> dict[str, float]:
        gold = np.concatenate([self.gold(example) for example in examples]).astype(int)
        predicted = np.concatenate([answer.labels for answer in answers])
        return class_scores(gold[gold != UNLABELLED], predicted[gold != UNLABELLED])

    def tally(self, example: Example, answer: Answer) -> dict[str, np.ndarray]:
        """The example's part in each score, `[classes, 2]`: a score is the mean of their ratios of sums."""
        gold = np.array(self.gold(example), dtype=int)
        return class_tallies(gold[gold != UNLABELLED], answer.labels[gold != UNLABELLED], len(self.labels))

    def labelled_units(self, gold: Sequence[int]) -> list[range]:
        """The groups of targets that planted noise changes together."""
        return [range(index, index + 1) for index, label in enumerate(gold) if label != UNLABELLED]

    def mislabel(self, unit: Sequence[int], turn: int, random: np.random.Generator) -> list[int]:
        """Wrong labels for the `turn`-th unit that noise falls on."""
        return [(label + int(random.integers(1, len(self.labels)))) % len(self.labels) for label in unit]


def annotated(tasks: Sequence[Task], example: Example, answers: Answers) -> Example:
    """The example with a model's annotations in place of any that it had."""
    for task in tasks if example.words else ():
        example = task.annotate(example, answers[task.name])
    likeliest = [answers[task.name].probabilities.max(1) for task in tasks if task.headline]
    return replace(example, certainty=float(np.concatenate(likeliest).min(initial=1)))


def found_scores(right: int, found: int, wanted: int) -> dict[str, float]:
    return {
        "precision": right / max(found, 1),
        "recall": right / max(wanted, 1),
        "f1": 2 * right / max(found + wanted, 1),
    }


def class_tallies(gold: np.ndarray, predicted: np.ndarray, classes: int = 0) -> dict[str, np.ndarray]:
    right = gold == predicted
    either = np.bincount(np.concatenate([gold, predicted]), minlength=classes)
    return {
        "accuracy": np.array([[right.sum(), len(gold)]]),
        "macro_f1": np.column_stack([2 * np.bincount(gold[right], minlength=len(either)), either]),
    }


def class_scores(gold: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """Macro-F1 is the mean over the classes that occur on either side."""
    return {
        name: float(np.mean([above / below for above, below in tallies if below]))
        for name, tallies in class_tallies(gold, predicted).items()
    }
