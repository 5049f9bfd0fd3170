"""The statements of many reviews with their vectors. Topics can change without reading them again."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from absalab.data.example import POLARITIES, Example, Opinion
from absalab.topics.keywords import WORDS_KEPT, word_hashes
from absalab.topics.matcher import Matcher
from absalab.topics.statements import statements_of

_CHUNK = 256  # reviews


@dataclass(frozen=True)
class StatementIndex:
    """`keys` has a row for each review. The others have one for each statement, in the reviews' order."""

    keys: np.ndarray  # each review's `Example.key`
    review: np.ndarray  # the place of the statement's review
    start: np.ndarray  # offsets of the words that show it
    end: np.ndarray
    polarity: np.ndarray  # an index of POLARITIES
    is_opinion: np.ndarray  # false for a clause in which the analyser found none
    words: np.ndarray  # [statements, WORDS_KEPT], as hashes
    vectors: np.ndarray  # [statements, width], in float16

    @classmethod
    def of(cls, answers: Sequence[Example], matcher: Matcher) -> Self:
        """From a few hundred of an analyser's answers at a time; `joined` puts the parts together."""
        statements = [statements_of(answer) for answer in answers]
        vectors = matcher.vectors(answers, statements)
        places = [place for place, found in enumerate(statements) for _ in found]
        flat = [statement for found in statements for statement in found]
        spans = [statement.span(answers[place]) for place, statement in zip(places, flat, strict=True)]
        words = [word_hashes(answers[place], said) for place, said in zip(places, flat, strict=True)]
        start, end = np.array(spans, np.int32).reshape(-1, 2).T
        stated = np.array([_polarity_index(said.opinion) for said in flat], np.int8)
        return cls(
            keys=np.array([answer.key for answer in answers], np.int64),
            review=np.array(places, np.int32),
            start=start,
            end=end,
            polarity=np.where(stated < 0, matcher.polarities(vectors), stated).astype(np.int8),
            is_opinion=np.array([statement.opinion is not None for statement in flat], bool),
            words=np.array(words, np.uint32).reshape(-1, WORDS_KEPT),
            vectors=vectors.astype(np.float16),
        )

    @classmethod
    def in_chunks(cls, answers: Sequence[Example], matcher: Matcher) -> Self:
        """From any number of answers."""
        firsts = range(0, len(answers) or 1, _CHUNK)
        return cls.joined([cls.of(answers[first : first + _CHUNK], matcher) for first in firsts])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Of one part or more."""
        names = [field.name for field in fields(cls)]
        columns = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
        first_reviews = np.cumsum([0, *(len(part.keys) for part in parts[:-1])], dtype=np.int32)
        columns["review"] += np.repeat(first_reviews, [len(part) for part in parts])
        return cls(**columns)

    def __len__(self) -> int:
        return len(self.review)

    def every(self, step: int) -> Self:
        """The index of `reviews[::step]`."""
        is_kept = self.review % step == 0
        columns = {field.name: getattr(self, field.name)[is_kept] for field in fields(self)[1:]}
        return type(self)(self.keys[::step], **columns | {"review": columns["review"] // step})

    def dot(self, directions: np.ndarray) -> np.ndarray:
        """`[statements, directions]`. In blocks, so that the vectors are never all in float32 at once."""
        blocks = np.array_split(self.vectors, len(self) // 10_000 + 1)
        return np.concatenate(
            [block.astype(np.float32) @ directions.T.astype(np.float32) for block in blocks]
        )


def _polarity_index(opinion: Opinion | None) -> int:
    return POLARITIES.index(opinion.polarity) if opinion and opinion.polarity in POLARITIES else -1
