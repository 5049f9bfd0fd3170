"""The one record that readers make and models take."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b
from typing import Any, Self

from absalab import classroom
from absalab.data.words import Span, plain_form, split_sentences, split_words
from absalab.errors import AbsaError

POLARITIES = ("negative", "neutral", "positive")
CONFLICT = "conflict"  # kept and counted, but never trained on or scored
MAX_CHARACTERS = 100_000


@dataclass(frozen=True, slots=True)
class Aspect:
    """One mention of an aspect term. A span that cuts a word keeps its offsets; models see the whole word."""

    start: int
    end: int
    polarity: str | None = None  # None: the term is marked but not judged
    category: str | None = None
    opinions: tuple[Span, ...] = ()
    probabilities: Mapping[str, float] | None = field(default=None, compare=False)  # predictions only

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


@dataclass(frozen=True, slots=True)
class Category:
    """An opinion on a category, which need not be named in the text."""

    name: str
    polarity: str | None = None
    probabilities: Mapping[str, float] | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Node:
    """A constituent over words `first` to `stop`, excluded. `children` index the same tree."""

    first: int
    stop: int
    children: tuple[int, ...] = ()
    label: int | None = None  # 0 (very negative) to 4 (very positive)
    probabilities: tuple[float, ...] | None = field(default=None, compare=False)  # predictions only


Tree = tuple[Node, ...]  # flat, children before parents and the root last, so depth needs no recursion


@dataclass(frozen=True)
class Example:
    """The user's exact text, its words, and whichever annotations it has."""

    id: str
    text: str
    words: tuple[Span, ...]
    aspects: tuple[Aspect, ...] = ()  # in text order, one for each span
    exhaustive: bool = False  # every aspect term is marked, so the other words are known to be none
    categories: tuple[Category, ...] = ()
    sentiment: str | None = None  # of the whole text
    soft_sentiment: Mapping[str, float] | None = None  # a model's distribution for the whole text
    heads: tuple[int, ...] | None = None  # each word's dependency head; a root is its own
    tree: Tree | None = None
    certainty: float | None = field(default=None, compare=False)  # of a model's least certain answer
    extra: Mapping[str, Any] = field(default_factory=dict)  # the user's own columns

    @classmethod
    def from_text(cls, text: str, id: str = "", **annotations: Any) -> Self:
        require_short(text)
        return cls(id, text, split_words(text), **annotations)

    @cached_property
    def forms(self) -> tuple[str, ...]:
        """The words as models read them."""
        return tuple(plain_form(self.text[start:end]) for start, end in self.words)

    @cached_property
    def sentences(self) -> list[range]:
        return split_sentences(self.text, self.words)

    @cached_property
    def key(self) -> int:
        """Stands for the exact text in stored records, which may hold no benchmark text."""
        return _digest(self.text)

    @cached_property
    def overlap_key(self) -> int:
        """Equal for texts that differ only in case, spacing and punctuation."""
        return _digest("".join(filter(str.isalnum, plain_form(self.text).lower())) or self.text)

    def with_targets(self, aspects: tuple[Aspect, ...], categories: tuple[Category, ...]) -> Self:
        """A copy that does not work out its forms and sentences again."""
        copy = replace(self, aspects=aspects, categories=categories)
        vars(copy).update(forms=self.forms, sentences=self.sentences)
        return copy

    def words_in(self, span: Span) -> range:
        """The indices of the words that a span touches."""
        first = bisect_right(self.words, span.start, key=lambda word: word.end)
        return range(first, bisect_left(self.words, span.end, key=lambda word: word.start))

    def span_of(self, words: range) -> Span:
        return Span(self.words[words[0]].start, self.words[words[-1]].end)

    def term(self, aspect: Aspect | Span) -> str:
        return self.text[aspect.start : aspect.end]


def require_short(text: str) -> None:
    classroom.limit(len(text), classroom.MOST_CHARACTERS, "characters")
    if len(text) > MAX_CHARACTERS:
        raise AbsaError(f"A text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")


def _digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)
