"""Scoring triplets of a term, opinion words and a polarity."""

from collections.abc import Sequence

from absalab.data.example import Example
from absalab.data.words import Span
from absalab.tasks.base import found_scores

Triplet = tuple[Span, Span, str | None]


def triplets(example: Example) -> set[Triplet]:
    """Those whose term and opinion words are both in the text."""
    return {
        (opinion.aspect, opinion.words, opinion.polarity)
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
