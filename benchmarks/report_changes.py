"""How often a report names a change: in simulated reviews that have none, and in ones that have one.

Usage: python benchmarks/report_changes.py [TRIALS]

A trial is a year of 2,000 reviews with 8 topics and 10 aspects. No model runs.
"""

import sys

import numpy as np

from absalab.report.breakdown import Breakdown
from absalab.report.dates import Period
from absalab.report.grouping import Grouping, Kind
from absalab.report.mentions import ASPECT, SIDES, TOPIC, Subject

REVIEWS, MONTHS = 2000, np.arange(12)
SUBJECTS = [Subject(kind, str(place)) for kind, count in ((TOPIC, 8), (ASPECT, 10)) for place in range(count)]
WATCHED, *STEADY = ((subject, side) for subject in SUBJECTS for side in SIDES)
COURSES = {  # of the share of complaints about the first topic
    "no change": np.full(len(MONTHS), 0.05),
    "a step from 5% to 10%": np.where(MONTHS < 6, 0.05, 0.10),
    "a drift from 5% to 15%": np.linspace(0.05, 0.15, len(MONTHS)),
    "one month of 20% among 5%": np.where(MONTHS == 4, 0.20, 0.05),
}


def trial(course: np.ndarray, random: np.random.Generator) -> tuple[bool, bool]:
    """Whether the watched share is said to have changed, and whether any is."""
    months = random.choice(MONTHS, REVIEWS)
    wordiness = random.uniform(0.2, 1.8, REVIEWS)  # a long review raises many topics at once
    shares = {measure: random.uniform(0.01, 0.3) for measure in STEADY} | {WATCHED: course[months]}
    reviews = {
        measure: np.flatnonzero(random.random(REVIEWS) < share * wordiness)
        for measure, share in shares.items()
    }
    grouping = Grouping("date", Kind.DATE, list(map(str, MONTHS)), months, period=Period.MONTH)
    breakdown = Breakdown.of(grouping, reviews)
    return breakdown.clear_change(WATCHED) is not None, bool(breakdown.clear_changes)


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 200
    random = np.random.default_rng(0)
    for name, course in COURSES.items():
        watched, anything = np.sum([trial(course, random) for _ in range(trials)], axis=0)
        print(f"{name}: it is named in {watched} of {trials} trials, and anything at all in {anything}")
