"""The one record that readers make and models take."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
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
class Opinion:
    """One thing that a text says. In "tasty but cold soup" there are two, on the same aspect."""

    aspect: Span | None = None  # None: no term names it, as in "Far too dear"
    words: Span | None = None  # None: no words state it, as in "We waited an hour for the soup"
    category: str | None = None
    polarity: str | None = None


@dataclass(frozen=True, slots=True)
class Aspect:
    """One mention of an aspect term. A span that cuts a word keeps its offsets; models see the whole word.

    `Aspect.of` derives the polarity and the category from opinions. Giving them, here or to `replace`,
    labels the aspect as a whole, and its opinions follow. So the two never contradict each other.
    """

    start: int
    end: int
    polarity: str | None = None  # None: the term is marked but not judged
    category: str | None = None  # the first that its opinions name
    opinions: tuple[Opinion, ...] = ()  # those with words first; empty if the fields above say it all
    probabilities: Mapping[str, float] | None = field(default=None, compare=False)  # predictions only

    def __post_init__(self) -> None:
        if self.opinions:
            object.__setattr__(self, "opinions", self._opinions_in_line())

    @classmethod
    def of(cls, span: Span, opinions: Iterable[Opinion]) -> Self:
        ordered = _words_first(opinions)
        polarity = joint_polarity(opinion.polarity for opinion in ordered)
        return cls(*span, polarity, _first_category(ordered), ordered)

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def opinion_words(self) -> tuple[Span, ...]:
        return tuple(dict.fromkeys(opinion.words for opinion in self.opinions if opinion.words))

    @property
    def all_opinions(self) -> tuple[Opinion, ...]:
        """A label on the term alone is an opinion too, which has no words."""
        if self.opinions or not (self.polarity or self.category):
            return self.opinions
        return (Opinion(self.span, None, self.category, self.polarity),)

    def _opinions_in_line(self) -> tuple[Opinion, ...]:
        opinions = _words_first(self.opinions)
        shared: dict[str, Any] = {"aspect": self.span}
        # Opinions that disagree keep their sides: the aspect's polarity then says which prevails, if any.
        disagree = len({opinion.polarity for opinion in opinions} - {None}) > 1
        if not (disagree and self.polarity):
            shared["polarity"] = self.polarity
        if self.category != _first_category(opinions):
            shared["category"] = self.category
        opinions = tuple(dict.fromkeys(replace(opinion, **shared) for opinion in opinions))
        return () if len(opinions) == 1 and not opinions[0].words else opinions


def joint_polarity(polarities: Iterable[str | None]) -> str | None:
    """The polarity on which they agree, or else `conflict`."""
    stated = set(polarities) - {None}
    return CONFLICT if len(stated) > 1 else next(iter(stated), None)


def _words_first(opinions: Iterable[Opinion]) -> tuple[Opinion, ...]:
    return tuple(sorted(opinions, key=lambda opinion: opinion.words is None))


def _first_category(opinions: Iterable[Opinion]) -> str | None:
    return next((opinion.category for opinion in opinions if opinion.category), None)


@dataclass(frozen=True, slots=True)
class Category:
    """What a whole text makes of a category, which it need not name."""

    name: str
    polarity: str | None = None
    probabilities: Mapping[str, float] | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class TopicMention:
    """Words of a text that are about one of the user's topics."""

    topic: str
    polarity: str
    score: float  # from a half, for a doubtful match, to 1
    start: int
    end: int

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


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
    opinions_without_term: tuple[Opinion, ...] = ()
    topics: tuple[TopicMention, ...] | None = None  # None: no topics were looked for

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

    @property
    def letters(self) -> list[int]:
        """The offsets of its letters and digits, by which two copies of a text are lined up."""
        return [place for place, character in enumerate(self.text) if character.isalnum()]

    @property
    def opinions(self) -> tuple[Opinion, ...]:
        """Those on each aspect in turn, and then those with no term."""
        on_terms = (opinion for aspect in self.aspects for opinion in aspect.all_opinions)
        return (*on_terms, *self.opinions_without_term)

    def unlabelled(self) -> Self:
        """What a model may be asked: the terms, the categories and the parse, with no answer."""
        return replace(
            self,
            aspects=tuple(Aspect(*aspect.span, category=aspect.category) for aspect in self.aspects),
            opinions_without_term=(),
            topics=None,
            categories=tuple(Category(category.name) for category in self.categories),
            sentiment=None,
            soft_sentiment=None,
            tree=self.tree and tuple(Node(node.first, node.stop, node.children) for node in self.tree),
        )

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
