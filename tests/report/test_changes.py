"""Intervals and tests against SciPy's, and false alarms on reviews in which nothing changes."""

import numpy as np
import pytest
from scipy import stats

from absalab.analysis import shares
from absalab.report import wording
from absalab.report.breakdown import Breakdown
from absalab.report.dates import Period
from absalab.report.grouping import Grouping, Kind
from absalab.report.mentions import ASPECT, COMPLAINTS, SIDES, TOPIC, Subject

MONTHS = [f"{month} 2025" for month in ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug")]
DIRT = (Subject(TOPIC, "cleanliness"), COMPLAINTS)


def sentences(counts, kind=Kind.DATE, labels=MONTHS, sizes=200):
    sizes = np.broadcast_to(sizes, len(counts))
    groups = np.repeat(np.arange(len(counts)), sizes)
    found = np.concatenate([np.flatnonzero(groups == group)[:count] for group, count in enumerate(counts)])
    grouping = Grouping(
        "Column", kind, labels[: len(counts)], groups, (), Period.MONTH if kind == "date" else None
    )
    return wording.differences(Breakdown.of(grouping, {DIRT: found}), 2)


@pytest.mark.parametrize(("count", "size"), [(0, 5), (3, 10), (7, 7), (140, 2000)])
def test_the_interval_is_wilsons(count, size):
    oracle = stats.binomtest(count, size).proportion_ci(method="wilson")
    np.testing.assert_allclose(shares.wilson(np.array(count), np.array(size)), oracle, atol=1e-6)


def test_a_difference_has_fishers_p_for_each_comparison():
    counts, sizes = np.array([10, 30, 12]), np.array([100, 110, 120])
    found = shares.clearest_difference(counts, sizes, shares.comparisons(sizes, singles=True, tails=False))
    oracle = stats.fisher_exact([[30, 80], [22, 198]], alternative="greater").pvalue
    assert (found.groups, found.p) == (range(1, 2), pytest.approx(2 * 3 * oracle))


def test_a_drift_is_a_rank_correlation():
    counts, sizes = np.array([10, 14, 30, 9]), np.array([100, 110, 150, 40])
    said = np.concatenate([np.arange(size) < count for count, size in zip(counts, sizes, strict=True)])
    oracle = stats.spearmanr(np.repeat(np.arange(4), sizes), said).statistic * np.sqrt(sizes.sum())
    assert shares.drift(counts, sizes) == pytest.approx(oracle)


def test_each_way_to_part_the_reviews_is_compared_once_and_no_thin_group_alone():
    assert shares.comparisons(np.array([50, 50]), singles=True, tails=True) == [range(1, 2)]
    compared = shares.comparisons(np.array([50, 0, 10, 50]), singles=True, tails=True)
    assert compared == [range(1, 4), range(3, 4)]


def test_a_step_a_peak_and_a_drift_are_named():
    assert sentences([10, 10, 10, 10, 10, 30, 30, 30]) == [
        "Complaints about cleanliness rose from 5% of reviews before Jun 2025 to 15% since."
    ]
    assert sentences([10, 10, 40, 10, 10, 10, 10, 10]) == [
        "Complaints about cleanliness were more common in Mar 2025: "
        "20% of reviews, against 5% at other times."
    ]
    assert " fell from " in sentences([27, 25, 23, 21, 19, 17, 15, 13])[0]


def test_groups_and_ratings_are_named():
    assert sentences([10, 40, 10], Kind.NAME, ["A", "B", "C"]) == [
        "Complaints about cleanliness are more common where Column is B: "
        "20% of reviews, against 5% of the rest."
    ]
    assert sentences([40, 40, 4], Kind.RATING, ["1 ★", "2 ★", "3 ★"]) == [
        "Complaints about cleanliness appear in 20% of the reviews rated 2 ★ or lower, "
        "against 2% of the rest."
    ]


def test_an_aspect_does_not_echo_the_topic_of_its_name():
    grouping = Grouping("Branch", Kind.NAME, ["A", "B"], np.repeat([0, 1], 100))
    subjects = [Subject(ASPECT, "staff"), Subject(ASPECT, "porter"), Subject(TOPIC, "Staff")]
    breakdown = Breakdown.of(grouping, {(subject, COMPLAINTS): np.arange(40) for subject in subjects})
    assert [change.subject.name for change in breakdown.clear_changes] == ["Staff", "porter"]


def test_no_change_and_too_few_reviews_are_said():
    assert sentences([10, 14, 8, 12, 16, 9]) == [
        "Nothing changed over time by more than chance would explain."
    ]
    assert sentences([0, 20], sizes=20) == ["There is too little to compare by month."]


def false_alarms(kind, weights, topics, trials):
    random = np.random.default_rng(0)
    measures = [(Subject(TOPIC, str(topic)), side) for topic in range(topics) for side in SIDES]
    alarms = 0
    for _ in range(trials):
        groups = random.choice(len(weights), 2000, p=np.array(weights) / sum(weights))
        wordiness = random.uniform(0.2, 1.8, 2000)  # a long review raises many topics at once
        rates = np.geomspace(0.01, 0.4, len(measures))
        reviews = {
            measure: np.flatnonzero(random.random(2000) < rate * wordiness)
            for measure, rate in zip(measures, rates, strict=True)
        }
        grouping = Grouping("Column", kind, list(map(str, range(len(weights)))), groups)
        alarms += bool(Breakdown.of(grouping, reviews).clear_changes)
    return alarms / trials


def test_chance_is_seldom_taken_for_a_change():
    assert false_alarms(Kind.DATE, [1] * 12, topics=3, trials=100) <= shares.FALSE_ALARMS


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "weights"),
    [
        (Kind.DATE, [1] * 52),
        (Kind.DATE, [1, 2, 5, 10, 80]),
        (Kind.NAME, [9, 5, 3, 2, 1]),
        (Kind.RATING, [1, 1, 2, 3, 5]),
    ],
)
def test_chance_is_seldom_taken_for_a_difference_in_any_column(kind, weights):
    assert false_alarms(kind, weights, topics=4, trials=400) <= shares.FALSE_ALARMS
