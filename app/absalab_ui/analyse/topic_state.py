"""A file's topics as they stand: the user's or suggested ones, matched with their marks, and checked."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import streamlit as st

from absalab.analysis.count_checks import CheckedCount, estimate
from absalab.analysis.topic_counts import SIDES, TopicCounts
from absalab.data import topic_journal
from absalab.data.corpora import Corpus
from absalab.data.example import POLARITIES, Example
from absalab.data.topic_journal import Place, Question, Verdict
from absalab.runs.run import Run
from absalab.topics.index import StatementIndex
from absalab.topics.marks import Mark, marked_rows
from absalab.topics.matching import Matches
from absalab.topics.naming import OTHER, Topic, Topics
from absalab.topics.suggesting import suggest_topics
from absalab_ui.analyse.statements import FileStatements, file_statements
from absalab_ui.shared import caches


@dataclass(frozen=True, eq=False)
class FileTopics:
    data: str
    statements: FileStatements
    topics: Topics  # empty only if none are named and none can be suggested
    are_suggested: bool
    marks: Mapping[Place, Verdict]  # on these topics
    version: Hashable  # changes whenever `matches` may have
    matches: Matches
    counts: TopicCounts

    def question(self, topic: str, polarity: str | None) -> Question:
        return Question(topic.casefold(), polarity, self.statements.fingerprint)


def named_topics(data: str) -> Topics:
    return tuple(Topic(*stored) for stored in topic_journal.topics(data))


def file_topics(corpus: Corpus, run: Run, extractor: Run | None) -> FileTopics:
    """Quick, once the file has been read."""
    return topics_now(corpus.plain_name, file_statements(corpus, run, extractor))


def topics_now(data: str, statements: FileStatements) -> FileTopics:
    named = named_topics(data)
    topics = named or _suggested(statements)
    names = {topic.name.casefold() for topic in topics}
    marks = {place: verdict for place, verdict in topic_journal.marks(data).items() if place.topic in names}
    version = (statements.key, topics, tuple(marks.items()))
    matches, counts = caches.latest("matches", version, lambda: _match(statements, topics, marks))
    return FileTopics(data, statements, topics, not named, marks, version, matches, counts)


def analysed_with_topics(corpus: Corpus, run: Run, extractor: Run | None) -> tuple[list[Example], Topics]:
    """As `analysed_texts`, with each answer's `topics` filled; and the topics in use."""
    found = file_topics(corpus, run, extractor)
    answers = found.statements.answers

    def fill() -> list[Example]:
        pairs = zip(answers, found.matches.mentions(), strict=True)
        return [replace(answer, topics=mentions) for answer, mentions in pairs]

    return caches.latest(
        "answers with topics", found.version, fill
    ) if found.topics else answers, found.topics


def checked_counts(found: FileTopics) -> list[CheckedCount]:
    """One for each count of which the user has checked a round or more."""
    samples = topic_journal.samples(found.data)
    checked = []
    for topic in found.topics:
        for polarity in SIDES.values():
            sample = samples.get(found.question(topic.name, polarity))
            estimated = estimate(sample.sizes, sample.drawn, sample.answers) if sample else None
            if estimated:
                count = found.counts.count(topic.name, polarity)
                checked.append(CheckedCount(topic.name, polarity, count, estimated))
    return checked


def _suggested(statements: FileStatements) -> Topics:
    def suggest() -> Topics:
        with st.spinner("Choosing topics to suggest…"):
            return suggest_topics(statements.answers, statements.matcher, index=statements.index)

    return caches.latest("suggested topics", statements.key, suggest)


def _match(
    statements: FileStatements, topics: Topics, marks: Mapping[Place, Verdict]
) -> tuple[Matches, TopicCounts]:
    index = _with_marked_polarities(statements.index, marks)
    if topics:
        taught = [Mark(*place, verdict.is_right) for place, verdict in marks.items()]
        matches = Matches.of(index, topics, statements.matcher, taught)
    else:
        matches = Matches(index, (OTHER,), index.is_opinion[:, None].astype(np.float32))
    review = statements.review_of_text[index.review]
    return matches, TopicCounts(
        matches.names, matches.scores, matches.counted, index.polarity, review, statements.reviews
    )


def _with_marked_polarities(index: StatementIndex, marks: Mapping[Place, Verdict]) -> StatementIndex:
    corrected = {
        Mark(*place, verdict.is_right): POLARITIES.index(verdict.polarity)
        for place, verdict in marks.items()
        if verdict.polarity
    }
    polarity = index.polarity.copy()
    for row, mark in marked_rows(index, list(corrected)).items():
        polarity[row] = corrected[mark]
    return replace(index, polarity=polarity)
