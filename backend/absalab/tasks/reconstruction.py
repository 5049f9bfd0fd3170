"""A side task: which words of the training terms make up a sentence's own terms."""

from collections.abc import Iterator, Sequence

import numpy as np

from absalab.data.example import Example
from absalab.tasks.base import UNLABELLED, Answer, Target, Task
from absalab.tasks.polarity import term_target
from absalab.tasks.windows import context


class Reconstruction(Task):
    name = "reconstruction"
    unit = "sentence"
    headline = None
    multi_label = True
    requirement = "aspect terms"

    def __init__(self, words: Sequence[str]) -> None:
        self.labels = tuple(words)
        self._columns = {word: column for column, word in enumerate(words)}

    def targets(self, example: Example) -> list[Target]:
        """The stretches of text that are read anyway, to judge the terms."""
        read = dict.fromkeys(context(example, term_target(example, a).words) for a in example.aspects)
        return [Target(words.start, words.stop) for words in read]

    def gold(self, example: Example) -> list[int]:
        return [UNLABELLED] * len(self.targets(example))

    def soft(self, example: Example) -> np.ndarray | None:
        if not (targets := self.targets(example)):
            return None
        column_at = {
            index: self._columns[word] for index, word in term_words(example) if word in self._columns
        }
        rows = np.zeros((len(targets), len(self.labels)), np.float32)
        for row, target in zip(rows, targets, strict=True):
            row[[column_at[index] for index in target.words if index in column_at]] = 1
        return rows

    def annotate(self, example: Example, answer: Answer) -> Example:
        return example


def term_words(example: Example) -> Iterator[tuple[int, str]]:
    """The place and the lower-case form of each word of each term."""
    for aspect in example.aspects:
        yield from ((index, example.forms[index].lower()) for index in example.words_in(aspect.span))
