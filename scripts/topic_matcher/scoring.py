"""Micro-F1 of the topics of each sentence."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from absalab.data.corpora import open_corpus
from absalab.data.example import Example
from absalab.inference.pipeline import Pipeline
from absalab.topics.index import StatementIndex
from absalab.topics.keywords import holds_keyword
from absalab.topics.matcher import Matcher
from absalab.topics.matching import Matches
from absalab.topics.naming import OTHER, Topic
from topic_matcher.categories import gold_topics, wordings

Labels = list[set[tuple[str, str | None]]]  # for each sentence, its topics with their polarities
EXAMPLE_WORDS = (0, 3)
_CUTS = np.arange(0.4, 0.71, 0.02).round(2).tolist()


class Answered(NamedTuple):
    corpus: str
    gold: Labels
    answers: list[Example]

    def topics(self, words: int) -> list[Topic]:
        return [wording.as_topic(words) for wording in wordings(self.corpus)]


@cache
def answered(corpus: str, split: str, run: str) -> Answered:
    examples = open_corpus(corpus).examples(split)
    answers = Pipeline.named(run).annotate([Example.from_text(example.text) for example in examples])
    return Answered(corpus, [gold_topics(corpus, example) for example in examples], answers)


def found(matches: Matches) -> Labels:
    return [
        {(mention.topic, mention.polarity) for mention in mentions if mention.topic != OTHER}
        for mentions in matches.mentions()
    ]


def counts(gold: Labels, predicted: Labels, with_polarity: bool = False) -> np.ndarray:
    """`[sentences, 3]`: how many are right, predicted and labelled."""

    def kept(labels: Iterable[tuple[str, str | None]]) -> set[object]:
        return {label if with_polarity else label[0] for label in labels}

    pairs = zip(map(kept, gold), map(kept, predicted), strict=True)
    return np.array([(len(wanted & given), len(given), len(wanted)) for wanted, given in pairs])


def f1(rows: np.ndarray) -> float:
    right, predicted, labelled = rows.sum(0)
    return float(2 * right / (predicted + labelled))


def best_cut(matcher: Matcher, dev: Sequence[Answered]) -> float:
    """By the mean F1 over the corpora, from the names alone and with example words."""
    scores = []
    for data in dev:
        index = StatementIndex.of(data.answers, matcher)
        for topics in map(data.topics, EXAMPLE_WORDS):
            at_cuts = (Matches.of(index, topics, replace(matcher, cut=cut)) for cut in _CUTS)
            scores.append([f1(counts(data.gold, found(matches))) for matches in at_cuts])
    return _CUTS[np.mean(scores, 0).argmax()]


def by_keywords(index: StatementIndex, topics: Sequence[Topic]) -> Labels:
    """The baseline: a sentence is about the topics whose name or example words it holds."""
    labels: Labels = [set() for _ in index.keys]
    for row, column in zip(*np.nonzero(holds_keyword(index.words, topics)), strict=True):
        labels[index.review[row]].add((topics[column].name, None))
    return labels


def show(data: Answered, matcher: Matcher) -> None:
    index = StatementIndex.in_chunks(data.answers, matcher)
    for words in EXAMPLE_WORDS:
        topics = data.topics(words)
        predicted = found(Matches.of(index, topics, matcher))
        rows = counts(data.gold, predicted)
        resampled = [f1(sample) for sample in np.random.default_rng(0).choice(rows, (1000, len(rows)))]
        low, high = np.quantile(resampled, (0.025, 0.975))
        print(
            f"{data.corpus}, {words} example words: F1 {f1(rows):.1%} ({low:.1%} to {high:.1%}), "
            f"with polarity {f1(counts(data.gold, predicted, with_polarity=True)):.1%}, "
            f"keywords alone {f1(counts(data.gold, by_keywords(index, topics))):.1%}"
        )
