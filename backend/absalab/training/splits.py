"""The sentences that a run trains on, selects on and is tested on, kept apart."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from absalab.data.corpora import Corpus
from absalab.data.example import Example
from absalab.errors import AbsaError

_UNTAUGHT = "with_a_category_not_in_train"
_COUNTED = {
    "train": "to train on",
    "dev": "in the dev set, to choose the best epoch by",
    "train_also_in_test": "left out of training because they are also in the test set",
    "train_also_in_dev": "left out of training because they are also in the dev set",
    "train_unlabelled_or_conflict": "left out of training because they have no label that this model learns",
    "dev_also_in_test": "left out of the dev set because they are also in the test set",
    "dev_seen_by_parent": "left out of the dev set because the run that it starts from was trained on them",
    _UNTAUGHT: "not scored on a category that the training set lacks",
}


@dataclass
class Splits:
    train: list[Example]
    dev: list[Example]
    tests: dict[str, list[Example]]  # by corpus
    dropped: dict[str, int] = field(default_factory=dict)  # sentences, by reason

    def remove_overlap(self, learnt_before: Iterable[int] = ()) -> None:
        """Test sentences leave train and dev; dev sentences leave train, or dev if a parent saw them."""
        tested = {example.overlap_key for examples in self.tests.values() for example in examples}
        self.dev = self._without(self.dev, tested, "dev_also_in_test")
        self.dev = self._without(self.dev, set(learnt_before), "dev_seen_by_parent")
        self.train = self._without(self.train, tested, "train_also_in_test")
        self.train = self._without(self.train, {e.overlap_key for e in self.dev}, "train_also_in_dev")

    def resample(self, share: float, no_aspect: float, seed: int) -> None:
        """Keeps a `share` of train, with `no_aspect` times as many of its sentences that have no aspect."""
        random = np.random.default_rng(seed)
        kept = _draw(self.train, share, random)
        if no_aspect != 1:
            empty = [example for example in kept if _has_no_aspect(example)]
            kept = [example for example in kept if not _has_no_aspect(example)]
            kept += _draw(empty, no_aspect, random)
        self.train = kept

    def remove_untaught_categories(self, known: Sequence[str]) -> None:
        """A model cannot judge a category that train lacks. The sentences keep their other labels."""
        for examples in (self.dev, *self.tests.values()):
            for index, example in enumerate(examples):
                kept = tuple(category for category in example.categories if category.name in known)
                if kept != example.categories:
                    examples[index] = replace(example, categories=kept)
                    self.dropped[_UNTAUGHT] = self.dropped.get(_UNTAUGHT, 0) + 1

    def _without(self, examples: list[Example], keys: set[int], reason: str) -> list[Example]:
        kept = [example for example in examples if example.overlap_key not in keys]
        if len(kept) < len(examples):
            self.dropped[reason] = self.dropped.get(reason, 0) + len(examples) - len(kept)
        return kept


def gather(corpora: Sequence[Corpus]) -> Splits:
    if not any("train" in corpus.splits for corpus in corpora):
        raise AbsaError(f"{' and '.join(corpus.name for corpus in corpora)} has no train split.")

    def of(corpus: Corpus, split: str) -> list[Example]:
        return [e for e in corpus.examples(split) if e.words] if split in corpus.splits else []

    return Splits(
        train=[example for corpus in corpora for example in of(corpus, "train")],
        dev=[example for corpus in corpora for example in of(corpus, "dev")],
        tests={corpus.name: of(corpus, "test") for corpus in corpora},
    )


def counts_in_words(sentences: Mapping[str, int]) -> str:
    """`sentences` are a run's counts of those that it used, and of those that it left out for each reason."""
    counts = [f"{count:,} {_COUNTED[use]}" for use, count in sentences.items() if count]
    return f"Sentences: {'; '.join(counts)}."


def _has_no_aspect(example: Example) -> bool:
    return example.exhaustive and not example.aspects


def _draw(examples: list[Example], times: float, random: np.random.Generator) -> list[Example]:
    """Whole copies of the examples, and for the fraction of `times` a sample of them, in their order."""
    copies, fraction = divmod(times, 1)
    sampled = random.permutation(len(examples))[: math.ceil(fraction * len(examples))]
    return examples * int(copies) + [examples[index] for index in sorted(sampled)]
