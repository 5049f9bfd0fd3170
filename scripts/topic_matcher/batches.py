"""A few texts of one domain, topics as a user might word them, and which statement belongs to which."""

import re
from random import Random
from typing import NamedTuple

import numpy as np

from absalab.data.example import Example
from absalab.topics.naming import Topic
from absalab.topics.statements import Statement
from topic_matcher.categories import Wording
from topic_matcher.domains import Domain, Labelled

YES, NO, UNKNOWN = 1, 0, -1
_TEXTS = 11
_TERMS_AS_TOPICS = 3


class Batch(NamedTuple):
    examples: list[Example]
    statements: list[list[Statement]]  # by example
    polarities: list[str | None]  # by statement
    topics: list[Topic]
    belongs: np.ndarray  # [statements, topics]


def draw_batch(domain: Domain, chooser: Random) -> Batch:
    texts = [domain.draw(chooser) for _ in range(_TEXTS)]
    rows = [(text.example, labelled) for text in texts for labelled in text.statements]
    # A user may name something as narrow as "coffee", so some terms are topics too.
    with_terms = [labelled for _, labelled in rows if labelled.term]
    narrow = chooser.sample(with_terms, min(_TERMS_AS_TOPICS, len(with_terms)))
    belongs = [
        [_belongs(example, labelled, wording) for wording in domain.topics]
        + [_belongs_to_term(example, labelled, source) for source in narrow]
        for example, labelled in rows
    ]
    return Batch(
        [text.example for text in texts],
        [[_as_found(labelled.statement, chooser) for labelled in text.statements] for text in texts],
        [labelled.polarity for _, labelled in rows],
        [_worded(wording, chooser) for wording in domain.topics] + [Topic(source.term) for source in narrow],
        np.array(belongs),
    )


def _worded(wording: Wording, chooser: Random) -> Topic:
    count = min(chooser.choice((0, 0, 0, 1, 2, 3, 3)), len(wording.words))
    return Topic(chooser.choice(wording.names), tuple(chooser.sample(wording.words, count)))


def _as_found(statement: Statement, chooser: Random) -> Statement:
    """An analyser often misses the term, the opinion words or both."""
    return statement._replace(focus=tuple(part for part in statement.focus if chooser.random() < 0.7))


def _belongs(example: Example, labelled: Labelled, wording: Wording) -> int:
    if labelled.topics is None:
        return UNKNOWN
    if wording.names[0] in labelled.topics[:1]:
        return YES
    may_be_right = wording.names[0] in labelled.topics or _holds(example, labelled, wording.names)
    return UNKNOWN if may_be_right else NO


def _belongs_to_term(example: Example, labelled: Labelled, source: Labelled) -> int:
    if labelled.term == source.term:
        return YES
    if labelled.topics is None or source.topics is None or _holds(example, labelled, (source.term,)):
        return UNKNOWN
    return UNKNOWN if set(labelled.topics) & set(source.topics) else NO


def _holds(example: Example, labelled: Labelled, names: tuple[str, ...]) -> bool:
    """Whether a name stands in the statement: "the room was dirty" is about cleanliness, and about rooms."""
    clause = example.term(example.span_of(labelled.statement.clause)).lower()
    stems = (re.escape(name.lower().removesuffix("s")) for name in names)
    return any(re.search(rf"\b{stem}s?\b", f"{clause} {labelled.term}") for stem in stems)
