"""Our own JSON Lines record."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from absalab.data.brackets import format_brackets
from absalab.data.example import Aspect, Category, Example, Opinion, TopicMention
from absalab.data.table import free_name
from absalab.data.words import Span, split_words

_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029, *range(0xD800, 0xE000))}
WITHOUT_TERM, WITHOUT_WORDS = "opinions_without_term", "opinions_without_words"
KEYS = frozenset(
    {
        "id",
        "text",
        "aspects",
        WITHOUT_TERM,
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
    has_other_words = (example.heads or example.tree) and example.words != split_words(example.text)
    record |= _present(
        opinions_without_term=_opinions(example, example.opinions_without_term),
        topics=None if example.topics is None else [_topic(example, mention) for mention in example.topics],
        exhaustive=None if example.exhaustive else False,
        categories=[_category(category) for category in example.categories] or None,
        sentiment=example.sentiment,
        soft_sentiment=_floats(example.soft_sentiment),
        words=[list(word) for word in example.words] if has_other_words else None,
        heads=list(example.heads) if example.heads else None,
        tree=format_brackets(example) if example.tree else None,
    )
    ours = KEYS | record.keys()
    taken = {*ours, *example.extra}
    return record | {
        free_name(name, taken, "original") if name in ours else name: value
        for name, value in example.extra.items()
    }


def to_line(example: Example) -> str:
    return as_line(to_record(example))


def hashed_line(example: Example) -> str:
    """What stored trials know an example by. It must stay as the first release wrote it.

    That release held an aspect's opinion words as bare spans, and other opinions only as their categories.
    """
    record = to_record(example)
    stated = [opinion for opinion in record.get(WITHOUT_TERM, ()) if "start" in opinion]
    if not stated:
        record.pop(WITHOUT_TERM, None)
    for aspect, written in zip(example.aspects, record["aspects"], strict=True):
        written.pop(WITHOUT_WORDS, None)
        if aspect.opinion_words:
            written["opinions"] = [_place(example, words) for words in aspect.opinion_words]
    return as_line(record)


def as_line(record: Mapping[str, Any]) -> str:
    """One line of JSON, whichever characters a reader takes for line breaks."""
    return json.dumps(record, ensure_ascii=False, default=str).translate(_BREAKS)


def _aspect(example: Example, aspect: Aspect) -> dict[str, Any]:
    record = _place(example, aspect.span) | {"polarity": aspect.polarity}
    return record | _present(
        category=aspect.category,
        opinions=_opinions(example, (opinion for opinion in aspect.opinions if opinion.words)),
        opinions_without_words=_opinions(
            example, (opinion for opinion in aspect.opinions if not opinion.words)
        ),
        probabilities=_floats(aspect.probabilities),
    )


def _opinions(example: Example, opinions: Iterable[Opinion]) -> list[dict[str, Any]] | None:
    records = [
        _place(example, opinion.words) | {"polarity": opinion.polarity} | _present(category=opinion.category)
        for opinion in opinions
    ]
    return records or None


def _place(example: Example, span: Span | None) -> dict[str, Any]:
    return {"start": span.start, "end": span.end, "term": example.term(span)} if span else {}


def _topic(example: Example, mention: TopicMention) -> dict[str, Any]:
    match = {"topic": mention.topic, "polarity": mention.polarity, "score": round(mention.score, 4)}
    return match | _place(example, mention.span)


def _category(category: Category) -> dict[str, Any]:
    record = {"category": category.name, "polarity": category.polarity}
    return record | _present(probabilities=_floats(category.probabilities))


def _floats(shares: Mapping[str, float] | None) -> dict[str, float] | None:
    return None if shares is None else {label: float(share) for label, share in shares.items()}


def _present(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}
