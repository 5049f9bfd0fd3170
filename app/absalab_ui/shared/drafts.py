"""One text's labels while they are being edited. They are kept in the address, so a reload loses nothing."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Literal, Self

from pydantic import BaseModel

from absalab.data.example import CONFLICT, Aspect, Example, Opinion, joint_polarity
from absalab.data.words import Span
from absalab_ui.shared import state

Polarity = Literal["negative", "neutral", "positive", "conflict"]
Role = Literal["aspect", "no term"] | Span  # what marked words are: an aspect, or an opinion on this term
_Fields = tuple[Span | None, Span | None, str | None, Polarity | None]  # an opinion's, short for the address
_KEY = "draft"


class Draft(BaseModel, frozen=True):
    data: str
    text: int  # its key
    revision: int | None = None  # of the correction from which the editing began
    aspects: tuple[tuple[int, int, Polarity | None], ...] = ()
    opinions: tuple[_Fields, ...] | None = None  # None in an older address, which leaves them as they are
    categories: tuple[Polarity | None, ...] = ()
    sentiment: Polarity | None = None
    marked: tuple[int, ...] = ()  # the words that were clicked, and wait for a polarity
    role: Role = "aspect"

    @classmethod
    def of(cls, data: str, example: Example, revision: int | None) -> Self:
        return cls(
            data=data,
            text=example.key,
            revision=revision,
            aspects=[(aspect.start, aspect.end, aspect.polarity) for aspect in example.aspects],
            opinions=_fields(_opinions_in(example)),
            categories=[category.polarity for category in example.categories],
            sentiment=example.sentiment,
        )

    def fits(self, example: Example) -> bool:
        """An address can be mistyped."""
        spans = [(start, end) for start, end, _ in self.aspects]
        spans += [opinion.words for opinion in self._opinions if opinion.words]
        return (
            self.text == example.key
            and len(self.categories) == len(example.categories)
            and all(0 <= start < end <= len(example.text) for start, end in spans)
            and all(0 <= word < len(example.words) for word in self.marked)
            and (isinstance(self.role, str) or self.role in spans[: len(self.aspects)])
        )

    def completed(self, example: Example) -> Self:
        """With the example's opinions, if the address named none."""
        if self.opinions is not None:
            return self
        draft = self.model_copy(update={"opinions": _fields(_opinions_in(example))})
        return draft.model_copy(update={"opinions": _fields(_opinions_in(draft.apply(example)))})

    def apply(self, example: Example) -> Example:
        """An aspect keeps its category, and an unchanged guess its probabilities."""
        known = {aspect.span: aspect for aspect in example.aspects}
        said_of = defaultdict(list)
        for opinion in self._opinions:
            said_of[opinion.aspect].append(opinion)
        aspects = []
        for start, end, polarity in self.aspects:
            span = Span(start, end)
            before = known.get(span, Aspect(start, end))
            category = Aspect.of(span, said_of[span]).category or before.category
            probabilities = before.probabilities if before.polarity == polarity else None
            aspects.append(Aspect(start, end, polarity, category, tuple(said_of[span]), probabilities))
        pairs = zip(example.categories, self.categories, strict=True)
        return replace(
            example,
            aspects=tuple(aspects),
            opinions_without_term=tuple(said_of[None]),
            categories=tuple(replace(category, polarity=polarity) for category, polarity in pairs),
            sentiment=self.sentiment,
        )

    def marked_span(self, example: Example) -> Span | None:
        return example.span_of(range(min(self.marked), max(self.marked) + 1)) if self.marked else None

    def marking(self, words: list[int]) -> Self:
        return self.model_copy(update={"marked": tuple(words), "role": self.role if words else "aspect"})

    def marking_as(self, role: Role) -> Self:
        return self.model_copy(update={"role": role})

    def adding(self, span: Span, polarity: Polarity) -> Self:
        """Makes the marked words what their role says."""
        if self.role == "aspect":
            return self._adding_aspect(span, polarity).marking([])
        term = self.role if isinstance(self.role, Span) else None
        return self.judging_opinion(term, span, polarity).marking([])

    def removing(self, span: Span) -> Self:
        """What is said of the aspect goes with it."""
        aspects = tuple(aspect for aspect in self.aspects if aspect[:2] != span)
        role = "aspect" if self.role == span else self.role
        return self._saying(span, []).model_copy(update={"aspects": aspects, "role": role})

    def judging(self, span: Span, polarity: Polarity) -> Self:
        """The aspect's opinions follow, unless they disagree: it then says which of them prevails."""
        said = self._said_of(span)
        followed = replace(Aspect.of(span, said), polarity=polarity).all_opinions if said else ()
        aspects = tuple((*span, polarity) if aspect[:2] == span else aspect for aspect in self.aspects)
        return self._saying(span, followed).model_copy(update={"aspects": aspects})

    def judging_opinion(self, term: Span | None, words: Span, polarity: Polarity) -> Self:
        """New words take the place of those on the same term that they overlap."""
        said = self._said_of(term)
        overlapped = [opinion for opinion in said if opinion.words and _overlap(opinion.words, words)]
        is_new = all(opinion.words != words for opinion in overlapped)
        if not is_new:
            judged = [
                replace(opinion, polarity=polarity) if opinion.words == words else opinion for opinion in said
            ]
            return self._revising(term, judged)
        categories = [opinion.category for opinion in overlapped or (said if term else [])]
        added = Opinion(term, words, next(iter(categories), None), polarity)
        return self._revising(term, [*(opinion for opinion in said if opinion not in overlapped), added])

    def removing_opinion(self, term: Span | None, words: Span) -> Self:
        return self._revising(term, [opinion for opinion in self._said_of(term) if opinion.words != words])

    def judging_category(self, index: int, polarity: Polarity) -> Self:
        categories = (*self.categories[:index], polarity, *self.categories[index + 1 :])
        return self.model_copy(update={"categories": categories})

    def judging_text(self, polarity: Polarity) -> Self:
        return self.model_copy(update={"sentiment": polarity})

    @property
    def _opinions(self) -> list[Opinion]:
        return [Opinion(*fields) for fields in self.opinions or ()]

    def _said_of(self, term: Span | None) -> list[Opinion]:
        return [opinion for opinion in self._opinions if opinion.aspect == term]

    def _saying(self, term: Span | None, said: Iterable[Opinion]) -> Self:
        others = [opinion for opinion in self._opinions if opinion.aspect != term]
        return self.model_copy(update={"opinions": _fields([*others, *said])})

    def _revising(self, term: Span | None, said: list[Opinion]) -> Self:
        """The aspect's polarity follows its opinions. While they go on disagreeing, it stays as it is."""
        before = joint_polarity(opinion.polarity for opinion in self._said_of(term))
        after = joint_polarity(opinion.polarity for opinion in said)
        revised = self._saying(term, said)
        if after is None or before == after == CONFLICT:
            return revised
        aspects = tuple((*aspect[:2], after) if aspect[:2] == term else aspect for aspect in self.aspects)
        return revised.model_copy(update={"aspects": aspects})

    def _adding_aspect(self, span: Span, polarity: Polarity) -> Self:
        """It takes the place of those that it overlaps, and what was said of them."""
        apart = [aspect for aspect in self.aspects if not _overlap(Span(*aspect[:2]), span)]
        aspects = sorted([*apart, (*span, polarity)], key=lambda aspect: aspect[:2])
        opinions = [
            replace(opinion, aspect=span) if opinion.aspect and _overlap(opinion.aspect, span) else opinion
            for opinion in self._opinions
        ]
        added = self.model_copy(update={"aspects": tuple(aspects), "opinions": _fields(opinions)})
        return added.judging(span, polarity)


def _opinions_in(example: Example) -> list[Opinion]:
    """But for those that only repeat an aspect's label."""
    on_terms = [opinion for aspect in example.aspects for opinion in aspect.opinions]
    return [*on_terms, *example.opinions_without_term]


def _fields(opinions: Iterable[Opinion]) -> tuple[tuple[object, ...], ...]:
    return tuple((opinion.aspect, opinion.words, opinion.category, opinion.polarity) for opinion in opinions)


def _overlap(first: Span, second: Span) -> bool:
    return first.start < second.end and second.start < first.end


def recall_draft(data: str) -> Draft | None:
    with suppress(ValueError):
        draft = Draft.model_validate_json(state.recall(_KEY))
        if draft.data == data:
            return draft
    return None


def remember_draft(draft: Draft | None) -> None:
    state.remember(_KEY, draft and draft.model_dump_json(exclude_defaults=True))
