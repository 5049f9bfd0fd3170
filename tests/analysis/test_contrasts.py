import numpy as np
import pytest
from scipy import stats
from scipy.special import expit
from sklearn.metrics import f1_score

from absalab.analysis.contrasts import Effect, effect, score, together, verdict
from absalab.tasks.base import class_tallies


def accuracies(right):
    """Tallies from `[seeds, sentences]` of 0 and 1."""
    return np.stack([right, np.ones_like(right)], 1)[:, None].astype(float)


def experiment(random, seeds, sentences, by_seed, by_sentence, gain=0.0):
    """Two arms that find the same sentences hard, each with luck of its own in seeds and in sentences."""
    ease = random.normal(1.2, 2, sentences)
    terms = []
    for sign, shift in ((1, gain), (-1, 0)):
        own = ease + shift + random.normal(0, by_sentence, sentences) + random.normal(0, by_seed, (seeds, 1))
        terms.append((sign, accuracies(random.random((seeds, sentences)) < expit(3 * own))))
    return effect(terms)


@pytest.mark.parametrize("seeds", [3, 5])
@pytest.mark.parametrize(("by_seed", "by_sentence"), [(0, 0.7), (0.1, 0.5), (0.2, 0.3), (0.5, 0)])
def test_with_no_true_effect_about_one_verdict_in_twenty_claims_one(seeds, by_seed, by_sentence):
    random = np.random.default_rng(0)
    verdicts = [verdict(experiment(random, seeds, 300, by_seed, by_sentence)) for _ in range(1000)]
    assert 0.025 < 1 - verdicts.count("not distinguishable") / 1000 < 0.08


def test_an_effect_of_the_detectable_size_is_found_about_four_times_in_five():
    random = np.random.default_rng(0)
    found = [experiment(random, 5, 300, 0.1, 0.5, gain=0.33) for _ in range(500)]
    true, detectable = np.mean([(one.value, one.detectable) for one in found], axis=0)
    assert true == pytest.approx(detectable, rel=0.15)
    assert np.mean([verdict(one) == "supported" for one in found]) == pytest.approx(0.8, abs=0.1)


def test_with_identical_seeds_the_interval_is_that_of_the_sentences():
    first, second = np.random.default_rng(0).random((2, 500)) < 0.7
    found = effect([(1, accuracies(np.tile(first, (3, 1)))), (-1, accuracies(np.tile(second, (3, 1))))])
    wanted = stats.ttest_rel(first.astype(float), second.astype(float)).confidence_interval()
    assert (found.low, found.high) == pytest.approx(wanted, abs=3e-4)


def test_with_identical_sentences_the_interval_is_that_of_the_seeds():
    shares = np.array([0.5, 0.62, 0.55])
    found = effect([(1, accuracies(np.tile(shares[:, None], (1, 50))))])
    assert (found.low, found.high) == pytest.approx(stats.ttest_1samp(shares, 0).confidence_interval())


def test_macro_f1_and_its_interval_agree_with_scikit_learn_under_a_bootstrap():
    random = np.random.default_rng(0)
    gold = random.choice(3, 400, p=[0.6, 0.3, 0.1])
    said = np.where(random.random(400) < 0.7, gold, random.integers(3, size=400))
    tallies = np.stack(
        [class_tallies(g[None], s[None], 4)["macro_f1"] for g, s in zip(gold, said, strict=True)], -1
    )
    assert score(tallies) == pytest.approx(f1_score(gold, said, average="macro"))
    drawn = [f1_score(gold[i], said[i], average="macro") for i in random.integers(400, size=(400, 400))]
    found = effect([(1, np.stack([tallies] * 3))])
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
    found = Effect((low + high) / 2, low, high, 1, np.zeros(3))
    assert (verdict(found), verdict(found, margin=2)) == (plain, within_two)


def test_a_claim_is_as_weak_as_its_weakest_contrast():
    assert together(["supported", "not distinguishable"]) == "not distinguishable"
    assert together(["contradicted", "not distinguishable"]) == "contradicted"
