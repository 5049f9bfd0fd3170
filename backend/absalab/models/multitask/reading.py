"""What the models on static word vectors share: their word lists, their inputs and their aspects' vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from absalab.data.example import Example
from absalab.errors import AbsaError, unknown
from absalab.models.core.model import Model
from absalab.models.core.recipe import Vocabulary
from absalab.models.multitask.settings import StaticSettings
from absalab.nn.dropout import Dropout
from absalab.nn.ragged import Ragged
from absalab.nn.vectors import WordVectors
from absalab.tasks.base import Target, Task
from absalab.tasks.polarity import CategoryPolarity, TermPolarity
from absalab.tasks.reconstruction import term_words
from absalab.tasks.windows import context

LONGEST_FOR_CATEGORY = 1000  # words; a category is judged on the whole text at once


@dataclass(frozen=True)
class Asked:
    """One task's targets."""

    passage: Tensor  # [targets], which passage each is read in
    words: Ragged  # of those passages
    marked: Tensor  # [targets, longest], true on the target's own words
    category: Tensor | None  # [targets]

    def of(self, by_passage: Tensor) -> Tensor:
        """`[targets, longest, width]` from `[passages, longest, width]`."""
        return by_passage[:, : self.marked.shape[1]].index_select(0, self.passage)


@dataclass(frozen=True)
class Words:
    """The stretches of text to read, end to end. Targets that need the same stretch share it."""

    forms: list[str]
    owners: Tensor  # [words]
    passages: Ragged
    asked: dict[str, Asked]  # by task; one with no target in this batch is absent


def word_lists(settings: StaticSettings, examples: Sequence[Example]) -> Vocabulary:
    """The list of a task that the examples do not teach is empty."""
    tuned = examples if settings.tune_vectors else ()
    terms = filter(TermPolarity().teaches, examples)
    categories = examples if any(map(CategoryPolarity().teaches, examples)) else ()
    return {
        "tuned": sorted({form.lower() for example in tuned for form in example.forms}),
        "terms": sorted({word for example in terms for _, word in term_words(example)}),
        "categories": sorted({category.name for example in categories for category in example.categories}),
    }


class StaticModel(Model[Words]):
    def __init__(self, settings: StaticSettings, vocabulary: Vocabulary, tasks: Sequence[Task]) -> None:
        super().__init__()
        self.tasks = tuple(tasks)
        self.vectors = WordVectors(settings.encoder, settings.vectors, vocabulary["tuned"])
        self.dropout = Dropout(settings.dropout)
        self._categories = {name: row for row, name in enumerate(vocabulary.get("categories", ()))}
        if self._categories:
            self.category_vectors = nn.Embedding(len(self._categories), self.vectors.width)
            nn.init.uniform_(self.category_vectors.weight, -0.25, 0.25)

    def prepare(self, examples: Sequence[Example]) -> Words:
        passages: dict[tuple[int, range], int] = {}
        found: dict[str, list[tuple[int, range, Target]]] = {}
        for index, example in enumerate(examples):
            for task in self.tasks:
                for target in self.readings(task, example):
                    words = self.passage(task, example, target)
                    place = passages.setdefault((index, words), len(passages))
                    found.setdefault(task.name, []).append((place, words, target))
        return Words(
            [examples[index].forms[word] for index, words in passages for word in words],
            torch.tensor([word for _, words in passages for word in words], device=self.device),
            Ragged.of([len(words) for _, words in passages], self.device),
            {name: self._asked(*zip(*targets, strict=True)) for name, targets in found.items()},
        )

    def readings(self, task: Task, example: Example) -> list[Target]:
        return task.targets(example)

    def passage(self, task: Task, example: Example, target: Target) -> range:
        if task.name == TermPolarity.name:
            return context(example, target.words)
        if len(target.words) > LONGEST_FOR_CATEGORY:
            raise AbsaError(
                f"A text has {len(target.words):,} words; "
                f"the limit for judging a category is {LONGEST_FOR_CATEGORY:,}."
            )
        return target.words

    def embed(self, inputs: Words) -> Tensor:
        return self.vectors(inputs.forms)

    def padded_vectors(self, inputs: Words, embeddings: Tensor | None) -> Tensor:
        """`[passages, longest, width]`."""
        return inputs.passages.pad(self.dropout(self.embed(inputs) if embeddings is None else embeddings))

    def aspect_vectors(self, asked: Asked, vectors: Tensor) -> Tensor:
        """`[targets, width]`: the category's own vector, or the mean of the term's."""
        if asked.category is not None:
            return self.category_vectors(asked.category)
        marked = asked.marked[..., None]
        return (asked.of(vectors) * marked).sum(1) / marked.sum(1)

    def task_for(self, focus: Target) -> Task:
        name = TermPolarity.name if focus.category is None else CategoryPolarity.name
        for task in self.tasks:
            if task.name == name:
                return task
        raise AbsaError(f"This run judges only categories. Name one of: {', '.join(self._categories)}.")

    def _asked(self, places: Sequence[int], passages: Sequence[range], targets: Sequence[Target]) -> Asked:
        words = Ragged.of([len(passage) for passage in passages], self.device)
        is_asked = [word in t.words for passage, t in zip(passages, targets, strict=True) for word in passage]
        rows = [self._category_row(target.category) for target in targets if target.category is not None]
        return Asked(
            torch.tensor(places, device=self.device),
            words,
            words.pad(torch.tensor(is_asked, device=self.device)),
            torch.tensor(rows, device=self.device) if rows else None,
        )

    def _category_row(self, name: str) -> int:
        if name not in self._categories:
            raise unknown("category", name, self._categories)
        return self._categories[name]


def last_states(states: Tensor, words: Ragged) -> Tensor:
    """`[sequences, width]`: each sequence's state at its own last word."""
    return states[torch.arange(len(states)), words.mask.sum(1) - 1]
