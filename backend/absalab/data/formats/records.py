"""Records that hold all of a text's labels: our own, parallel lists and tagged tokens."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from absalab.data.brackets import parse_brackets
from absalab.data.draft import Draft, category_name
from absalab.data.example import Opinion
from absalab.data.formats.tags import TAG, add_tagged, runs
from absalab.data.jsonl import KEYS, WITHOUT_TERM, WITHOUT_WORDS
from absalab.data.mapping import Mapping, name_key
from absalab.data.receipt import quoted
from absalab.data.spans import join_tokens
from absalab.data.table import Row, parsed, plain, text_of
from absalab.data.words import Span
from absalab.errors import AbsaError

_ASPECT_KEYS = ("aspects", "aspectTerms", "aspect_terms")
LABEL_KEYS = frozenset({*KEYS, *_ASPECT_KEYS, "aspectCategories"} - {"id", "text"})
_TOKEN_KEYS = ("sentence", "tokens", "words", "text")
_TAG_KEYS = ("label", "labels", "tags", "nertags", "aspecttags", "biotags")
_POLARITY_KEYS = ("polarities", "polarity", "sentiments", "sentiment")
_CODED_TAGS = {"0": "O", "1": "B", "2": "I"}


def first_of(record: Row, *keys: str) -> Any:
    return next((record[key] for key in keys if record.get(key) is not None), None)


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
    return judged or any(isinstance(record.get(key), list | dict) for key in (*_ASPECT_KEYS, WITHOUT_TERM))


def add_nested(draft: Draft, record: Row, mapping: Mapping) -> None:
    """Takes the keys that hold labels out of the draft's own columns."""
    aspects, polarities = first_of(record, *_ASPECT_KEYS), _list_of(record, _POLARITY_KEYS)
    used = set(LABEL_KEYS)
    if mapping.meaning(record.get("sentiment")):
        draft.fields["sentiment"] = mapping.polarity(record.get("sentiment"))
    else:
        used.remove("sentiment")
    if isinstance(aspects, list) and all(isinstance(item, str) for item in aspects) and polarities:
        aspects = {"term": aspects, "polarity": record[polarities]}
        used.add(polarities)
    elif isinstance(aspects, list):
        aspects = [_from_pair(item) for item in aspects]
    draft.fields["exhaustive"] = aspects is not None and record.get("exhaustive") is not False
    draft.fields["soft_sentiment"] = _shares(record.get("soft_sentiment"))
    leave_out(draft, used)
    _add_syntax(draft, record)
    for item in objects(aspects, "aspects"):
        polarity = mapping.polarity(first_of(item, "polarity", "sentiment", "label"))
        if item.get("category") and _term(item) in (None, "NULL") and not first_of(item, "end", "to"):
            draft.add_category(item["category"], polarity)
        elif _term(item) != "" or first_of(item, "end", "to"):  # parallel lists write no aspect as ""
            opinions = _opinions(draft, item, "opinions", mapping)
            opinions += _opinions(draft, item, WITHOUT_WORDS, mapping)
            shares = _shares(item.get("probabilities"))
            span = _span(draft, item)
            draft.add_aspect(span, polarity, item.get("category"), opinions, shares)
    draft.opinions_without_term += _opinions(draft, record, WITHOUT_TERM, mapping)
    for item in objects(first_of(record, "categories", "aspectCategories"), "categories"):
        name, polarity = first_of(item, "category", "name", "term"), mapping.polarity(item.get("polarity"))
        draft.add_category(name, polarity, probabilities=_shares(item.get("probabilities")))


def _opinions(draft: Draft, record: Row, key: str, mapping: Mapping) -> list[Opinion]:
    opinions = []
    for item in objects(record.get(key), key):
        has_words = _term(item) or first_of(item, "end", "to")
        label = item.get("polarity")
        polarity = mapping.polarity(label) if mapping.meaning(label) else None
        if not mapping.meaning(label):
            draft.repair(f"An opinion's label {quoted(label)} is no polarity; left out.")
        words = _span(draft, item) if has_words else None
        opinions.append(Opinion(None, words, category_name(item.get("category")), polarity))
    return opinions


def _from_pair(item: Any) -> Any:
    is_pair = isinstance(item, list) and len(item) == 2
    return {"term": item[0], "polarity": item[1]} if is_pair else item


def leave_out(draft: Draft, names: set[str | None] | set[str]) -> None:
    draft.fields["extra"] = {name: cell for name, cell in draft.fields["extra"].items() if name not in names}


def _list_of(record: Row, names: tuple[str, ...]) -> str | None:
    """The first of these keys, in any case, that holds a list."""
    lists = {name_key(key): key for key, value in record.items() if isinstance(value, list)}
    return next((lists[name] for name in names if name in lists), None)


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
    if not (_list_of(record, _TOKEN_KEYS) and _list_of(record, _TAG_KEYS)):
        return False
    tokens, tags, _ = _token_lists(record)
    return len(tokens) == len(tags) or any(map(TAG.fullmatch, tags))  # a review's topics are "tags" too


def text_in(row: Row, column: str) -> str:
    """A cell that spells a list is tokens if its name or the tags beside it say so, and else a review."""
    cell = plain(row.get(column))
    tokens = parsed(cell)
    if tokens is cell:
        return text_of(cell)
    are_tokens = name_key(column) == "tokens" or is_tokens({name: parsed(plain(row[name])) for name in row})
    return text_of(tokens if are_tokens else cell)


def with_token_codes(records: Iterable[Row], mapping: Mapping) -> Mapping:
    pairs = {
        (tag.upper() == "O", str(label))
        for _, tags, labels in map(_token_lists, records)
        for tag, label in zip(tags, labels, strict=False)
    }
    inside = [label for is_outside, label in pairs if not is_outside]
    return mapping.with_codes(inside, (label for is_outside, label in pairs if is_outside))


def add_tokens(draft: Draft, record: Row, mapping: Mapping) -> None:
    """The tokens become the draft's text."""
    tokens, tags, labels = _token_lists(record)
    if len(tokens) != len(tags) or (labels and len(labels) != len(tokens)):
        counts = f"{len(tags)} tags" + (f" and {len(labels)} polarities" if labels else "")
        raise AbsaError(f"There are {len(tokens)} tokens but {counts}.")
    text, spans = join_tokens(tokens)
    if text != draft.text:
        draft.base = Draft(draft.line, text).base
    draft.fields["exhaustive"] = True
    leave_out(draft, {_list_of(record, keys) for keys in (_TOKEN_KEYS, _TAG_KEYS, _POLARITY_KEYS)})
    for run in runs(tags):
        polarity = mapping.polarity(labels[run.tokens[0]]) if labels else None
        add_tagged(draft, run.span(spans), run.name, mapping, polarity)


def _token_lists(record: Row) -> tuple[list[str], list[str], list[str]]:
    """The tokens, their tags, and their polarities if there are any."""
    tokens, tags, labels = (
        [str(item) for item in record.get(_list_of(record, keys) or "", ())]
        for keys in (_TOKEN_KEYS, _TAG_KEYS, _POLARITY_KEYS)
    )
    return tokens, [_CODED_TAGS.get(tag, tag) for tag in tags], labels
