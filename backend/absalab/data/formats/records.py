"""JSON records that hold all of a text's labels: our own, parallel lists and tagged tokens."""

from dataclasses import replace
from typing import Any

from absalab.data.brackets import parse_brackets
from absalab.data.columns import Row, named_roles
from absalab.data.draft import Draft
from absalab.data.formats.tags import add_tagged, runs
from absalab.data.jsonl import KEYS
from absalab.data.mapping import Mapping
from absalab.data.receipt import quoted
from absalab.data.spans import join_tokens
from absalab.data.words import Span
from absalab.errors import AbsaError

_ASPECT_KEYS = ("aspects", "aspectTerms", "aspect_terms")
_TOKEN_KEYS = ("sentence", "tokens", "words")
_TAG_KEYS = ("label", "labels", "tags")


def first_of(record: Row, *keys: str) -> Any:
    return next((record[key] for key in keys if record.get(key) is not None), None)


def text_key(record: Row, mapping: Mapping) -> str:
    key = "text" if "text" in record and not mapping.columns else named_roles(record, mapping).get("text")
    if key is None or not isinstance(record[key], str):
        raise AbsaError('The record has no "text"; give --column text=NAME if it is under another key.')
    return key


def record_id(record: Row) -> str:
    return "" if record.get("id") is None else str(record["id"])


def objects(value: Any, name: str) -> list[Row]:
    """A list of objects, given as such, as bare names or as one object of parallel lists."""
    if isinstance(value, dict):
        lists = [item if isinstance(item, list) else [item] for item in value.values()]
        if len(set(map(len, lists))) > 1:
            raise AbsaError(f'The lists in "{name}" differ in length.')
        return [dict(zip(value, items, strict=True)) for items in zip(*lists, strict=True)]
    if not isinstance(value, list | None) or not all(isinstance(item, dict | str) for item in value or ()):
        raise AbsaError(f'"{name}" must be a list of objects.')
    return [{"term": item} if isinstance(item, str) else item for item in value or ()]


def is_nested(record: Row) -> bool:
    if isinstance(record.get("soft_sentiment"), dict) or isinstance(record.get("tree"), str):
        return True
    categories = record.get("categories")
    judged = isinstance(categories, list) and any(isinstance(item, dict) for item in categories)
    return judged or any(isinstance(record.get(key), list | dict) for key in _ASPECT_KEYS)


def read_nested(line: int, record: Row, mapping: Mapping) -> Draft:
    key = text_key(record, mapping)
    aspects = first_of(record, *_ASPECT_KEYS)
    is_polarity = mapping.meaning(record.get("sentiment")) is not None
    ours = {key, *KEYS, *_ASPECT_KEYS, "aspectCategories"} - (set() if is_polarity else {"sentiment"})
    draft = Draft(
        line,
        record[key],
        id=record_id(record),
        exhaustive=aspects is not None and record.get("exhaustive") is not False,
        sentiment=mapping.polarity(record.get("sentiment")) if is_polarity else None,
        soft_sentiment=_shares(record.get("soft_sentiment")),
        extra={name: value for name, value in record.items() if name not in ours},
    )
    _add_syntax(draft, record)
    for item in objects(aspects, "aspects"):
        polarity = mapping.polarity(first_of(item, "polarity", "sentiment", "label"))
        if item.get("category") and _term(item) in (None, "NULL") and not first_of(item, "end", "to"):
            draft.add_category(item["category"], polarity)
        elif _term(item) != "" or first_of(item, "end", "to"):  # parallel lists write no aspect as ""
            opinions = tuple(_span(draft, opinion) for opinion in objects(item.get("opinions"), "opinions"))
            shares = _shares(item.get("probabilities"))
            span = _span(draft, item)
            draft.add_aspect(span, polarity, item.get("category"), opinions=opinions, probabilities=shares)
    for item in objects(first_of(record, "categories", "aspectCategories"), "categories"):
        name, polarity = first_of(item, "category", "name", "term"), mapping.polarity(item.get("polarity"))
        draft.add_category(name, polarity, probabilities=_shares(item.get("probabilities")))
    return draft


def _term(item: Row) -> Any:
    return first_of(item, "term", "aspect", "target", "text")


def _span(draft: Draft, item: Row) -> Span:
    start, end = first_of(item, "start", "from"), first_of(item, "end", "to")
    return draft.locate(_term(item), start, end, item.get("ordinal"))


def _shares(value: Any) -> dict[str, float] | None:
    if value is None:
        return None
    if not isinstance(value, dict) or not all(
        isinstance(p, int | float) and 0 <= p <= 1.001 for p in value.values()
    ):
        raise AbsaError(f"{quoted(value)} is not an object of probabilities.")
    return value


def _add_syntax(draft: Draft, record: Row) -> None:
    if isinstance(record.get("tree"), str):
        draft.base = parse_brackets(record["tree"], draft.text, draft.line)
    if (heads := record.get("heads")) is None:
        return
    try:
        words = tuple(Span(int(start), int(end)) for start, end in record.get("words") or draft.base.words)
        edges = [0, *(edge for word in words for edge in word), len(draft.text)]
        fits = edges == sorted(edges) and len(heads) == len(words) and set(heads) <= set(range(len(words)))
    except (TypeError, ValueError, OverflowError):
        fits = False
    if not fits:
        raise AbsaError('"heads" must give, for each word, the index of its head.')
    draft.base = replace(draft.base, words=words, heads=tuple(map(int, heads)))


def is_tokens(record: Row) -> bool:
    return isinstance(first_of(record, *_TOKEN_KEYS), list) and isinstance(first_of(record, *_TAG_KEYS), list)


def read_tokens(line: int, record: Row, mapping: Mapping) -> Draft:
    tokens, tags = (list(map(str, first_of(record, *keys))) for keys in (_TOKEN_KEYS, _TAG_KEYS))
    if len(tokens) != len(tags):
        raise AbsaError(f"There are {len(tokens)} tokens but {len(tags)} tags.")
    text, spans = join_tokens(tokens)
    extra = {name: value for name, value in record.items() if name not in {"id", *_TOKEN_KEYS, *_TAG_KEYS}}
    draft = Draft(line, text, id=record_id(record), exhaustive=True, extra=extra)
    for run in runs(tags):
        add_tagged(draft, run.span(spans), run.name, mapping)
    return draft
