"""An example under construction. Every format's spans and labels are checked and repaired here."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from absalab.data.example import CONFLICT, Aspect, Category, Example, Opinion, joint_polarity
from absalab.data.mapping import label_key
from absalab.data.receipt import quoted
from absalab.data.spans import Mentions, from_utf16, on_word_edges, same_term, substrings
from absalab.data.words import Span
from absalab.errors import AbsaError

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


class Draft:
    """One record. A `partial` one holds some of a text's labels, and is joined with the rest later."""

    def __init__(self, line: int, text: str | Example, partial: bool = False, **fields: Any) -> None:
        self.line = line
        self.partial = partial
        self.fields = fields  # of the Example, such as id, exhaustive and extra
        self.aspects: dict[Span, Aspect] = {}
        self.opinions_without_term: list[Opinion] = []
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
    def mentions(self) -> Mentions:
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
        if not (found := self.mentions.of(name)):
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
        if not (found := self.mentions.of(term)):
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

    def add_aspect(
        self,
        span: Span,
        polarity: str | None,
        category: object = None,
        opinions: Iterable[Opinion] = (),
        probabilities: Mapping[str, float] | None = None,
    ) -> None:
        """For formats that label a term once. What it leaves open is derived from its opinions."""
        span = self._term_span(span)
        derived = Aspect.of(span, opinions)
        name = category_name(category) or derived.category
        aspect = Aspect(*span, polarity or derived.polarity, name, derived.opinions, probabilities)
        what = f"The span of {quoted(self.base.term(span))}"
        if derived.polarity not in (None, CONFLICT, aspect.polarity):
            self.repair(f"{what} is {polarity}, but its opinions are {derived.polarity}; took {polarity}.")
        earlier = self.aspects.get(span)
        if earlier:
            joined = Aspect.of(span, earlier.all_opinions + aspect.all_opinions)
            polarity = self._reconcile(earlier.polarity, aspect.polarity, what)
            aspect = replace(joined, polarity=polarity, probabilities=earlier.probabilities)
        self.aspects[span] = aspect

    def add_opinions(self, opinions: Iterable[Opinion]) -> None:
        """For formats that list opinions. The labels of their terms and categories are derived from them."""
        by_term: defaultdict[Span | None, list[Opinion]] = defaultdict(list)
        by_category: defaultdict[str, list[str | None]] = defaultdict(list)
        for opinion in opinions:
            name = category_name(opinion.category)
            by_term[opinion.aspect].append(replace(opinion, category=name))
            if name:
                by_category[name].append(opinion.polarity)
        self.opinions_without_term += by_term.pop(None, [])
        for span, on_term in by_term.items():
            assert span
            self.add_aspect(span, None, opinions=on_term)
        for name, polarities in by_category.items():
            self.add_category(name, joint_polarity(polarities))

    def add_category(
        self, name: object, polarity: str | None, probabilities: Mapping[str, float] | None = None
    ) -> None:
        name = category_name(name)
        if not name:
            raise AbsaError("A category has no name.")
        earlier = self.categories.get(name)
        if earlier:
            polarity = self._reconcile(earlier.polarity, polarity, f"The category {quoted(name)}")
            probabilities = earlier.probabilities
        self.categories[name] = Category(name, polarity, probabilities)

    def _term_span(self, span: Span) -> Span:
        """Without the spaces at its edges."""
        term = self.base.term(span)
        span = Span(span.end - len(term.lstrip()), span.start + len(term.rstrip()))
        if span.start >= span.end or not self.base.words_in(span):
            raise AbsaError(f"The span of {quoted(term)} holds no word.")
        if not on_word_edges(self.base, span):
            whole = self.base.term(self.base.span_of(self.base.words_in(span)))
            self.repair(f"The span of {quoted(term)} cuts a word; models widen it to {quoted(whole)}.")
        return span

    def _reconcile(self, earlier: str | None, later: str | None, what: str) -> str | None:
        if None in (earlier, later) or earlier == later:
            self.repair(f"{what} is given again; kept once.")
        else:
            self.repair(f"{what} has two labels, {earlier} and {later}; marked as conflict.")
        return joint_polarity((earlier, later))

    def finish(self) -> Example:
        return replace(
            self.base,
            aspects=tuple(self.aspects[span] for span in sorted(self.aspects)),
            opinions_without_term=tuple(dict.fromkeys(self.opinions_without_term)),
            categories=tuple(self.categories.values()),
            **{**self.fields, "id": self.fields.get("id") or str(self.line)},
        )


def category_name(name: object) -> str | None:
    return None if name is None else str(name).strip().lower() or None


def _whole_number(value: object, kind: str) -> int | None:
    key = label_key(value)
    if key in ("", "nan", "n/a", "none", "null"):
        return None
    if re.fullmatch(r"-?\d{1,9}", key):
        return int(key)
    raise AbsaError(f"The {kind} {quoted(value)} is not a whole number.")
