"""Scoring an explanation, as a ranking of words: against gold opinion words, and by deleting its first."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from absalab.analysis.bootstrap import mean_interval
from absalab.analysis.graphs import aspect_distances
from absalab.data.example import POLARITIES, Aspect, Example
from absalab.tasks.windows import context
from absalab.views.base import WordWeights
from absalab.views.graphs import WordGraph

RANDOM, NEAREST, NEAREST_CONTENT = BASELINES = ("Random", "Nearest word", "Nearest content word")
HIT, PRECISION = "hit", "average precision"
DELETED = (1, 2, 3)  # words


class OpinionCase(NamedTuple):
    """One aspect that has gold opinion words."""

    example: Example  # with that aspect alone
    aspect: range
    candidates: tuple[int, ...]  # what may be ranked: the words around the aspect, less punctuation
    gold: frozenset[int]


class Explained(NamedTuple):
    answer: Aspect
    rankings: dict[str, tuple[int, ...]]  # by method: every candidate, the weightiest first
    after: dict[str, tuple[Aspect, ...]]  # by method: the answer once each of DELETED first words are gone


def cases(examples: Sequence[Example]) -> list[OpinionCase]:
    """In a fixed shuffle, so that the first few are a fair sample."""
    found = []
    for example in examples:
        for aspect in example.aspects:
            if not aspect.opinion_words or aspect.polarity not in POLARITIES:
                continue
            words = example.words_in(aspect.span)
            around = [n for n in context(example, words) if n not in words]
            candidates = tuple(n for n in around if any(map(str.isalnum, example.forms[n])))
            opinions = frozenset(word for span in aspect.opinion_words for word in example.words_in(span))
            if gold := opinions.intersection(candidates):
                alone = replace(example, aspects=(aspect,), categories=())
                found.append(OpinionCase(alone, words, candidates, gold))
    return [found[index] for index in np.random.default_rng(0).permutation(len(found))]


def read_by_aspect(graph: WordGraph, aspect: range) -> WordWeights:
    """How much the aspect's words read from each word, over one edge."""
    rows = [row for row, word in enumerate(graph.words) if word in aspect]
    return WordWeights(graph.name, graph.words, graph.weights[rows].mean(0))


def baselines(case: OpinionCase) -> list[WordWeights]:
    """Explanations that never look at the model."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    words = range(len(case.example.words))
    nearness = -aspect_distances(len(words), case.aspect)
    common = np.array([form.lower() in ENGLISH_STOP_WORDS or "'" in form for form in case.example.forms])
    return [
        WordWeights(RANDOM, words, np.zeros(len(words))),
        WordWeights(NEAREST, words, nearness),
        WordWeights(NEAREST_CONTENT, words, nearness - len(words) * common),
    ]


def ranking(case: OpinionCase, view: WordWeights) -> tuple[int, ...]:
    """Ties fall at random, since word order would favour the start. Words that the view lacks come last."""
    weights = dict(zip(view.words, view.weights.tolist(), strict=True))
    random = np.random.default_rng([abs(case.example.key), case.aspect.start])
    shuffled = random.permutation(case.candidates).tolist()
    return tuple(sorted(shuffled, key=lambda word: -weights.get(word, -np.inf)))


def all_ties(explained: Sequence[Explained]) -> list[str]:
    """The methods that never tell one word from another, and so fall as the random baseline does."""
    methods = [method for method in explained[0].rankings if method not in BASELINES]
    rankings = [explanation.rankings for explanation in explained]
    return [method for method in methods if all(ranked[method] == ranked[RANDOM] for ranked in rankings)]


def drop(deleted: int) -> str:
    return f"drop without {deleted}"


def measures(scored: Sequence[OpinionCase], explained: Sequence[Explained]) -> pd.DataFrame:
    """A row for each case and method. A drop is in the probability of the run's first answer."""
    rows = []
    for number, (case, (answer, rankings, after)) in enumerate(zip(scored, explained, strict=True)):
        for method, order in rankings.items():
            ranks = 1 + np.flatnonzero([word in case.gold for word in order])
            shares = [_shares(judged)[str(answer.polarity)] for judged in (answer, *after[method])]
            rows.append(
                {"case": number, "sentence": case.example.key, "method": method}
                | {HIT: float(ranks[0] == 1), PRECISION: np.mean(np.arange(1, len(ranks) + 1) / ranks)}
                | {drop(count): shares[0] - share for count, share in zip(DELETED, shares[1:], strict=True)}
            )
    return pd.DataFrame(rows)


def scores(measures: pd.DataFrame, measure: str, against: str | None = None) -> pd.DataFrame:
    """Each method's mean, or its lead over a baseline on the same cases. Sentences are resampled whole."""
    table = measures.set_index(["sentence", "case", "method"])[measure].unstack()
    table = table if against is None else table.sub(table[against], axis=0)
    rows = []
    for method in measures.method.unique():
        values = table[method].dropna()
        rows.append((method, *mean_interval(values, values.index.get_level_values("sentence")), len(values)))
    return pd.DataFrame(rows, columns=["name", "value", "low", "high", "count"])


def best_baseline(measures: pd.DataFrame, measure: str) -> str:
    return str(measures.groupby("method")[measure].mean()[list(BASELINES)].idxmax())


def verdict(low: float, high: float) -> str:
    """On a lead with this interval."""
    return "better" if low > 0 else "worse" if high < 0 else "not distinguishable"


def _shares(answer: Aspect) -> Mapping[str, float]:
    return answer.probabilities or {}
