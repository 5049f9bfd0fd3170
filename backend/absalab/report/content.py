"""All that a report holds. The page, the document and the workbook show the same one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from absalab.analysis.count_checks import CheckedCount
from absalab.report.breakdown import Breakdown, Measure, share_table
from absalab.report.grouping import Grouping, Kind
from absalab.report.mentions import COMPLAINTS, PRAISE, TOPIC, Mentions, Subject
from absalab.report.quotations import Disagreements, credit, disagreements
from absalab.report.sheet import Sheet
from absalab.runs.run import Run
from absalab.topics.naming import OTHER, Topics

OTHER_OPINIONS = Subject(TOPIC, OTHER)
_ASPECTS = 10


@dataclass(frozen=True)
class Making:
    """What a reader needs to know of how the reviews were read."""

    run: Run
    matcher: str
    topics: Topics
    are_suggested: bool = False
    extractor: Run | None = None  # which found the aspects, if the run cannot
    marks: int = 0  # of the user's, from which the matcher has learnt
    checks: Sequence[CheckedCount] = ()
    cautions: Sequence[str] = ()


@dataclass(frozen=True)
class Report:
    sheet: Sheet
    making: Making
    topics: list[Subject]  # the most criticised first, like `aspects`
    aspects: list[Subject]
    mentions: dict[Measure, pd.DataFrame]  # of those, and of OTHER_OPINIONS: a row for each review
    breakdowns: list[Breakdown]
    disagreements: Disagreements | None

    @classmethod
    def of(
        cls,
        sheet: Sheet,
        mentions: Mentions,
        making: Making,
        groupings: Sequence[Grouping],
        rating: Grouping | None = None,
    ) -> Self:
        """Stars are set against the text by a rating among `groupings`, or else by `rating`."""
        topics = [Subject(TOPIC, topic.name) for topic in making.topics]
        aspects = mentions.commonest_aspects(_ASPECTS)
        found = mentions.by_subject([*topics, *aspects, OTHER_OPINIONS])
        for subjects in (topics, aspects):
            subjects.sort(
                key=lambda subject: (-len(found[subject, COMPLAINTS]), -len(found[subject, PRAISE]))
            )
        reviews = {
            measure: rows.review.to_numpy() for measure, rows in found.items() if measure[0] != OTHER_OPINIONS
        }
        breakdowns = [Breakdown.of(grouping, reviews) for grouping in groupings]
        rating = next((grouping for grouping in groupings if grouping.kind is Kind.RATING), rating)
        at_odds = disagreements(rating, mentions.opinions) if rating else None
        return cls(sheet, making, topics, aspects, found, breakdowns, at_odds)

    @property
    def groupings(self) -> list[Grouping]:
        return [breakdown.grouping for breakdown in self.breakdowns]

    def credit(self, review: int) -> str:
        """To stand under a quotation."""
        ratings = [self.disagreements.rating] if self.disagreements else []
        by_column = {grouping.column: grouping for grouping in (*self.groupings, *ratings)}
        return credit(self.sheet, review, list(by_column.values()))

    def count(self, subject: Subject, side: str) -> int:
        return len(self.mentions[subject, side])

    def totals(self, subjects: Sequence[Subject], side: str) -> pd.DataFrame:
        """A row of `share_table` for each subject, with its `name`."""
        counts = np.array([self.count(subject, side) for subject in subjects], int)
        table = share_table(counts, np.full(len(counts), len(self.sheet)))
        return table.assign(name=[subject.name for subject in subjects])[["name", *table.columns]]
