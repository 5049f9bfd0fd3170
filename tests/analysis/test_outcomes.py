from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scipy import stats

import tiny
from absalab.analysis import bootstrap, gallery, opinions, outcomes, slices
from absalab.analysis.matching import match_predictions
from absalab.analysis.questions import Question
from absalab.data.example import POLARITIES, Aspect, Example

GOLD = tiny.marked("The [soup], the [wine list], the [rice] and the [tea] were not bad.")
PREDICTED = replace(
    GOLD,
    aspects=(
        Aspect(4, 8, "positive", probabilities={"positive": 0.95}),
        Aspect(14, 18, "positive"),
        Aspect(29, 33, "negative", probabilities={"negative": 0.85}),
        Aspect(55, 58, "negative"),
    ),
)


def random_examples(seed):
    random, blank = np.random.default_rng(seed), Example.from_text("a b c d e", exhaustive=True)
    for _ in range(150):
        edges = sorted({0, 5, *random.integers(1, 5, 3).tolist()})
        spans = [blank.span_of(range(a, b)) for a, b in pairwise(edges) if random.random() < 0.6]
        yield replace(blank, aspects=tuple(Aspect(*span, str(random.choice(POLARITIES))) for span in spans))


def test_each_kind_of_error_is_told_apart():
    cases = outcomes.cases(Question.FIND, [GOLD], [PREDICTED])
    assert cases.outcome.tolist() == ["correct", "wrong boundary", "wrong polarity", "missed", "spurious"]
    assert outcomes.breakdown(cases).points.tolist() == [0.25, 0.25, 0.25, 0.125, 0.125]
    assert outcomes.score(outcomes.cases(Question.SPANS, [GOLD], [PREDICTED])).value == 0.5
    assert outcomes.score(outcomes.cases(Question.TERMS, [GOLD], [PREDICTED])).value == 0.25
    assert outcomes.calibration_error(outcomes.calibration(cases)) == pytest.approx((0.05 + 0.85) / 2)


def test_the_cases_add_up_to_f1():
    gold, predicted = list(random_examples(0)), list(random_examples(1))
    wanted, found = ({(n, a) for n, e in enumerate(side) for a in e.aspects} for side in (gold, predicted))
    cases = outcomes.cases(Question.FIND, gold, predicted)
    assert outcomes.score(cases).value == pytest.approx(2 * len(wanted & found) / (len(wanted) + len(found)))
    assert outcomes.breakdown(cases).points.sum() == pytest.approx(1)


def test_pairing_says_what_was_fixed_and_broken():
    flawed, perfect = (outcomes.cases(Question.FIND, [GOLD], [one]) for one in (PREDICTED, GOLD))
    assert sorted(outcomes.paired(flawed, perfect).change) == ["both right", *["fixed"] * 4]
    assert sorted(outcomes.paired(perfect, flawed).change) == ["both right", *["broke"] * 4]
    assert outcomes.gain(flawed, perfect, 1).value == 0.75
    for kind, terms in zip(gallery.KINDS, (["tea"], ["rice"], [], [], ["rice"]), strict=True):
        their_way, _ = gallery.find(kind, outcomes.paired(flawed, perfect), [GOLD])
        _, other_way = gallery.find(kind, outcomes.paired(perfect, flawed), [GOLD])
        assert [GOLD.text[c.start : c.end] for c in their_way.itertuples()] == terms
        assert other_way.start.tolist() == their_way.start.tolist()


def test_the_paired_interval_is_scipys():
    random = np.random.default_rng(0)
    first = random.random(400) < 0.7
    second = np.where(random.random(400) < 0.2, random.random(400) < 0.9, first)
    ours = bootstrap.difference_interval(*(np.column_stack([side, np.ones(400)]) for side in (first, second)))
    theirs = stats.bootstrap((second - first.astype(float),), np.mean, method="percentile", rng=0)
    assert ours[1:] == pytest.approx(tuple(theirs.confidence_interval), abs=0.006)


def test_values_of_one_group_are_drawn_together():
    values = np.random.default_rng(0).random(50)
    copied = bootstrap.mean_interval(values.repeat(10), np.arange(50).repeat(10))
    assert copied == pytest.approx(bootstrap.mean_interval(values), abs=0.01)


def test_a_users_column_slices_by_value_or_by_quartile():
    examples = [replace(GOLD, extra={"shop": "AB"[n % 2], "price": n}) for n in range(40)]
    predicted = [PREDICTED if n % 2 else GOLD for n in range(40)]
    cases = outcomes.cases(Question.FIND, examples, predicted)
    assert slices.scores(cases, slices.by_column(cases, examples, "shop")).score.tolist() == [1, 0.25]
    assert slices.by_column(cases, examples, "price").nunique() == 4
    assert set(slices.by_text(cases, examples, "negation")) == {"negated"}


def test_a_respaced_prediction_is_moved_onto_the_gold_text():
    gold = [tiny.marked("Great value([battery],[C++])!"), tiny.marked("Other [text].")]
    found, missing = match_predictions(gold, [tiny.marked("great value ( [battery] , [c + +] ) !")])
    assert (found.aspects, missing) == (gold[0].aspects, None)


def test_terms_group_by_singular_and_head_until_the_user_moves_them():
    examples = [tiny.marked("The [Rooms], the [room], a [hotel room], the [bus] and the [wine list].")]
    assert opinions.mentions(examples, {}).group.tolist() == ["room", "room", "room", "bus", "wine list"]
    assert opinions.tally(opinions.mentions(examples, {"bus": "room"})).positive["room"] == 4
