"""Lining another tool's predictions up with the gold texts, which it may have re-spaced or re-cased."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from absalab.data.example import Example, Opinion
from absalab.data.words import Span


def match_predictions(gold: Sequence[Example], predicted: Sequence[Example]) -> list[Example | None]:
    """For each gold text its prediction, with offsets into the gold text, or None if there is none."""
    exact = {example.key: example for example in predicted}
    loose = {example.overlap_key: example for example in predicted}
    return [exact.get(example.key) or _moved(loose.get(example.overlap_key), example) for example in gold]


def _moved(prediction: Example | None, gold: Example) -> Example | None:
    if prediction is None:
        return None
    theirs, ours = prediction.letters, gold.letters
    if len(theirs) != len(ours):
        return None
    # Marks at a span's edge, as in "C++", have no place among the letters, so the gold span stands for them.
    labelled = [span for aspect in gold.aspects for span in (*aspect.opinion_words, aspect.span)]
    same_letters = {(bisect_left(ours, span.start), bisect_left(ours, span.end)): span for span in labelled}

    def move(span: Span | None) -> Span | None:
        first, stop = (bisect_left(theirs, edge) for edge in span or (0, 0))
        return (
            same_letters.get((first, stop), Span(ours[first], ours[stop - 1] + 1)) if first < stop else None
        )

    def move_opinions(opinions: Sequence[Opinion]) -> tuple[Opinion, ...]:
        return tuple(replace(opinion, words=move(opinion.words)) for opinion in opinions)

    aspects = []
    for aspect in prediction.aspects:
        span = move(aspect.span)
        if span:
            aspects.append(
                replace(aspect, start=span.start, end=span.end, opinions=move_opinions(aspect.opinions))
            )
    return replace(
        prediction,
        text=gold.text,
        words=gold.words,
        aspects=tuple(aspects),
        heads=None,
        tree=None,
        opinions_without_term=move_opinions(prediction.opinions_without_term),
    )
