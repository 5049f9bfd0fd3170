"""The corrected count and its interval, against enumeration and simulation."""

from itertools import combinations

import numpy as np
import pytest

from absalab.analysis import count_checks
from absalab.analysis.count_checks import COUNTED, FAR, NEAR, ROUND, CheckedCount, Stratum


def population(sizes, true_counts):
    """Each review's stratum, and whether it truly says the thing."""
    truth = [np.arange(size) < count for size, count in zip(sizes, true_counts, strict=True)]
    return np.repeat(count_checks.STRATA, sizes), np.concatenate(truth)


def checked(strata, truth, answered, seed=0):
    sizes, drawn = count_checks.draw(strata, np.random.default_rng(seed))
    return count_checks.estimate(sizes, drawn, [truth[review] for review, _ in drawn[:answered]])


@pytest.mark.parametrize("found", range(5))
def test_a_stratums_limits_are_those_found_by_listing_every_sample(found):
    samples = np.array(list(combinations(range(14), 4)))

    def chance_of_more(true_count):
        hits = (samples < true_count).sum(1)
        return (hits > found).mean() + (hits == found).mean() / 2

    plausible = [count for count in range(15) if 0.025 <= chance_of_more(count) < 0.975]
    assert count_checks.limits(Stratum(14, 4, found)) == (plausible[0], plausible[-1])


@pytest.mark.parametrize(
    ("sizes", "true_counts", "rounds"),
    [
        ((150, 185, 1665), (120, 30, 15), 1),  # a fair matcher
        ((150, 185, 1665), (150, 0, 0), 1),  # a perfect one
        ((150, 185, 1665), (60, 60, 250), 1),  # a poor one
        ((0, 200, 1800), (0, 20, 90), 2),  # one that counts nothing
        ((600, 600, 800), (480, 90, 20), 3),
        ((6, 10, 90), (4, 3, 2), 1),  # a stratum runs out
    ],
)
def test_the_estimate_is_unbiased_and_its_interval_covers_the_truth(sizes, true_counts, rounds):
    strata, truth = population(sizes, true_counts)
    trials = [checked(strata, truth, rounds * ROUND, seed) for seed in range(300)]
    counts = np.array([trial.count for trial in trials])
    assert abs(counts.mean() - truth.sum()) <= 0.5 + 3 * counts.std() / len(trials) ** 0.5
    assert np.mean([trial.low <= truth.sum() <= trial.high for trial in trials]) >= 0.93


def test_where_counts_are_large_the_interval_is_as_wide_as_the_normal_one():
    strata, truth = population((3000, 3000, 6000), (1500, 1500, 3000))
    estimate = checked(strata, truth, 10 * ROUND)
    normal = 2 * 1.96 * 12_000 * (0.25 / 400 * (1 - 400 / 12_000)) ** 0.5
    assert estimate.high - estimate.low == pytest.approx(normal, rel=0.05)


def test_only_whole_rounds_count_and_each_has_every_stratum_in_no_order():
    strata, truth = population((150, 185, 1665), (120, 30, 15))
    assert checked(strata, truth, ROUND - 1) is None
    assert checked(strata, truth, 2 * ROUND - 1) == checked(strata, truth, ROUND)
    assert [stratum.checked for stratum in checked(strata, truth, ROUND).strata] == [10, 10, 20]
    first, second = (count_checks.draw(strata, np.random.default_rng(seed))[1] for seed in (0, 1))
    assert [stratum for _, stratum in first] != [stratum for _, stratum in second]
    assert len(set(first)) == len(first)


def test_a_small_file_is_checked_whole():
    estimate = checked(*population((5, 5, 13), (3, 1, 2)), 23)
    assert (estimate.low, estimate.count, estimate.high) == (6, 6, 6)
    assert CheckedCount("noise", "negative", 5, estimate).sentence() == (
        "By a check of every review, 6 reviews complain about noise. The automatic count of 5 is too low."
    )


def test_the_sentence_says_where_the_automatic_count_lies():
    estimate = checked(*population((150, 185, 1665), (120, 30, 15)), ROUND)
    endings = {estimate.low - 1: "too low.", estimate.low: "that range.", estimate.high + 1: "too high."}
    for count, ending in endings.items():
        assert CheckedCount("staff", "positive", count, estimate).sentence().endswith(ending)


def test_the_nearest_of_those_left_out_have_a_stratum_of_their_own():
    is_counted = np.array([True, False, False, False, False, True, False])
    nearness = np.array([0.9, 0.1, 0.4, 0.0, 0.3, 0.6, 0.2])
    expected = [COUNTED, FAR, NEAR, FAR, NEAR, COUNTED, FAR]
    assert count_checks.stratify(is_counted, nearness).tolist() == expected
