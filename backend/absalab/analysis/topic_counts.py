"""How many reviews complain about, praise or mention each topic, and which statements are in doubt."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from absalab.data.example import POLARITIES

SIDES: dict[str, str | None] = {"complain": "negative", "praise": "positive", "mention": None}
_WEIGHT_OF_OTHER_POLARITY = 0.1  # a wrong polarity is rarer than a topic that was narrowly missed


@dataclass(frozen=True)
class TopicCounts:
    """Where a method takes a `polarity`, None stands for any."""

    names: tuple[str, ...]
    scores: np.ndarray  # [statements, names], from 0 to 1
    counted: tuple[np.ndarray, np.ndarray]  # the rows and columns of `scores` that count
    polarity: np.ndarray  # [statements], an index of POLARITIES
    review: np.ndarray  # [statements], the place of its review
    reviews: int

    @cached_property
    def table(self) -> pd.DataFrame:
        """Reviews, with a row for each topic and a column for each of SIDES."""
        counts = {
            side: [self.count(name, polarity) for name in self.names] for side, polarity in SIDES.items()
        }
        return pd.DataFrame(counts, index=pd.Index(self.names, name="topic"))

    def count(self, topic: str, polarity: str | None) -> int:
        return int(self.is_counted(topic, polarity).sum())

    def is_counted(self, topic: str, polarity: str | None) -> np.ndarray:
        """For each review."""
        flags = np.zeros(self.reviews, bool)
        flags[self.review[self._counted_rows(topic, polarity)]] = True
        return flags

    def counted_statements(self, topic: str, polarity: str | None) -> np.ndarray:
        """The most doubtful first."""
        rows = self._counted_rows(topic, polarity)
        return rows[np.argsort(self._scores(topic)[rows], kind="stable")]

    def left_out_statements(self, topic: str, polarity: str | None) -> np.ndarray:
        """Those below the cut that would add a review to the count, the nearest first."""
        scores = self._scores(topic)
        would_add = self._has(polarity) & ~self.is_counted(topic, polarity)[self.review]
        rows = np.flatnonzero(would_add & (scores > 0) & (scores <= 0.5))  # 0 is marked as wrong
        return rows[np.argsort(-scores[rows], kind="stable")]

    def nearness(self, topic: str, polarity: str | None) -> np.ndarray:
        """For each review, how near it comes to being counted. Only the order means anything."""
        weighted = self._scores(topic) * np.where(self._has(polarity), 1, _WEIGHT_OF_OTHER_POLARITY)
        nearness = np.zeros(self.reviews)
        np.maximum.at(nearness, self.review, weighted)
        return nearness

    def _scores(self, topic: str) -> np.ndarray:
        return self.scores[:, self.names.index(topic)]

    def _has(self, polarity: str | None) -> np.ndarray:
        if polarity is None:
            return np.ones(len(self.polarity), bool)
        return np.asarray(self.polarity == POLARITIES.index(polarity))

    def _counted_rows(self, topic: str, polarity: str | None) -> np.ndarray:
        rows, columns = self.counted
        of_topic = rows[columns == self.names.index(topic)]
        return np.asarray(of_topic[self._has(polarity)[of_topic]])


def reviews_that(topic: str, polarity: str | None, count: int = 2) -> str:
    """What `count` reviews do, as in "complain about cleanliness"."""
    verb = next(side for side, meant in SIDES.items() if meant == polarity)
    ending = "s" if count == 1 else ""
    about = " about" if polarity == "negative" else ""
    return f"{verb}{ending}{about} {topic}"
