from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from absalab.analysis import explanations
from absalab.analysis.explanations import HIT, NEAREST, NEAREST_CONTENT, PRECISION, RANDOM, Explained, drop
from absalab.data.example import Aspect, Opinion
from absalab.views.base import WordWeights
from absalab.views.graphs import DependencyGraph
from tiny import marked


def case_of(markup, *opinions):
    example = marked(markup)
    spans = tuple(Opinion(words=example.words[example.forms.index(word)]) for word in opinions)
    found = explanations.cases([replace(example, aspects=(replace(example.aspects[0], opinions=spans),))])
    return found[0] if found else None


def ranked(case, view):
    return [case.example.forms[word] for word in explanations.ranking(case, view)]


def test_the_aspect_and_punctuation_are_never_ranked_nor_sought():
    case = case_of("[Hot soup], so very good!", "Hot", "good")
    assert (case.candidates, case.gold) == ((3, 4, 5), {5})
    assert case_of("[Hot soup], at last", "Hot") is None
    assert case_of("[Hot soup], at last") is None


def test_the_nearest_baselines():
    case = case_of("[Soup] is not hot, but tasty.", "tasty")
    orders = {view.name: ranked(case, view) for view in explanations.baselines(case)}
    assert orders[NEAREST] == ["is", "not", "hot", "but", "tasty"]
    assert orders[NEAREST_CONTENT] == ["hot", "tasty", "is", "not", "but"]


def test_the_random_baseline_favours_no_place():
    cases = [case_of(f"one two [soup{number}] three", "one") for number in range(300)]
    firsts = Counter(ranked(case, explanations.baselines(case)[0])[0] for case in cases)
    assert all(75 < firsts[word] < 125 for word in ("one", "two", "three"))


def test_a_view_of_part_of_the_text_ranks_that_part_first():
    case = case_of("We left [soup] cold today", "cold")
    weights = np.array([[0.1, 0.2, 0.7], [0.9, 0.1, 0], [0, 1, 0]])
    view = explanations.read_by_aspect(DependencyGraph("Tree", range(2, 5), weights), case.aspect)
    assert ranked(case, view)[:2] == ["today", "cold"]
    assert ranked(case, WordWeights("Signed", range(3, 5), np.array([-1.0, -2.0])))[:2] == ["cold", "today"]


def test_even_weights_are_told_from_real_ones():
    case = case_of("[soup] a b c d e f", "c")
    views = [WordWeights("Even", range(7), np.full(7, 1 / 7)), WordWeights("Real", range(7), np.arange(7))]
    rankings = {view.name: explanations.ranking(case, view) for view in views + explanations.baselines(case)}
    assert explanations.all_ties([Explained(None, rankings, {})]) == ["Even"]


def answer(positive):
    polarity = "positive" if positive > 0.5 else "negative"
    return Aspect(0, 1, polarity, probabilities={"positive": positive, "negative": 1 - positive})


@given(st.permutations(range(1, 7)), st.sets(st.sampled_from("abcdef"), min_size=1))
def test_measures_match_scikit_learn_and_follow_the_first_answer(order, opinions):
    case = case_of("[soup] a b c d e f", *opinions)
    explained = Explained(answer(0.9), {"m": tuple(order)}, {"m": (answer(0.95), answer(0.6), answer(0.2))})
    row = explanations.measures([case], [explained]).iloc[0]
    is_gold = [case.example.forms[word] in opinions for word in order]
    assert row[HIT] == is_gold[0]
    assert row[PRECISION] == pytest.approx(average_precision_score(is_gold, range(6, 0, -1)))
    assert [row[drop(count)] for count in (1, 2, 3)] == pytest.approx([-0.05, 0.3, 0.7])


def test_a_lead_is_paired_so_a_small_steady_one_shows():
    noise = np.random.default_rng(0).random(40)
    values = {"m": noise + 0.01, RANDOM: noise - 0.2, NEAREST: noise, NEAREST_CONTENT: noise - 0.1}
    measures = pd.concat(
        pd.DataFrame({"case": range(40), "sentence": np.arange(40) // 2, "method": name, HIT: own})
        for name, own in values.items()
    )
    assert explanations.best_baseline(measures, HIT) == NEAREST
    alone, lead = (explanations.scores(measures, HIT, against).iloc[0] for against in (None, NEAREST))
    assert alone.low < noise.mean() < alone.value < alone.high
    assert (lead.low, lead.high) == pytest.approx((0.01, 0.01))
