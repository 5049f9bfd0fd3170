import numpy as np
import pytest
from scipy import stats
from scipy.special import expit
from sklearn.metrics import f1_score

from absalab.analysis.contrasts import Comparison, Effect, Noise, effect, score, together, verdict
from absalab.analysis.settling import EffectAgainstPaper
from absalab.tasks.base import class_tallies


def accuracies(right):
    """Tallies from `[seeds, sentences]` of 0 and 1."""
    return np.stack([right, np.ones_like(right)], 1)[:, None].astype(float)


def comparison(random, seeds, by_seed, by_sentence, gain=0.0, sentences=200):
    """The first of several arms against the second. Each has luck of its own in seeds and in sentences."""
    ease = random.normal(1.2, 2, sentences)
    arms = []
    for number, spread in enumerate(by_seed):
        skill = gain * (number == 0) + random.normal(0, by_sentence, sentences)
        chances = expit(3 * (ease + skill + random.normal(0, spread, (seeds, 1))))
        arms.append(accuracies(random.random((seeds, sentences)) < chances))
    return Comparison([(1, arms[0]), (-1, arms[1])], arms)


def between(low, high, seeds=3):
    """An effect whose noise is all the test sentences'."""
    return Effect((low + high) / 2, np.zeros(seeds), Noise(0, np.inf, ((high - low) / 2 / 1.959964) ** 2))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sets", "by_seed", "by_sentence", "least", "most"),
    [
        (1, [0.3] * 6, 0.2, 0.015, 0.07),
        (1, [0] * 6, 0.7, 0.015, 0.07),
        (1, [0.5] * 2, 0, 0.015, 0.08),
        (3, [0.3] * 6, 0.2, 0.015, 0.07),
        (3, [0.6] * 2 + [0.15] * 4, 0.2, 0.015, 0.08),
        (3, [0.6] + [0.1] * 5, 0, 0.015, 0.08),
        (
            1,
            [0.6] * 2 + [0.15] * 4,
            0.2,
            0.04,
            0.12,
        ),  # one data set cannot show that two arms are the loud ones
        (1, [0.15] * 2 + [0.5] * 4, 0.2, 0, 0.01),
    ],
)
def test_how_often_a_verdict_claims_an_effect_where_there_is_none(sets, by_seed, by_sentence, least, most):
    random = np.random.default_rng(0)
    found = [effect([comparison(random, 3, by_seed, by_sentence) for _ in range(sets)]) for _ in range(500)]
    assert least <= np.mean([verdict(each) != "not distinguishable" for each in found]) <= most


def test_an_effect_of_the_detectable_size_is_found_about_four_times_in_five():
    random = np.random.default_rng(0)
    found = [effect([comparison(random, 5, [0.1, 0.1], 0.5, 0.33, 300)]) for _ in range(300)]
    true, detectable = np.mean([(each.value, each.detectable) for each in found], axis=0)
    assert true == pytest.approx(detectable, rel=0.15)
    assert np.mean([verdict(each) == "supported" for each in found]) == pytest.approx(0.8, abs=0.1)


def test_with_identical_seeds_the_interval_is_that_of_the_sentences():
    first, second = np.random.default_rng(0).random((2, 500)) < 0.7
    terms = [(1, accuracies(np.tile(first, (3, 1)))), (-1, accuracies(np.tile(second, (3, 1))))]
    found = effect([Comparison(terms)])
    wanted = stats.ttest_rel(first.astype(float), second.astype(float)).confidence_interval()
    assert (found.low, found.high) == pytest.approx(wanted, abs=3e-4)


def test_with_identical_sentences_the_interval_is_that_of_the_seeds():
    shares = np.array([0.5, 0.62, 0.55])
    found = effect([Comparison([(1, accuracies(np.tile(shares[:, None], (1, 50))))])])
    assert (found.low, found.high) == pytest.approx(stats.ttest_1samp(shares, 0).confidence_interval())


