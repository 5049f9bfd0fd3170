"""The database, `corrections.sqlite`, in which all that a user says of their data sets is kept."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from absalab import classroom
from absalab.errors import AbsaError, first_line

FORMAT = 1
# Other tables are made by their first write, so a journal of format 1 may or may not have them.
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS corrections (
    revision INTEGER PRIMARY KEY, data TEXT NOT NULL, example INTEGER NOT NULL,
    labels TEXT NOT NULL, undone INTEGER NOT NULL DEFAULT 0, made TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX IF NOT EXISTS by_example ON corrections (data, example);
CREATE TABLE IF NOT EXISTS term_groups (data TEXT, term TEXT, name TEXT NOT NULL, PRIMARY KEY (data, term));
PRAGMA user_version = {FORMAT};
"""


class ChangedElsewhereError(AbsaError):
    """What is stored is no longer what the user was looking at."""


def path() -> Path:
    return classroom.own_folder() / "corrections.sqlite"


def has_table(name: str) -> bool:
    return bool(read("SELECT 1 FROM sqlite_master WHERE name = ?", name))


def read(query: str, *values: object) -> list[Any]:
    if not path().exists():
        return []
    with _connected() as database:
        return database.execute(query, values).fetchall()


@contextmanager
def writing(*tables: str) -> Iterator[sqlite3.Connection]:
    """One transaction. Each of `tables`, given as "name (columns)", is made if it is missing."""
    path().parent.mkdir(parents=True, exist_ok=True)
    with _connected() as database, database:
        database.execute("BEGIN IMMEDIATE")  # no other writer may come between a check and its change
        for table in tables:
            database.execute(f"CREATE TABLE IF NOT EXISTS {table}")
        yield database


@contextmanager
def _connected() -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path(), timeout=30)) as database:
            stored = database.execute("PRAGMA user_version").fetchone()[0]
            if stored > FORMAT:
                raise AbsaError(f"The corrections in {path()} need a newer ABSA Lab.")
            if stored == 0:
                database.executescript(_SCHEMA)
            yield database
    except sqlite3.Error as error:
        raise AbsaError(f"Cannot use the corrections in {path()}: {first_line(error)}") from error
