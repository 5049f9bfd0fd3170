"""Counts of reviews and lists of doubtful statements, against plain loops."""

import numpy as np
import pytest

from absalab.analysis.topic_counts import SIDES, TopicCounts
from absalab.data.example import POLARITIES

NAMES = ("noise", "staff")


@pytest.mark.parametrize("seed", range(5))
def test_a_review_counts_once_and_is_then_not_offered_as_left_out(seed):
    random = np.random.default_rng(seed)
    scores = random.choice([0, *random.random(9)], (30, len(NAMES)))
    polarities, reviews = random.integers(3, size=30), np.sort(random.integers(12, size=30))
    counts = TopicCounts(NAMES, scores, np.nonzero(scores > 0.5), polarities, reviews, 13)
    for topic, of_topic in zip(NAMES, scores.T, strict=True):
        for side, polarity in SIDES.items():
            rows = [row for row in range(30) if polarity in (None, POLARITIES[polarities[row]])]
            counted = sorted((row for row in rows if of_topic[row] > 0.5), key=of_topic.__getitem__)
            counted_reviews = {reviews[row] for row in counted}
            left_out = [row for row in rows if of_topic[row] > 0 and reviews[row] not in counted_reviews]
            left_out.sort(key=of_topic.__getitem__, reverse=True)
            assert counts.table.loc[topic, side] == len(counted_reviews)
            assert counts.counted_statements(topic, polarity).tolist() == counted
            assert counts.left_out_statements(topic, polarity).tolist() == left_out