def test_pooled_seeds_give_the_interval_of_a_regression_on_arms_and_seeds():
    shares = np.array([[0.60, 0.62, 0.61], [0.55, 0.56, 0.57], [0.5, 0.58, 0.52], [0.7, 0.66, 0.73]])
    arms = [accuracies(np.tile(arm[:, None], (1, 50))) for arm in shares]
    found = effect([Comparison([(1, arms[0]), (-1, arms[1])], arms)])
    design = np.hstack([np.repeat(np.eye(4), 3, axis=0), np.tile(np.eye(3), (4, 1))[:, 1:]])
    fitted, (squares,), *_ = np.linalg.lstsq(design, shares.ravel())
    difference = np.array([1, -1, 0, 0, 0, 0])
    error = np.sqrt(squares / 6 * difference @ np.linalg.inv(design.T @ design) @ difference)
    assert (found.low, found.high) == pytest.approx(stats.t.interval(0.95, 6, difference @ fitted, error))


def test_test_sets_that_share_their_sentences_share_their_noise():
    right = np.tile(np.random.default_rng(0).random(400) < 0.7, (3, 1))
    alone = Comparison([(1, accuracies(right))], sentences=np.arange(400))
    errors = [
        effect([alone, *others]).noise.error
        for others in ([], [alone], [alone._replace(sentences=400 + np.arange(400))])
    ]
    assert errors == pytest.approx([errors[0], errors[0], errors[0] / np.sqrt(2)])


def test_macro_f1_and_its_interval_agree_with_scikit_learn_under_a_bootstrap():
    random = np.random.default_rng(0)
    gold = random.choice(3, 400, p=[0.6, 0.3, 0.1])
    said = np.where(random.random(400) < 0.7, gold, random.integers(3, size=400))
    tallies = np.stack(
        [class_tallies(g[None], s[None], 4)["macro_f1"] for g, s in zip(gold, said, strict=True)], -1
    )
    assert score(tallies) == pytest.approx(f1_score(gold, said, average="macro"))
    drawn = [f1_score(gold[i], said[i], average="macro") for i in random.integers(400, size=(400, 400))]
    found = effect([Comparison([(1, np.stack([tallies] * 3))])])
    assert found.high - found.low == pytest.approx(2 * 1.96 * np.std(drawn), rel=0.1)


@pytest.mark.parametrize(
    ("low", "high", "plain", "within_two"),
    [
        (0.1, 1.9, "supported", "supported"),
        (-1, 3, "not distinguishable", "not distinguishable"),
        (-4, -2.1, "contradicted", "contradicted"),
        (2.1, 4, "supported", "contradicted"),
    ],
)
def test_verdicts(low, high, plain, within_two):
    assert (verdict(between(low, high)), verdict(between(low, high), margin=2)) == (plain, within_two)


def test_a_claim_is_as_weak_as_its_weakest_contrast():
    assert together(["supported", "not distinguishable"]) == "not distinguishable"
    assert together(["contradicted", "not distinguishable"]) == "contradicted"


@pytest.mark.parametrize(
    ("low", "high", "published", "unit", "said"),
    [
        (0.2, 4.0, None, "points", "+2.1 points (95% interval +0.2 to +4.0)."),
        (-2.0, 0.52, 1.3, "points", "any gain is under 0.6 points; the paper reports +1.3."),
        (-0.42, 2.0, -0.8, "points", "any loss is under 0.5 points; the paper reports -0.8."),
        (
            -1.42,
            0.9,
            0.7,
            "points",
            "any difference is under 1.5 points, either way; the paper reports +0.7.",
        ),
        (-1.6, 0.9, 0.7, "points", None),
        (-0.2, 0.1, None, "words", None),
    ],
)
def test_what_settles_a_claim(low, high, published, unit, said):
    against_paper = EffectAgainstPaper(between(low, high), published, unit)
    assert (against_paper.reason is None) == (said is None)
    assert (said or "it could be anything from") in against_paper.in_words()
    if said is None:
        assert "test sets are too small to settle" in against_paper.remedy(runs_a_seed=2)


def test_an_unsettled_claim_says_how_many_runs_would_settle_it():
    against_paper = EffectAgainstPaper(Effect(0, np.zeros(3), Noise(of_seeds=2, freedom=4, of_sentences=0)))
    seeds = next(n for n in range(3, 100) if stats.t.ppf(0.975, 2 * (n - 1)) * np.sqrt(6 / n) <= 1.5)
    assert f"{4 * (seeds - 3)} more runs ({seeds} seeds in all)" in against_paper.remedy(runs_a_seed=4)
