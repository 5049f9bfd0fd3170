"""An example under construction. Every format's spans and labels are checked and repaired here."""

import re
from bisect import bisect_left
from collections import Counter
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any, TypeVar

from absalab.data.example import CONFLICT, Aspect, Category, Example
from absalab.data.mapping import label_key
from absalab.data.receipt import quoted
from absalab.data.spans import Mentions, from_utf16, on_word_edges, same_term, substrings
from absalab.data.words import Span
from absalab.errors import AbsaError

_Judged = TypeVar("_Judged", Aspect, Category)
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


class Draft:
    """One record. A `partial` one holds some of a text's labels, and is joined with the rest later."""

    def __init__(self, line: int, text: str | Example, partial: bool = False, **fields: Any) -> None:
        self.line = line
        self.partial = partial
        self.fields = fields  # of the Example, such as id, exhaustive and extra
        self.aspects: dict[Span, Aspect] = {}
        self.categories: dict[str, Category] = {}
        self.repairs: list[tuple[int, str]] = []
        self.named: Counter[tuple[str, str]] = Counter()  # how often a text's repeated term has been sought
        if isinstance(text, str) and _HALF_CHARACTER.search(text):
            text = _HALF_CHARACTER.sub("\ufffd", text)
            self.repair("Half of a character, cut off by another tool, became U+FFFD.")
        self.base = Example.from_text(text) if isinstance(text, str) else text

    @property
    def text(self) -> str:
        return self.base.text

    @cached_property
    def _mentions(self) -> Mentions:
        return Mentions(self.base)

    def repair(self, reason: str) -> None:
        self.repairs.append((self.line, reason))

    def locate(self, term: object, start: object = None, end: object = None, ordinal: object = None) -> Span:
        """The span that a record means by a term, by offsets, or by both."""
        name = "" if term is None else str(term).strip()
        first, stop = _whole_number(start, "offset"), _whole_number(end, "offset")
        if first is None:
            return self._by_name(name, _whole_number(ordinal, "ordinal"))
        given = Span(first, first + len(name) if stop is None else stop)
        inside = 0 <= given.start < given.end <= len(self.text)
        if inside and (not name or same_term(self.base.term(given), name)):
            return given
        converted = from_utf16(self.text, given)
        if (
            given.start >= 0
            and converted != given
            and (not name or same_term(self.base.term(converted), name))
        ):
            return self.converted(given, converted)
        where = f"The span {given.start}-{given.end}"
        if not (found := self._mentions.of(name)):
            if inside and get_close_matches(name, [self.base.term(given)], cutoff=0.85):
                self.repair(
                    f"{where} holds {quoted(self.base.term(given))}, not its term {quoted(name)}; kept."
                )
                return given
            fault = "misses its term" if inside else "is empty or outside the text"
            missing = f", and {quoted(name)} is nowhere in the text" if name else ""
            raise AbsaError(f"{where} {fault}{missing}.")
        after = bisect_left(found, given)
        nearest = min(found[max(0, after - 1) : after + 1], key=lambda span: abs(span.start - given.start))
        self.repair(f"{where} misses its term {quoted(name)}; moved to {nearest.start}-{nearest.end}.")
        return nearest

    def converted(self, given: Span, span: Span) -> Span:
        self.repair(
            f"The span {given.start}-{given.end} counts UTF-16 units; read as {span.start}-{span.end}."
        )
        return span

    def _by_name(self, term: str, ordinal: int | None) -> Span:
        if not term:
            raise AbsaError("An aspect has neither a term nor offsets.")
        if not (found := self._mentions.of(term)):
            raise AbsaError(f"The term {quoted(term)} is not in the text.")
        if ordinal is not None:
            found = found if ordinal < len(found) else substrings(self.text, term)
            if not 0 <= ordinal < len(found):
                raise AbsaError(
                    f"The term {quoted(term)} has no mention of ordinal {ordinal}; the first is 0."
                )
            return found[ordinal]
        if len(found) == 1:
            return found[0]
        span = found[self.named[self.text, term] % len(found)]
        self.named[self.text, term] += 1
        self.repair(
            f"{quoted(term)} occurs {len(found)} times, with no offsets; took {span.start}-{span.end}."
        )
        return span

    def add_aspect(self, span: Span, polarity: str | None, category: object = None, **fields: Any) -> None:
        term = self.base.term(span)
        span = Span(span.end - len(term.lstrip()), span.start + len(term.rstrip()))
        if span.start >= span.end or not self.base.words_in(span):
            raise AbsaError(f"The span of {quoted(term)} holds no word.")
        if not on_word_edges(self.base, span):
            whole = self.base.term(self.base.span_of(self.base.words_in(span)))
            self.repair(f"The span of {quoted(term)} cuts a word; models widen it to {quoted(whole)}.")
        aspect = Aspect(*span, polarity, _category_name(category) or None, **fields)
        if earlier := self.aspects.get(span):
            opinions = tuple(dict.fromkeys(earlier.opinions + aspect.opinions))
            aspect = replace(
                self._reconcile(earlier, aspect, f"The span of {quoted(term)}"), opinions=opinions
            )
        self.aspects[span] = aspect

    def add_category(self, name: object, polarity: str | None, **fields: Any) -> None:
        category = Category(_category_name(name), polarity, **fields)
        if not category.name:
            raise AbsaError("A category has no name.")
        if earlier := self.categories.get(category.name):
            category = self._reconcile(earlier, category, f"The category {quoted(category.name)}")
        self.categories[category.name] = category

    def _reconcile(self, earlier: _Judged, later: _Judged, what: str) -> _Judged:
        if None in (earlier.polarity, later.polarity) or earlier.polarity == later.polarity:
            self.repair(f"{what} is given again; kept once.")
            return replace(earlier, polarity=earlier.polarity or later.polarity)
        self.repair(f"{what} has two labels, {earlier.polarity} and {later.polarity}; marked as conflict.")
        return replace(earlier, polarity=CONFLICT)

    def finish(self) -> Example:
        aspects = tuple(self.aspects[span] for span in sorted(self.aspects))
        fields = {**self.fields, "id": self.fields.get("id") or str(self.line)}
        return replace(self.base, aspects=aspects, categories=tuple(self.categories.values()), **fields)


def _category_name(name: object) -> str:
    return "" if name is None else str(name).strip().lower()


def _whole_number(value: object, kind: str) -> int | None:
    key = label_key(value)
    if key in ("", "nan", "n/a", "none", "null"):
        return None
    if re.fullmatch(r"-?\d{1,9}", key):
        return int(key)
    raise AbsaError(f"The {kind} {quoted(value)} is not a whole number.")
