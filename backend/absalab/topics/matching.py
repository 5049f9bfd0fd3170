"""Which statements belong to which topics."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from absalab.data.example import POLARITIES, Example, TopicMention
from absalab.topics.index import StatementIndex
from absalab.topics.keywords import holds_keyword
from absalab.topics.marks import Mark, corrected, sigmoid
from absalab.topics.matcher import Matcher
from absalab.topics.naming import OTHER, Topic

_SCALE = 12.0  # from a likeness to a logit
# These were chosen on domains that the matcher had not seen.
_KEYWORD_BONUS, _OPINION_BONUS = 0.25, 0.08
_CONTRAST, _USUAL_COSINE = 0.7, 0.25
_RIVAL_MARGIN = 0.1  # a statement's second topic counts only if it is this close to the first


@dataclass(frozen=True)
class Matches:
    index: StatementIndex
    names: tuple[str, ...]  # the user's topics, and last OTHER
    scores: np.ndarray  # [statements, names], from 0 to 1. Above a half, a statement counts for the topic.

    @classmethod
    def of(
        cls, index: StatementIndex, topics: Sequence[Topic], matcher: Matcher, marks: Sequence[Mark] = ()
    ) -> Self:
        has_keyword = holds_keyword(index.words, topics)
        likeness = likeness_of(index, topics, matcher) + _KEYWORD_BONUS * has_keyword
        best = likeness.max(1, keepdims=True)
        # "Parking cost a fortune" is most like price, but whoever named parking wants it counted there too.
        has_no_rival = (likeness == best) | has_keyword
        bars = np.where(has_no_rival, matcher.cut, np.maximum(matcher.cut, best - _RIVAL_MARGIN))
        logits = _SCALE * (likeness - bars)
        by_topic = [
            [mark for mark in marks if mark.topic.casefold() == name.casefold()] for name, _ in topics
        ]
        scores = sigmoid(corrected(index, logits, by_topic))
        other = np.where(index.is_opinion, 1 - scores.max(1), 0)
        return cls(index, (*(topic.name for topic in topics), OTHER), np.column_stack([scores, other]))

    @cached_property
    def counted(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows and columns of `scores` that count: a review's best for each topic and polarity.

        Where it has an opinion on a topic, its other clauses on that topic count only if marked.
        """
        index = self.index
        rows, columns = np.nonzero(self.scores > 0.5)
        pairs = index.review[rows].astype(np.int64) * len(self.names) + columns  # of a review and a topic
        is_kept = index.is_opinion[rows] | ~np.isin(pairs, pairs[index.is_opinion[rows]])
        is_kept |= self.scores[rows, columns] == 1
        rows, columns, pairs = rows[is_kept], columns[is_kept], pairs[is_kept]
        best_first = np.argsort(-self.scores[rows, columns], kind="stable")
        sides = pairs * len(POLARITIES) + index.polarity[rows]
        chosen = np.sort(best_first[np.unique(sides[best_first], return_index=True)[1]])
        return rows[chosen], columns[chosen]

    def mentions(self) -> list[tuple[TopicMention, ...]]:
        """For each review."""
        index = self.index
        rows, columns = self.counted
        found: list[list[TopicMention]] = [[] for _ in index.keys]
        cells = (index.review, index.polarity, index.start, index.end)
        facts = zip(
            columns, self.scores[rows, columns], *(cell[rows].tolist() for cell in cells), strict=True
        )
        for column, score, review, polarity, start, end in facts:
            found[review].append(
                TopicMention(self.names[column], POLARITIES[polarity], float(score), start, end)
            )
        return list(map(tuple, found))


def likeness_of(index: StatementIndex, topics: Sequence[Topic], matcher: Matcher) -> np.ndarray:
    """`[statements, topics]`, by meaning alone."""
    cosines = index.dot(matcher.topic_vectors(topics))
    # Whatever is said of a course is somewhat like all of a course's topics, and that tells nothing.
    excess = cosines - _USUAL_COSINE
    to_the_others = (excess.sum(1, keepdims=True) - excess) / len(topics)
    return cosines - _CONTRAST * to_the_others + _OPINION_BONUS * index.is_opinion[:, None]


def with_topics(answers: Sequence[Example], topics: Sequence[Topic], matcher: Matcher) -> list[Example]:
    """For a few hundred of an analyser's answers at a time."""
    mentions = Matches.of(StatementIndex.of(answers, matcher), topics, matcher).mentions()
    return [replace(answer, topics=found) for answer, found in zip(answers, mentions, strict=True)]
