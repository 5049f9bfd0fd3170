"""Predictions for a person to read in a terminal."""

from collections.abc import Iterator, Mapping

from absalab.data.brackets import format_brackets
from absalab.data.example import Aspect, Example
from absalab.data.reviews import Review


def in_words(rows: list[Review]) -> Iterator[str]:
    for row in rows:
        for column, example in row.examples.items():
            heading = f"{column}: {example.text}" if len(row.examples) > 1 else example.text
            lines = [heading, *(list(_answers(example)) or ["no aspect found"]), *_topics(example)]
            yield "\n  ".join(map(_printable, lines))


def _answers(example: Example) -> Iterator[str]:
    for aspect in example.aspects:
        place = f"{example.term(aspect)} ({aspect.start}:{aspect.end})"
        yield _judged(place, aspect.polarity, aspect.probabilities) + _reasons(example, aspect)
    for opinion in example.opinions_without_term:
        if opinion.words:
            yield f'no term: {opinion.polarity}, for "{example.term(opinion.words)}"'
    for category in example.categories:
        yield _judged(category.name, category.polarity, category.probabilities)
    if example.sentiment:
        yield _judged("the whole text", example.sentiment, example.soft_sentiment)
    if example.tree and example.tree[-1].probabilities:
        yield format_brackets(example)


def _topics(example: Example) -> Iterator[str]:
    for mention in example.topics or ():
        yield f'topic {mention.topic}: {mention.polarity}, for "{example.term(mention.span)}"'


def _judged(what: str, polarity: str | None, shares: Mapping[str, float] | None) -> str:
    if polarity and shares and polarity in shares:
        return f"{what}: {polarity}, {shares[polarity]:.0%}"
    return f"{what}: {polarity or 'found'}"


def _reasons(example: Example, aspect: Aspect) -> str:
    reasons = [
        f'"{example.term(opinion.words)}"' + f" ({opinion.polarity})" * (opinion.polarity != aspect.polarity)
        for opinion in aspect.opinions
        if opinion.words
    ]
    return f", for {', '.join(reasons)}" if reasons else ""


def _printable(line: str) -> str:
    """Control characters in a review could otherwise drive the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)
