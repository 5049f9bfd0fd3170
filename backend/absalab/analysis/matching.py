"""Lining another tool's predictions up with the gold texts, which it may have re-spaced or re-cased."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from absalab.data.example import Example


def match_predictions(gold: Sequence[Example], predicted: Sequence[Example]) -> list[Example | None]:
    """For each gold text its prediction, with offsets into the gold text, or None if there is none."""
    exact = {example.key: example for example in predicted}
    loose = {example.overlap_key: example for example in predicted}
    return [exact.get(example.key) or _moved(loose.get(example.overlap_key), example) for example in gold]


def _moved(prediction: Example | None, gold: Example) -> Example | None:
    if prediction is None:
        return None
    theirs, ours = ([i for i, c in enumerate(e.text) if c.isalnum()] for e in (prediction, gold))
    if len(theirs) != len(ours):
        return None
    # Marks at a term's edge, as in "C++", have no place among the letters, so the gold span stands for them.
    same_letters = {(bisect_left(ours, a.start), bisect_left(ours, a.end)): a.span for a in gold.aspects}
    aspects = []
    for aspect in prediction.aspects:
        first, stop = bisect_left(theirs, aspect.start), bisect_left(theirs, aspect.end)
        if first < stop:
            start, end = same_letters.get((first, stop), (ours[first], ours[stop - 1] + 1))
            aspects.append(replace(aspect, start=start, end=end, opinions=()))
    return replace(
        prediction,
        text=gold.text,
        words=gold.words,
        aspects=tuple(aspects),
        heads=None,
        tree=None,
        opinions_without_term=(),
    )
