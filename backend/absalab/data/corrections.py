"""The user's changes to a data set: a journal that lies over it, and never touches its files."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, astuple, dataclass, replace
from typing import Any

from absalab.data import journal
from absalab.data.example import Aspect, Category, Example, Opinion
from absalab.data.journal import ChangedElsewhereError as ChangedElsewhereError
from absalab.data.words import Span

_SKIPS = "skips (data TEXT, example INTEGER, PRIMARY KEY (data, example))"


@dataclass(frozen=True)
class Correction:
    """All of one text's labels, as the user left them."""

    revision: int
    labels: Mapping[str, Any]

    def apply(self, example: Example) -> Example:
        opinions = self._opinions(example)
        by_term: defaultdict[Span | None, list[Opinion]] = defaultdict(list)
        for opinion in opinions:
            by_term[opinion.aspect].append(opinion)
        aspects = [
            Aspect(**aspect | {"opinions": tuple(by_term[Span(aspect["start"], aspect["end"])])})
            for aspect in self.labels["aspects"]
        ]
        return replace(
            example,
            aspects=tuple(aspects),
            opinions_without_term=tuple(by_term[None]),
            categories=tuple(Category(**category) for category in self.labels["categories"]),
            exhaustive=self.labels["exhaustive"],
            sentiment=self.labels["sentiment"],
        )

    def _opinions(self, example: Example) -> list[Opinion]:
        if "opinions" not in self.labels:  # an older correction holds only each aspect's opinion words
            on_terms = [
                Opinion(Span(aspect["start"], aspect["end"]), Span(*words))
                for aspect in self.labels["aspects"]
                for words in aspect["opinions"]
            ]
            return [*on_terms, *example.opinions_without_term]
        return [
            Opinion(aspect and Span(*aspect), words and Span(*words), category, polarity)
            for aspect, words, category, polarity in self.labels["opinions"]
        ]


def corrections(data: str) -> dict[int, Correction]:
    """The corrections in force, by their text's key, the latest last."""
    query = "SELECT example, max(revision), labels FROM corrections WHERE data = ? AND NOT undone"
    rows = journal.read(f"{query} GROUP BY example ORDER BY 2", data)
    return {key: Correction(revision, json.loads(labels)) for key, revision, labels in rows}


def corrected_data() -> list[str]:
    return [
        data for (data,) in journal.read("SELECT DISTINCT data FROM corrections WHERE NOT undone ORDER BY 1")
    ]


def version(data: str) -> tuple[Any, ...]:
    """Changes with every correction and every undo, and is never the same for two people."""
    query = "SELECT count(*), sum(undone) FROM corrections WHERE data = ? GROUP BY data"
    return (str(journal.path()), *journal.read(query, data))


def save(data: str, corrected: Example, based_on: int | None) -> int:
    """Returns the new revision. `based_on` is the one that the user saw: None for the data's own labels."""
    labels = {
        "aspects": [
            asdict(aspect) | {"opinions": aspect.opinion_words, "probabilities": None}
            for aspect in corrected.aspects
        ],
        "opinions": [astuple(opinion) for opinion in corrected.opinions],
        "categories": [asdict(replace(category, probabilities=None)) for category in corrected.categories],
        "exhaustive": corrected.exhaustive,
        "sentiment": corrected.sentiment,
    }
    with journal.writing() as database:
        _require_unchanged(database, data, corrected.key, based_on)
        added = database.execute(
            "INSERT INTO corrections (data, example, labels) VALUES (?, ?, ?)",
            (data, corrected.key, json.dumps(labels)),
        )
    assert added.lastrowid
    return added.lastrowid


def undo(data: str, example_key: int, revision: int) -> None:
    """Bring back the labels that the text had before this, its latest revision."""
    with journal.writing() as database:
        _require_unchanged(database, data, example_key, revision)
        database.execute("UPDATE corrections SET undone = 1 WHERE revision = ?", (revision,))


def skipped(data: str) -> set[int]:
    """The keys of the texts that the user chose not to label."""
    if not journal.has_table("skips"):
        return set()
    return {key for (key,) in journal.read("SELECT example FROM skips WHERE data = ?", data)}


def skip(data: str, example_key: int) -> None:
    with journal.writing(_SKIPS) as database:
        database.execute("INSERT OR IGNORE INTO skips VALUES (?, ?)", (data, example_key))


def unskip(data: str, example_keys: Iterable[int]) -> None:
    with journal.writing(_SKIPS) as database:
        rows = [(data, key) for key in example_keys]
        database.executemany("DELETE FROM skips WHERE data = ? AND example = ?", rows)


def forget(data: str) -> None:
    """For data that is removed, so that another file can take its name and start clean."""
    with journal.writing(_SKIPS) as database:
        for table in ("skips", "term_groups"):
            database.execute(f"DELETE FROM {table} WHERE data = ?", (data,))
        # The rows stay, emptied: a revision's number must never come to stand for other labels.
        database.execute("UPDATE corrections SET undone = 1, labels = '{}' WHERE data = ?", (data,))


def term_groups(data: str) -> dict[str, str]:
    """The terms that the user has moved, each with its group's name."""
    return dict(journal.read("SELECT term, name FROM term_groups WHERE data = ?", data))


def move_terms(data: str, groups: Mapping[str, str | None]) -> None:
    """A term that is moved to None goes back to the group that it had at first."""
    with journal.writing() as database:
        database.executemany(
            "DELETE FROM term_groups WHERE data = ? AND term = ?", [(data, t) for t in groups]
        )
        rows = [(data, term, name) for term, name in groups.items() if name is not None]
        database.executemany("INSERT INTO term_groups VALUES (?, ?, ?)", rows)


def _require_unchanged(database: sqlite3.Connection, data: str, key: int, revision: int | None) -> None:
    query = "SELECT max(revision) FROM corrections WHERE data = ? AND example = ? AND NOT undone"
    if database.execute(query, (data, key)).fetchone()[0] != revision:
        raise ChangedElsewhereError(
            "This text's labels were changed in another tab, so they stay as they are."
        )
