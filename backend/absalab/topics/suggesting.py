"""Topics to start from, for a user who has named none."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from absalab.data.example import Example
from absalab.topics.index import StatementIndex
from absalab.topics.matcher import Matcher
from absalab.topics.naming import MOST_CHARACTERS, Topic, Topics
from absalab.topics.statements import statements_of

# Reviews talk about these without naming them, so no count of terms would bring them up.
_QUALITIES = (
    "atmosphere", "cleanliness", "comfort", "delivery", "design", "durability", "ease of use", "facilities",
    "fit", "food and drink", "location", "noise", "performance", "price", "quality", "safety", "service",
    "size", "smell", "staff", "taste", "waiting time",
)  # fmt: skip
_OVERALL = "overall"
_MOST_REVIEWS = 2000
_TERMS_TRIED, _WORDS_TRIED = 40, 15
_LEAST_SHARE = 0.015  # of the opinions, that a further topic must add
_EXAMPLE_WORDS = 3
_Review = TypeVar("_Review")


def suggest_topics(
    answers: Sequence[Example], matcher: Matcher, most: int = 8, index: StatementIndex | None = None
) -> Topics:
    """Each is the name that covers most of the opinions which those before it leave. There may be none.

    `index`, if given, is that of all the answers.
    """
    sample = spread_sample(answers)
    index = StatementIndex.in_chunks(sample, matcher) if index is None else index.every(_step(answers))
    terms, words = _terms_and_words(sample)
    common_terms = [
        term for term, count in Counter(filter(None, terms)).most_common(_TERMS_TRIED) if count > 1
    ]
    names = list(dict.fromkeys([*_QUALITIES, *common_terms]))
    # A verdict on the whole thing, such as "great hotel", would otherwise make "hotel" the first topic.
    verdicts, *cosines = index.dot(matcher.topic_vectors([Topic(name) for name in (_OVERALL, *names)])).T
    is_specific = index.is_opinion & (verdicts < matcher.cut)
    fit = (np.transpose(cosines) - matcher.cut).clip(0) * is_specific[:, None]  # [statements, names]
    least = max(2, _LEAST_SHARE * index.is_opinion.sum())
    suggested: list[Topic] = []
    while len(suggested) < most:
        best = int(fit.sum(0).argmax())
        covered = np.flatnonzero(fit[:, best])
        if len(covered) < least:
            break
        said = Counter(phrase for row in covered for phrase in (terms[row], words[row]))
        suggested.append(Topic(names[best], _example_words(names[best], said, matcher)))
        fit[covered] = 0
    return tuple(suggested)


def spread_sample(reviews: Sequence[_Review]) -> Sequence[_Review]:
    """As many as a suggestion needs, from all over the file."""
    return reviews[:: _step(reviews)]


def _step(reviews: Sequence[object]) -> int:
    return len(reviews) // _MOST_REVIEWS + 1


def _terms_and_words(answers: Sequence[Example]) -> tuple[list[str], list[str]]:
    """Each statement's term and its opinion words, or "" where it has none."""
    terms, words = [], []
    for answer in answers:
        for opinion in (statement.opinion for statement in statements_of(answer)):
            terms.append(_plain(answer.term(opinion.aspect)) if opinion and opinion.aspect else "")
            words.append(_plain(answer.term(opinion.words)) if opinion and opinion.words else "")
    return terms, words


def _plain(text: str) -> str:
    """Empty if it could not be typed back in as a topic."""
    plain = " ".join(text.lower().split())
    is_simple = plain.replace(" ", "").replace("-", "").isalpha()
    return plain if is_simple and len(plain) <= MOST_CHARACTERS and plain != "other" else ""


def _example_words(name: str, said: Counter[str], matcher: Matcher) -> tuple[str, ...]:
    """The commonest that belong to the topic by themselves, as "great" does not."""
    common = [phrase for phrase, count in said.most_common(_WORDS_TRIED) if phrase and count > 1]
    others = [phrase for phrase in common if name.removesuffix("s") not in phrase]
    topic, *vectors = matcher.topic_vectors([Topic(phrase) for phrase in (name, *others)])
    telling = [phrase for phrase, vector in zip(others, vectors, strict=True) if vector @ topic > matcher.cut]
    return tuple(telling[:_EXAMPLE_WORDS])
