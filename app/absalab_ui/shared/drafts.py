"""One text's labels while they are being edited. They are kept in the address, so a reload loses nothing."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal, Self

from pydantic import BaseModel

from absalab.data.example import Aspect, Example
from absalab.data.words import Span
from absalab_ui.shared import state

Polarity = Literal["negative", "neutral", "positive", "conflict"]
_KEY = "draft"


class Draft(BaseModel, frozen=True):
    data: str
    text: int  # its key
    revision: int | None = None  # of the correction from which the editing began
    aspects: tuple[tuple[int, int, Polarity | None], ...] = ()
    categories: tuple[Polarity | None, ...] = ()
    sentiment: Polarity | None = None
    marked: tuple[int, ...] = ()  # the words that were clicked, and wait for a polarity

    @classmethod
    def of(cls, data: str, example: Example, revision: int | None) -> Self:
        return cls(
            data=data,
            text=example.key,
            revision=revision,
            aspects=[(aspect.start, aspect.end, aspect.polarity) for aspect in example.aspects],
            categories=[category.polarity for category in example.categories],
            sentiment=example.sentiment,
        )

    def fits(self, example: Example) -> bool:
        """An address can be mistyped."""
        return (
            self.text == example.key
            and len(self.categories) == len(example.categories)
            and all(0 <= start < end <= len(example.text) for start, end, _ in self.aspects)
            and all(0 <= word < len(example.words) for word in self.marked)
        )

    def apply(self, example: Example) -> Example:
        """An aspect keeps its category and opinion words, and an unchanged guess its probabilities."""
        known = {aspect.span: aspect for aspect in example.aspects}
        aspects = []
        for start, end, polarity in self.aspects:
            aspect = known.get(Span(start, end), Aspect(start, end))
            is_changed = aspect.polarity != polarity
            aspects.append(replace(aspect, polarity=polarity, probabilities=None) if is_changed else aspect)
        pairs = zip(example.categories, self.categories, strict=True)
        categories = tuple(replace(category, polarity=polarity) for category, polarity in pairs)
        return replace(example, aspects=tuple(aspects), categories=categories, sentiment=self.sentiment)

    def marked_span(self, example: Example) -> Span | None:
        return example.span_of(range(min(self.marked), max(self.marked) + 1)) if self.marked else None

    def marking(self, words: list[int]) -> Self:
        return self.model_copy(update={"marked": tuple(words)})

    def adding(self, span: Span, polarity: Polarity) -> Self:
        """The new aspect takes the place of those that it overlaps."""
        apart = [aspect for aspect in self.aspects if aspect[1] <= span.start or span.end <= aspect[0]]
        aspects = sorted([*apart, (*span, polarity)], key=lambda aspect: aspect[:2])
        return self.model_copy(update={"aspects": tuple(aspects), "marked": ()})

    def removing(self, span: Span) -> Self:
        return self.model_copy(
            update={"aspects": tuple(aspect for aspect in self.aspects if aspect[:2] != span)}
        )

    def judging(self, span: Span, polarity: Polarity) -> Self:
        aspects = ((*span, polarity) if aspect[:2] == span else aspect for aspect in self.aspects)
        return self.model_copy(update={"aspects": tuple(aspects)})

    def judging_category(self, index: int, polarity: Polarity) -> Self:
        categories = (*self.categories[:index], polarity, *self.categories[index + 1 :])
        return self.model_copy(update={"categories": categories})

    def judging_text(self, polarity: Polarity) -> Self:
        return self.model_copy(update={"sentiment": polarity})


def recall_draft(data: str) -> Draft | None:
    with suppress(ValueError):
        draft = Draft.model_validate_json(state.recall(_KEY))
        if draft.data == data:
            return draft
    return None


def remember_draft(draft: Draft | None) -> None:
    state.remember(_KEY, draft and draft.model_dump_json(exclude_defaults=True))
