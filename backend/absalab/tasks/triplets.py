"""Scoring triplets of a term, opinion words and a polarity."""

from collections.abc import Sequence
from typing import NamedTuple

from absalab.data.example import Example
from absalab.data.words import Span
from absalab.tasks.base import found_scores


class Triplet(NamedTuple):
    term: Span
    words: Span
    polarity: str | None

    def has_spans_of(self, other: "Triplet") -> bool:
        return (self.term, self.words) == (other.term, other.words)

    def overlaps(self, other: "Triplet") -> bool:
        """In both its spans."""
        pairs = ((self.term, other.term), (self.words, other.words))
        return all(ours.start < theirs.end and theirs.start < ours.end for ours, theirs in pairs)


def triplets(example: Example) -> set[Triplet]:
    """Those whose term and opinion words are both in the text."""
    return {
        Triplet(opinion.aspect, opinion.words, opinion.polarity)
        for opinion in example.opinions
        if opinion.aspect and opinion.words
    }


def triplet_scores(gold: Sequence[Example], predicted: Sequence[Example]) -> dict[str, float]:
    """Micro-averaged. A triplet is right if both its spans and its polarity are."""
    pairs = [(triplets(labelled), triplets(answer)) for labelled, answer in zip(gold, predicted, strict=True)]
    return found_scores(
        right=sum(len(wanted & found) for wanted, found in pairs),
        found=sum(len(found) for _, found in pairs),
        wanted=sum(len(wanted) for wanted, _ in pairs),
    )
