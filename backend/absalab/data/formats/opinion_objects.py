"""Opinions whose fields have names, as in the JSON of MEMD, PyABSA, GTS and SemEval-2022."""

import re
from itertools import product
from typing import Any

from absalab.data.formats.stated import Mention, Stated, indices_of, mention_of
from absalab.data.formats.tags import runs
from absalab.data.mapping import name_key
from absalab.data.table import Row
from absalab.errors import AbsaError

# Names are compared in lower case, without spaces or punctuation.
_ASPECT = ("aspect", "aspectterm", "target", "term", "targettags", "aspecttags")
_WORDS = ("opinion", "opinionterm", "opinionwords", "opinionphrase", "polarexpression", "opiniontags")
_CATEGORY = ("category", "aspectcategory")
_LABEL = ("polarity", "sentiment", "sentimentpolarity")
_TERM, _START, _END = ("term", "text", "span"), ("from", "start"), ("to", "end")
_KNOWN = {*_ASPECT, *_WORDS, *_CATEGORY, *_LABEL, *_START, *_END, "id", "uid", "index"}


def is_opinion(item: Row) -> bool:
    """Whether it has two of an opinion's parts."""
    keys = set(map(name_key, item))
    return sum(not keys.isdisjoint(names) for names in (_ASPECT, _WORDS, _CATEGORY, _LABEL)) > 1


def has_aspect(item: Row) -> bool:
    return not set(map(name_key, item)).isdisjoint(_ASPECT)


def has_words(item: Row) -> bool:
    return not set(map(name_key, item)).isdisjoint(_WORDS)


def unread_keys(item: Row) -> list[str]:
    return [key for key in item if name_key(key) not in _KNOWN]


def stated_in(item: Row) -> list[Stated]:
    """Several where tags mark several runs of opinion words."""
    fields = {name_key(key): value for key, value in item.items()}
    if not fields.keys() & {*_ASPECT, *_WORDS, *_CATEGORY}:
        raise AbsaError("An opinion has no aspect, category or opinion words.")
    aspects = _mentions(fields, _ASPECT)
    if _indices(fields) and aspects[0] and not aspects[0].indices:
        aspects[0] = aspects[0]._replace(indices=_indices(fields))
    category, label = _first(fields, _CATEGORY), _first(fields, _LABEL)
    return [Stated(*pair, category, label) for pair in product(aspects, _mentions(fields, _WORDS))]


def _first(fields: Row, keys: tuple[str, ...]) -> Any:
    return next((fields[key] for key in keys if key in fields), None)


def _indices(fields: Row) -> tuple[int, ...]:
    return indices_of(_first(fields, _START), _first(fields, _END))


def _mentions(fields: Row, keys: tuple[str, ...]) -> list[Mention | None]:
    key = next((key for key in keys if key in fields), "")
    value = fields.get(key)
    if key.endswith("tags"):
        return [*_tagged(str(value))] or [None]
    if isinstance(value, dict):
        return [_placed({name_key(name): part for name, part in value.items()})]
    if isinstance(value, list) and len(value) == 2 and all(isinstance(part, list) for part in value):
        return [_in_pieces(*value)]
    return [mention_of(value)]


def _placed(fields: Row) -> Mention | None:
    """`{"from": 1, "to": 2, "term": ["soup"]}`"""
    named, indices = mention_of(_first(fields, _TERM)), _indices(fields)
    if named:
        return Mention(named.term, indices or named.indices)
    return Mention(indices=indices) if len(set(indices)) == 2 else None


def _tagged(line: str) -> list[Mention]:
    r"""`The\O soup\B`"""
    pairs = [token.rpartition("\\") for token in line.split()]
    found = (run.tokens for run in runs([tag for _, _, tag in pairs]))
    return [Mention(" ".join(pairs[index][0] for index in run), (run[0], run[-1])) for run in found]


def _in_pieces(terms: list[Any], places: list[Any]) -> Mention | None:
    """`[["soup"], ["4:8"]]`. Of words that lie apart, the longest piece."""
    pieces = [
        Mention(str(term).strip(), tuple(map(int, re.findall(r"\d{1,9}", str(place)))))
        for term, place in zip(terms, places, strict=False)
    ]
    return max((piece for piece in pieces if piece.term), key=lambda piece: len(piece.term), default=None)
