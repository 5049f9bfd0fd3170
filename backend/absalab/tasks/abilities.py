"""What an annotator can do. Pages ask this, and never for a task's name or its labels."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self


@dataclass(frozen=True)
class Abilities:
    finds_terms: bool = False
    judges_terms: bool = False  # gives each term a polarity of its own
    finds_opinions: bool = False  # the words that state them, each linked to its term
    judges_categories: bool = False
    judges_texts: bool = False  # gives a whole text a polarity
    may_call_texts_neutral: bool = False
    categories: tuple[str, ...] = ()  # the only ones that it judges, if it has such a list
    views: frozenset[str] = field(default_factory=frozenset)  # their kinds
    has_embeddings: bool = False  # so its answers can be traced to the words
    can_be_told_terms: bool = False  # it answers for a given term, even one that it would not have found

    @classmethod
    def together(cls, parts: Iterable["Abilities"]) -> Self:
        """Whatever any of the parts can do."""
        return cls(**{name: value for part in parts for name, value in vars(part).items() if value})

    @property
    def needs_terms(self) -> bool:
        """Whether another annotator must find the terms of a raw text for it."""
        return self.judges_terms and not self.finds_terms

    @property
    def knows_terms(self) -> bool:
        return self.finds_terms or self.judges_terms

    @property
    def answers_for_a_term(self) -> bool:
        """With a polarity, if only that of the whole text."""
        return self.can_be_told_terms and (self.judges_terms or self.judges_texts)
