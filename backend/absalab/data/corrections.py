"""The user's changes to a data set: a journal that lies over it, and never touches its files."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, astuple, dataclass, replace
from pathlib import Path
from typing import Any

from absalab import classroom
from absalab.data.example import Aspect, Category, Example, Opinion
from absalab.data.words import Span
from absalab.errors import AbsaError, first_line

FORMAT = 1
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS corrections (
    revision INTEGER PRIMARY KEY, data TEXT NOT NULL, example INTEGER NOT NULL,
    labels TEXT NOT NULL, undone INTEGER NOT NULL DEFAULT 0, made TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX IF NOT EXISTS by_example ON corrections (data, example);
CREATE TABLE IF NOT EXISTS term_groups (data TEXT, term TEXT, name TEXT NOT NULL, PRIMARY KEY (data, term));
PRAGMA user_version = {FORMAT};
"""
# Made by the first skip, so a journal of format 1 may or may not have it.
_SKIPS = "CREATE TABLE IF NOT EXISTS skips (data TEXT, example INTEGER, PRIMARY KEY (data, example))"


class ChangedElsewhereError(AbsaError):
    """The text's labels are no longer those that the user was looking at."""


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
    rows = _read(f"{query} GROUP BY example ORDER BY 2", data)
    return {key: Correction(revision, json.loads(labels)) for key, revision, labels in rows}


def corrected_data() -> list[str]:
    return [data for (data,) in _read("SELECT DISTINCT data FROM corrections WHERE NOT undone ORDER BY 1")]


def version(data: str) -> tuple[Any, ...]:
    """Changes with every correction and every undo, and is never the same for two people."""
    query = "SELECT count(*), sum(undone) FROM corrections WHERE data = ? GROUP BY data"
    return (str(_path()), *_read(query, data))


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
    with _writing() as journal:
        _require_unchanged(journal, data, corrected.key, based_on)
        added = journal.execute(
            "INSERT INTO corrections (data, example, labels) VALUES (?, ?, ?)",
            (data, corrected.key, json.dumps(labels)),
        )
    assert added.lastrowid
    return added.lastrowid


def undo(data: str, example_key: int, revision: int) -> None:
    """Bring back the labels that the text had before this, its latest revision."""
    with _writing() as journal:
        _require_unchanged(journal, data, example_key, revision)
        journal.execute("UPDATE corrections SET undone = 1 WHERE revision = ?", (revision,))


def skipped(data: str) -> set[int]:
    """The keys of the texts that the user chose not to label."""
    if not _read("SELECT 1 FROM sqlite_master WHERE name = 'skips'"):
        return set()
    return {key for (key,) in _read("SELECT example FROM skips WHERE data = ?", data)}


def skip(data: str, example_key: int) -> None:
    with _writing() as journal:
        journal.execute(_SKIPS)
        journal.execute("INSERT OR IGNORE INTO skips VALUES (?, ?)", (data, example_key))


def unskip(data: str, example_keys: Iterable[int]) -> None:
    with _writing() as journal:
        journal.execute(_SKIPS)
        rows = [(data, key) for key in example_keys]
        journal.executemany("DELETE FROM skips WHERE data = ? AND example = ?", rows)


def forget(data: str) -> None:
    """For data that is removed, so that another file can take its name and start clean."""
    with _writing() as journal:
        journal.execute(_SKIPS)
        for table in ("skips", "term_groups"):
            journal.execute(f"DELETE FROM {table} WHERE data = ?", (data,))
        # The rows stay, emptied: a revision's number must never come to stand for other labels.
        journal.execute("UPDATE corrections SET undone = 1, labels = '{}' WHERE data = ?", (data,))


def term_groups(data: str) -> dict[str, str]:
    """The terms that the user has moved, each with its group's name."""
    return dict(_read("SELECT term, name FROM term_groups WHERE data = ?", data))


def move_terms(data: str, groups: Mapping[str, str | None]) -> None:
    """A term that is moved to None goes back to the group that it had at first."""
    with _writing() as journal:
        journal.executemany(
            "DELETE FROM term_groups WHERE data = ? AND term = ?", [(data, t) for t in groups]
        )
        rows = [(data, term, name) for term, name in groups.items() if name is not None]
        journal.executemany("INSERT INTO term_groups VALUES (?, ?, ?)", rows)


def _require_unchanged(journal: sqlite3.Connection, data: str, key: int, revision: int | None) -> None:
    query = "SELECT max(revision) FROM corrections WHERE data = ? AND example = ? AND NOT undone"
    if journal.execute(query, (data, key)).fetchone()[0] != revision:
        raise ChangedElsewhereError(
            "This text's labels were changed in another tab, so they stay as they are."
        )


def _path() -> Path:
    return classroom.own_folder() / "corrections.sqlite"


def _read(query: str, *values: object) -> list[Any]:
    if not _path().exists():
        return []
    with _journal() as journal:
        return journal.execute(query, values).fetchall()


@contextmanager
def _writing() -> Iterator[sqlite3.Connection]:
    _path().parent.mkdir(parents=True, exist_ok=True)
    with _journal() as journal, journal:
        journal.execute("BEGIN IMMEDIATE")  # no other writer may come between a check and its change
        yield journal


@contextmanager
def _journal() -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(_path(), timeout=30)) as journal:
            stored = journal.execute("PRAGMA user_version").fetchone()[0]
            if stored > FORMAT:
                raise AbsaError(f"The corrections in {_path()} need a newer ABSA Lab.")
            if stored == 0:
                journal.executescript(_SCHEMA)
            yield journal
    except sqlite3.Error as error:
        raise AbsaError(f"Cannot use the corrections in {_path()}: {first_line(error)}") from error
