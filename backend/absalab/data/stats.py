"""Counts that describe a split."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from absalab.data.example import CONFLICT, POLARITIES, Example


def describe(examples: Sequence[Example]) -> dict[str, Any]:
    """`o_share` is the share of words outside every aspect, in the texts whose terms are all marked."""
    marked = [example for example in examples if example.exhaustive]
    words = sum(len(example.words) for example in marked)
    inside = sum(
        len({word for aspect in example.aspects for word in example.words_in(aspect.span)})
        for example in marked
    )
    opinions = [opinion for example in examples for opinion in example.opinions]
    return {
        "texts": len(examples),
        "words": sum(len(example.words) for example in examples),
        "o_share": 1 - inside / words if words else None,
        "aspects": _by_polarity(aspect.polarity for example in examples for aspect in example.aspects),
        "categories": _by_polarity(
            category.polarity for example in examples for category in example.categories
        ),
        "opinions": _by_polarity(opinion.polarity for opinion in opinions),
        "opinions_with_words": sum(opinion.words is not None for opinion in opinions),
        "opinions_without_term": sum(opinion.aspect is None for opinion in opinions),
        "sentiments": _by_polarity(example.sentiment for example in examples if example.sentiment),
        "tree_nodes": sum(len(example.tree or ()) for example in examples),
    }


def _by_polarity(polarities: Iterable[str | None]) -> dict[str, int]:
    counts = Counter(polarity or "unjudged" for polarity in polarities)
    return {name: counts[name] for name in (*reversed(POLARITIES), CONFLICT, "unjudged") if counts[name]}
