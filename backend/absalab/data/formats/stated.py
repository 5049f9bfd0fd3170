"""Opinions as a file states them, by terms or by indices, and finding their places in the text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import regex

from absalab.data.draft import Draft
from absalab.data.example import Opinion
from absalab.data.mapping import Mapping, label_key
from absalab.data.receipt import quoted
from absalab.data.spans import same_term
from absalab.data.words import Span
from absalab.errors import AbsaError

_NOTHING = ("", "null", "none")
_NOWHERE: Sequence[Span | None] = (None,)
_INSIDE_A_WORD = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]{2}")
_MOST_MENTIONS = 30  # of one term that are weighed, so that pairing them stays quick


class Mention(NamedTuple):
    """An aspect term or opinion words, by name, by indices or by both."""

    term: str = ""
    indices: tuple[int, ...] = ()


class Stated(NamedTuple):
    aspect: Mention | None = None
    words: Mention | None = None
    category: Any = None
    label: Any = None


class Counting(NamedTuple):
    """What a file's indices count."""

    unit: str = "tokens"  # between spaces; or "characters"
    excludes_end: bool = False

    def __str__(self) -> str:
        return f"{self.unit}, with the end {'excluded' if self.excludes_end else 'included'}"

    def span(self, text: str, tokens: Sequence[Span], indices: Sequence[int]) -> Span | None:
        """None if the indices cannot be meant in this way."""
        first = min(indices)
        stop = max(indices) if self.excludes_end else max(indices) + 1
        if not 0 <= first < stop <= len(tokens if self.unit == "tokens" else text):
            return None
        if self.unit == "tokens":
            return Span(tokens[first].start, tokens[stop - 1].end)
        cuts_a_word = any(_INSIDE_A_WORD.fullmatch(text[edge - 1 : edge + 1]) for edge in (first, stop))
        has_space_at_edge = text[first].isspace() or text[stop - 1].isspace()
        return None if cuts_a_word or has_space_at_edge else Span(first, stop)


COUNTINGS = tuple(Counting(*choice) for choice in product(("tokens", "characters"), (False, True)))


def tokens_of(text: str) -> list[Span]:
    return [Span(*token.span()) for token in re.finditer(r"\S+", text)]


def is_nothing(value: Any) -> bool:
    """How files write an implicit aspect, implicit opinion words, or no category."""
    if isinstance(value, list):
        return all(item == -1 or (isinstance(item, str) and is_nothing(item)) for item in value)
    return value is None or str(value).strip().lower() in _NOTHING


def mention_of(value: Any) -> Mention | None:
    """From a term, a list of its tokens, or a list of indices."""
    if is_nothing(value):
        return None
    parts = value if isinstance(value, list) else [value]
    if all(isinstance(part, str) for part in parts):
        return Mention(" ".join(parts).strip())
    if isinstance(value, list) and all(isinstance(part, int) for part in parts):
        return Mention(indices=tuple(parts))
    raise AbsaError(f"{quoted(value)} is neither a term nor a list of indices.")


def indices_of(first: Any, last: Any) -> tuple[int, ...]:
    """Empty unless both are places in a text."""
    keys = (label_key(first), label_key(last))
    return tuple(map(int, keys)) if all(re.fullmatch(r"\d{1,9}", key) for key in keys) else ()


def add_stated(draft: Draft, stated: Iterable[Stated], mapping: Mapping, counting: Counting) -> None:
    finder = _Finder(draft, counting)
    opinions = []
    for aspect, words, category, label in stated:
        name = None if is_nothing(category) else str(category)
        opinions.append(Opinion(*finder.place(aspect, words), name, mapping.polarity(label)))
    draft.add_opinions(opinions)


class _Finder:
    """Places the opinions of one text."""

    def __init__(self, draft: Draft, counting: Counting) -> None:
        self.draft, self.counting = draft, counting
        self.taken: Counter[tuple[Span | None, Span | None]] = Counter()

    @cached_property
    def tokens(self) -> list[Span]:
        return tokens_of(self.draft.text)

    def place(self, aspect: Mention | None, words: Mention | None) -> tuple[Span | None, Span | None]:
        """Where a term occurs twice, the mentions that lie closest together and are not yet taken."""
        terms, phrases = self._spans(aspect), self._spans(words)
        if aspect and not terms:
            self.draft.repair(f"The term {quoted(aspect.term)} is not in the text; kept its opinion alone.")
            self.draft.fields["exhaustive"] = False
        if words and not phrases:
            self.draft.repair(f"The opinion words {quoted(words.term)} are not in the text; left out.")
        pairs = product(terms or _NOWHERE, phrases or _NOWHERE)
        chosen = min(pairs, key=lambda pair: (self.taken[pair], _distance(*pair)))
        self.taken[chosen] += 1
        for mention, spans, span in zip((aspect, words), (terms, phrases), chosen, strict=True):
            if mention and span and len(spans) > 1:
                self.draft.repair(f"{quoted(mention.term)} is repeated; took {span.start}-{span.end}.")
        return chosen

    def _spans(self, mention: Mention | None) -> list[Span]:
        if mention is None:
            return []
        if not mention.term:
            return [self._by_indices(mention.indices)]
        for counting in COUNTINGS if mention.indices else ():
            span = counting.span(self.draft.text, self.tokens, mention.indices)
            if span and same_term(self.draft.base.term(span), mention.term):
                return [span]
        return self._by_name(mention.term)[:_MOST_MENTIONS]

    def _by_indices(self, indices: Sequence[int]) -> Span:
        span = self.counting.span(self.draft.text, self.tokens, indices)
        if span is None:
            size = len(self.tokens if self.counting.unit == "tokens" else self.draft.text)
            raise AbsaError(
                f"The indices {quoted(list(indices))} do not fit the text, of {size} {self.counting.unit}."
            )
        return span

    def _by_name(self, term: str) -> list[Span]:
        found = self.draft.mentions.of(term)
        if found:
            return found
        # A tokeniser may have put spaces into the text, and not into the term.
        spaced = r"\s*+".join(map(re.escape, "".join(term.split())))
        return [Span(*match.span()) for match in re.finditer(spaced, self.draft.text, re.IGNORECASE)]


def _distance(term: Span | None, words: Span | None) -> float:
    if term is None or words is None:
        return 0
    gap = max(term.start - words.end, words.start - term.end)
    return gap if gap >= 0 else float("inf")  # opinion words seldom lie inside their term
