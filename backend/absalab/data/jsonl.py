"""Our own JSON Lines record."""

import json
from collections.abc import Mapping
from typing import Any

from absalab.data.brackets import format_brackets
from absalab.data.example import Aspect, Category, Example
from absalab.data.table import free_name
from absalab.data.words import split_words

_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029, *range(0xD800, 0xE000))}
KEYS = frozenset(
    {
        "id",
        "text",
        "aspects",
        "exhaustive",
        "categories",
        "sentiment",
        "soft_sentiment",
        "words",
        "heads",
        "tree",
    }
)


def to_record(example: Example) -> dict[str, Any]:
    """Always `text` and `aspects`; other keys only where they say something. Offsets are code points."""
    record: dict[str, Any] = {"id": example.id} if example.id else {}
    record |= {"text": example.text, "aspects": [_aspect(example, aspect) for aspect in example.aspects]}
    own_words = (example.heads or example.tree) and example.words != split_words(example.text)
    record |= _present(
        exhaustive=None if example.exhaustive else False,
        categories=[_category(category) for category in example.categories] or None,
        sentiment=example.sentiment,
        soft_sentiment=_floats(example.soft_sentiment),
        words=[list(word) for word in example.words] if own_words else None,
        heads=list(example.heads) if example.heads else None,
        tree=format_brackets(example) if example.tree else None,
    )
    taken = {*KEYS, *example.extra}
    return record | {
        free_name(name, taken, "original") if name in KEYS else name: value
        for name, value in example.extra.items()
    }


def to_line(example: Example) -> str:
    return as_line(to_record(example))


def as_line(record: Mapping[str, Any]) -> str:
    """One line of JSON, whichever characters a reader takes for line breaks."""
    return json.dumps(record, ensure_ascii=False, default=str).translate(_BREAKS)


def _aspect(example: Example, aspect: Aspect) -> dict[str, Any]:
    opinions = [
        {"start": span.start, "end": span.end, "term": example.term(span)} for span in aspect.opinions
    ]
    record = {
        "start": aspect.start,
        "end": aspect.end,
        "term": example.term(aspect),
        "polarity": aspect.polarity,
    }
    return record | _present(
        category=aspect.category, opinions=opinions or None, probabilities=_floats(aspect.probabilities)
    )


def _category(category: Category) -> dict[str, Any]:
    record = {"category": category.name, "polarity": category.polarity}
    return record | _present(probabilities=_floats(category.probabilities))


def _floats(shares: Mapping[str, float] | None) -> dict[str, float] | None:
    return None if shares is None else {label: float(share) for label, share in shares.items()}


def _present(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}
