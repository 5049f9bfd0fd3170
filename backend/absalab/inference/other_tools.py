"""Annotators that have no model here: a file of predictions, and a Python function."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from absalab.analysis.matching import match_predictions
from absalab.data import frames, readers
from absalab.data.corpora import Corpus
from absalab.data.example import Example
from absalab.errors import AbsaError
from absalab.tasks.abilities import Abilities
from absalab.tasks.opinions import has_opinion_words

Predict = Callable[[list[str]], Iterable[Mapping[str, Any]]]  # from texts to a record for each
_ANY_ANSWER = Abilities(
    finds_terms=True,
    judges_terms=True,
    finds_opinions=True,
    judges_categories=True,
    judges_texts=True,
    may_call_texts_neutral=True,
)


@dataclass(frozen=True)
class Predictions:
    """Answers that were made elsewhere. They are looked up by their text."""

    name: str
    answers: Sequence[Example]
    run: None = None

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        return cls(corpus.name, corpus.for_scoring())

    @cached_property
    def abilities(self) -> Abilities:
        """Those that its answers show. One that never found anything may have any."""
        aspects = [aspect for answer in self.answers for aspect in answer.aspects]
        sentiments = {answer.sentiment for answer in self.answers} - {None}
        shown = Abilities(
            finds_terms=bool(aspects),
            judges_terms=any(aspect.polarity for aspect in aspects),
            finds_opinions=any(map(has_opinion_words, self.answers)),
            judges_categories=any(answer.categories for answer in self.answers),
            judges_texts=bool(sentiments) or any(answer.soft_sentiment for answer in self.answers),
            may_call_texts_neutral="neutral" in sentiments,
        )
        return _ANY_ANSWER if shown == Abilities() else shown

    def annotate(
        self, examples: Sequence[Example], given_terms: bool = False, fast: bool = False
    ) -> list[Example]:
        answers = match_predictions(examples, self.answers)
        return [
            replace(answer or Example("", example.text, example.words), id=example.id, extra=example.extra)
            for answer, example in zip(answers, examples, strict=True)
        ]

    def cautions(self, examples: Sequence[Example]) -> list[str]:
        texts = [example for example in examples if example.words]
        missing = match_predictions(texts, self.answers).count(None)
        lacking = f"{self.name} lacks {missing:,} of these {len(texts):,} texts. They count as missed."
        return [lacking] if missing else []


@dataclass(frozen=True)
class Function:
    """Only its answers show what it can do, so it is scored through `predictions`."""

    predict: Predict
    abilities: Abilities = _ANY_ANSWER
    run: None = None

    @property
    def name(self) -> str:
        return getattr(self.predict, "__name__", type(self.predict).__name__)

    def annotate(
        self, examples: Sequence[Example], given_terms: bool = False, fast: bool = False
    ) -> list[Example]:
        return self.predictions(examples).annotate(examples)

    def cautions(self, examples: Sequence[Example]) -> list[str]:
        return []

    def predictions(self, examples: Sequence[Example]) -> Predictions:
        """It is called once, with each distinct text."""
        texts = list(dict.fromkeys(example.text for example in examples if example.words))
        if not texts:
            return Predictions(self.name, [])
        records = [
            {"aspects": [], **record, "text": text, "id": str(number)}
            for number, (text, record) in enumerate(zip(texts, self._records(texts), strict=True))
        ]
        answers, receipt = readers.read_bytes(frames.as_json(records), f"What {self.name} returned")
        if receipt.skipped:
            raise AbsaError(f"{self.name} returned a faulty record: {min(receipt.skipped).reason}")
        return Predictions(self.name, answers)

    def _records(self, texts: list[str]) -> list[Mapping[str, Any]]:
        returned = self.predict(list(texts))
        records = list(returned) if isinstance(returned, Iterable) else []
        if len(records) != len(texts) or not all(isinstance(record, Mapping) for record in records):
            raise AbsaError(
                f"{self.name} was given {len(texts):,} texts, and must return a list with a dictionary for "
                'each, such as {"aspects": [{"term": "soup", "polarity": "negative"}]}.'
            )
        return records
