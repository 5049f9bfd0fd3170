"""Finding aspect terms by one tag a word, with or without their polarity."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Literal

import numpy as np

from absalab.data.example import CONFLICT, POLARITIES, Aspect, Example
from absalab.tasks.abilities import Abilities
from absalab.tasks.base import UNLABELLED, Answer, Target, Task, found_scores
from absalab.tasks.windows import windows

Scheme = Literal["bioes", "bio"]
OUTSIDE = 0
_SUFFIXES = ("-NEG", "-NEU", "-POS")  # in the order of POLARITIES


class Tagging(Task):
    name = "tags"
    unit = "word"
    headline = "f1"

    def __init__(self, scheme: Scheme = "bioes", with_polarity: bool = True) -> None:
        self.scheme, self.with_polarity = scheme, with_polarity
        self._suffixes = _SUFFIXES if with_polarity else ("",)
        self._positions = "BIES" if scheme == "bioes" else "BI"
        self.labels = ("O", *(position + suffix for suffix in self._suffixes for position in self._positions))
        self.requirement = "sentences in which every aspect term is marked" + (
            ", with its polarity" if with_polarity else ""
        )
        self._penalties = np.array(
            [[0.0 if self._may_follow(a, b) else -np.inf for b in self.labels] for a in self.labels]
        )
        self._forbidden = set(map(tuple, np.argwhere(self._penalties).tolist()))  # a tag, and the next

    @classmethod
    def abilities(cls, labels: Sequence[str]) -> Abilities:
        return Abilities(finds_terms=True, judges_terms=any(tag.endswith(_SUFFIXES) for tag in labels))

    def windows(self, example: Example) -> list[range]:
        """The stretches of words that are tagged apart from one another."""
        return windows(example)

    def targets(self, example: Example) -> list[Target]:
        return [Target(index, index + 1) for index in range(len(example.words))]

    def spans(self, example: Example) -> Sequence[Aspect]:
        """What the tags mark."""
        return example.aspects

    def marks_every_span(self, example: Example) -> bool:
        return example.exhaustive

    def gold(self, example: Example) -> list[int]:
        spans = self.spans(example)
        polarities = {aspect.polarity for aspect in spans}
        is_unclear = CONFLICT in polarities or (self.with_polarity and None in polarities)
        if is_unclear or not self.marks_every_span(example):
            return [UNLABELLED] * len(example.words)
        tags = [OUTSIDE] * len(example.words)
        for aspect in spans:
            words = example.words_in(aspect.span)
            # Of two terms that share a word only one can be tagged; the other still counts in recall.
            if words and not any(tags[words.start : words.stop]):
                kind = POLARITIES.index(str(aspect.polarity)) if self.with_polarity else 0
                tags[words.start : words.stop] = self._term_tags(len(words), kind)
        return tags

    def terms(self, tags: Sequence[int]) -> list[range]:
        """The words of each term. A tag that cannot continue a term begins one."""
        found: list[range] = []
        for index, (before, tag) in enumerate(pairwise([OUTSIDE, *tags])):
            if tag <= OUTSIDE:
                continue
            if before > OUTSIDE and _continues(self.labels[before], self.labels[tag]):
                found[-1] = range(found[-1].start, index + 1)
            else:
                found.append(range(index, index + 1))
        return found

    def decode(self, probabilities: np.ndarray) -> np.ndarray:
        """The likeliest tags that form whole terms (Viterbi, with the text's ends counted as O)."""
        greedy = probabilities.argmax(1)
        if self._forbidden.isdisjoint(pairwise([OUTSIDE, *greedy.tolist(), OUTSIDE])):
            return greedy
        totals, origins = np.where(np.arange(len(self.labels)) == OUTSIDE, 0.0, -np.inf), []
        for row in np.log(probabilities.clip(1e-30)):
            moves = totals[:, None] + self._penalties
            origins.append(moves.argmax(0))
            totals = moves.max(0) + row
        path = [(totals + self._penalties[:, OUTSIDE]).argmax()]
        for origin in reversed(origins[1:]):
            path.append(origin[path[-1]])
        return np.array(path[::-1])

    def found(self, example: Example, answer: Answer) -> list[Aspect]:
        tags = self.decode(answer.probabilities) if answer.best is None else answer.best
        return [self._aspect(example, words, answer.probabilities) for words in self.terms(tags.tolist())]

    def annotate(self, example: Example, answer: Answer) -> Example:
        return replace(example, aspects=tuple(self.found(example, answer)), exhaustive=True)

    def score(self, examples: Sequence[Example], answers: Sequence[Answer]) -> dict[str, float]:
        """Micro-averaged, on exact character offsets."""
        counts = [self._counts(example, answer) for example, answer in zip(examples, answers, strict=True)]
        return found_scores(*np.reshape(counts, (-1, 3)).sum(0).tolist())

    def tally(self, example: Example, answer: Answer) -> dict[str, np.ndarray]:
        right, found, wanted = self._counts(example, answer)
        return {"f1": np.array([[2 * right, found + wanted]])}

    def labelled_units(self, gold: Sequence[int]) -> list[range]:
        return self.terms(gold)

    def mislabel(self, unit: Sequence[int], turn: int, random: np.random.Generator) -> list[int]:
        if turn % 2 == 0 or not self.with_polarity:
            return [OUTSIDE] * len(unit)
        kind = _SUFFIXES.index(self.labels[unit[0]][1:]) + int(random.integers(1, len(_SUFFIXES)))
        return self._term_tags(len(unit), kind % len(_SUFFIXES))

    def _term_tags(self, length: int, kind: int) -> list[int]:
        if self.scheme == "bio":
            positions = "B" + "I" * (length - 1)
        else:
            positions = "S" if length == 1 else "B" + "I" * (length - 2) + "E"
        return [self.labels.index(position + self._suffixes[kind]) for position in positions]

    def _may_follow(self, before: str, tag: str) -> bool:
        left_open = self.scheme == "bioes" and before[0] in "BI"
        return _continues(before, tag) if left_open or tag[0] in "IE" else True

    def _aspect(self, example: Example, words: range, probabilities: np.ndarray) -> Aspect:
        if not self.with_polarity:
            return Aspect(*example.span_of(words))
        in_term = probabilities[words.start : words.stop, 1:].reshape(len(words), len(POLARITIES), -1)
        masses = [mass + 1e-30 for mass in in_term.sum((0, 2), dtype=float).tolist()]
        shares = {polarity: mass / sum(masses) for polarity, mass in zip(POLARITIES, masses, strict=True)}
        return Aspect(*example.span_of(words), POLARITIES[masses.index(max(masses))], probabilities=shares)

    def _counts(self, example: Example, answer: Answer) -> tuple[int, int, int]:
        """The terms that are right, found and wanted."""
        gold, predicted = self._scored(example), self._scored(self.annotate(example.unlabelled(), answer))
        return len(gold & predicted), len(predicted), len(gold)

    def _scored(self, example: Example) -> set[tuple[int, int, str | None]]:
        return {(*span.span, span.polarity if self.with_polarity else None) for span in self.spans(example)}


def _continues(before: str, tag: str) -> bool:
    return before[0] in "BI" and tag[0] in "IE" and before[1:] == tag[1:]
