"""What the matcher learns from: model-written phrases, and the categories of four corpora."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

from absalab.data.corpora import open_corpus
from absalab.data.example import Example
from absalab.data.words import Span
from absalab.topics.statements import Statement, statements_of
from topic_matcher.categories import Wording, topics_matching, wordings

OVERALL = "overall"  # a verdict on the whole thing, which is a topic only for a user who names it
CORPORA = {
    "memd/books": "book",
    "memd/clothing": "clothes",
    "acos/laptop": "laptop",
    "m-absa/coursera/en": "course",
}
_WRITTEN = Path(__file__).with_name("written")
_SIGNS = {"+": "positive", "-": "negative", "0": "neutral"}
_JOINTS = (", ", ", ", " but ", ", but ", " and ", ", and ", " - ")
_BRACKETS = re.compile(r"\[([^\]]+)\]")


class Labelled(NamedTuple):
    statement: Statement
    topics: Sequence[str] | None  # its own, then any that would not be wrong. None: they are not known.
    polarity: str | None
    term: str = ""


class Text(NamedTuple):
    example: Example
    statements: list[Labelled]


class Domain(NamedTuple):
    name: str
    topics: list[Wording]
    draw: Callable[[Random], Text]


class _Phrase(NamedTuple):
    text: str  # with its term and opinion words in square brackets
    topics: tuple[str, ...]
    polarity: str


def written_domains() -> list[Domain]:
    return [_written(file) for file in sorted(_WRITTEN.glob("*.txt"))]


def corpus_domain(corpus: str) -> Domain:
    texts = [_from_corpus(corpus, example) for example in open_corpus(corpus).examples("train")]
    usable = [text for text in texts if text.statements and len(text.example.words) <= 40]
    return Domain(
        corpus, [*wordings(corpus), _overall(CORPORA[corpus])], lambda chooser: chooser.choice(usable)
    )


def _overall(thing: str) -> Wording:
    names = (OVERALL, thing, thing, "general", "overall experience")
    return Wording(names, ("recommend", "love it", "disappointing", "great"))


def _from_corpus(corpus: str, example: Example) -> Text:
    def topics_of(category: str | None) -> list[str] | None:
        is_verdict = bool(category) and str(category).lower().endswith("general")
        return topics_matching(corpus, category or "") or ([OVERALL] if is_verdict else None)

    is_about_a_topic = any(topics_of(opinion.category) != [OVERALL] for opinion in example.opinions)
    labelled = []
    for statement in statements_of(example):
        opinion = statement.opinion
        if opinion:
            term = example.term(opinion.aspect).lower() if opinion.aspect else ""
            labelled.append(Labelled(statement, topics_of(opinion.category), opinion.polarity, term))
        elif not is_about_a_topic:
            labelled.append(Labelled(statement, ("", OVERALL), None))
    return Text(example, labelled)


def _written(file: Path) -> Domain:
    """A line `= names : words` begins a topic. Each phrase under it follows its sign: `+`, `-` or `0`."""
    topics, phrases = [_overall(file.stem.replace("-", " "))], []
    for line in filter(None, file.read_text(encoding="utf-8").splitlines()):
        sign, _, text = line.partition(" ")
        if sign != "=":
            is_narration = topics[-1].names[0] == "none" and "[" not in text
            own = OVERALL if topics[-1].names[0] == "none" else topics[-1].names[0]
            phrases.append(_Phrase(text, () if is_narration else (own,), _SIGNS[sign]))
        else:
            topics.append(Wording.parse(text))
    named = [topic for topic in topics if topic.names[0] != "none"]
    return Domain(file.stem, named, partial(_joined, phrases))


def _joined(phrases: list[_Phrase], chooser: Random) -> Text:
    """One sentence of up to three phrases, so that a statement's vector learns to ignore its neighbours."""
    text, placed = "", []
    for phrase in chooser.sample(phrases, chooser.randint(1, 3)):
        text = text and text.rstrip(".!") + chooser.choice(_JOINTS)
        start, marked = len(text), []
        for place, part in enumerate(_BRACKETS.split(phrase.text)):
            marked += [Span(len(text), len(text) + len(part))] * (place % 2)
            text += part
        placed.append((phrase, Span(start, len(text)), marked))
    example = Example.from_text(text + chooser.choice(("", ".", ".", "!")))
    labelled = []
    for phrase, whole, marked in placed:
        statement = Statement(example.words_in(whole), tuple(map(example.words_in, marked)))
        term = example.term(marked[0]).lower() if len(marked) == 2 else ""
        labelled.append(Labelled(statement, phrase.topics, phrase.polarity, term))
    return Text(example, labelled)
