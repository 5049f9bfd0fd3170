"""A data set's topics, the user's marks on its sentences, and their checks of random samples.

Marks and checks are filed under the topic's name in any letter case, so they outlast a change of its example
words, and come back with a topic that was taken off the list.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from absalab.data import journal
from absalab.data.journal import ChangedElsewhereError

_TABLES = (
    "topics (data TEXT PRIMARY KEY, topics TEXT NOT NULL)",
    """topic_marks (
        data TEXT, topic TEXT, example INTEGER, start INTEGER, end INTEGER,
        is_right INTEGER NOT NULL, polarity TEXT, PRIMARY KEY (data, topic, example, start, end)
    )""",
    # A sample's number is never used again, so an old tab cannot answer for another sample.
    """topic_samples (
        id INTEGER PRIMARY KEY AUTOINCREMENT, data TEXT NOT NULL, topic TEXT NOT NULL, polarity TEXT,
        texts TEXT NOT NULL, sizes TEXT NOT NULL, drawn TEXT NOT NULL, answers TEXT NOT NULL DEFAULT '[]',
        discarded INTEGER NOT NULL DEFAULT 0
    )""",
)
_THIS_MARK = "data = ? AND topic = ? AND example = ? AND start = ? AND end = ?"
_THIS_QUESTION = "data = ? AND topic = ? AND polarity IS ? AND texts = ? AND NOT discarded"

NamedTopics = tuple[tuple[str, tuple[str, ...]], ...]  # each name with its example words


class Place(NamedTuple):
    """Words of a text, as they bear on one topic."""

    topic: str  # in folded case
    text: int  # `Example.key`
    start: int
    end: int


class Verdict(NamedTuple):
    is_right: bool  # whether the words are about the topic
    polarity: str | None = None  # only where the user corrected it


class Question(NamedTuple):
    """What is asked of each review in a sample, such as whether it complains about cleanliness."""

    topic: str  # in folded case
    polarity: str | None  # None: any mention
    texts: str  # a fingerprint of the file's texts, in their order


class Sample(NamedTuple):
    id: int
    sizes: tuple[int, ...]  # how many reviews each stratum had when the sample was drawn
    drawn: tuple[tuple[int, int], ...]  # a review's place in the file and its stratum, in the order of asking
    answers: tuple[bool, ...]  # for the first of `drawn`


def topics(data: str) -> NamedTopics:
    rows = _read("SELECT topics FROM topics WHERE data = ?", data)
    return _topics_in(rows)


def save_topics(data: str, named: NamedTopics, based_on: NamedTopics | None = None) -> NamedTopics:
    """Returns those that they replace. With `based_on`, they replace only those."""
    with journal.writing(*_TABLES) as database:
        before = _topics_in(database.execute("SELECT topics FROM topics WHERE data = ?", (data,)).fetchall())
        if based_on is not None and before not in (based_on, named):
            raise ChangedElsewhereError("The topics were changed in another tab, so they stay as they are.")
        database.execute("INSERT OR REPLACE INTO topics VALUES (?, ?)", (data, json.dumps(named)))
    return before


def marks(data: str) -> dict[Place, Verdict]:
    """The latest last."""
    columns = "topic, example, start, end, is_right, polarity"
    rows = _read(f"SELECT {columns} FROM topic_marks WHERE data = ? ORDER BY rowid", data)
    return {Place(*place): Verdict(bool(is_right), polarity) for *place, is_right, polarity in rows}


def mark(data: str, place: Place, verdict: Verdict | None, based_on: Verdict | None) -> None:
    """None is no mark. `based_on` is the one that the user saw. Saying the same twice is harmless."""
    with journal.writing(*_TABLES) as database:
        query = f"SELECT is_right, polarity FROM topic_marks WHERE {_THIS_MARK}"
        stored = database.execute(query, (data, *place)).fetchone()
        if stored not in (based_on, verdict):
            raise ChangedElsewhereError("These words were marked in another tab, and that mark stays.")
        database.execute(f"DELETE FROM topic_marks WHERE {_THIS_MARK}", (data, *place))
        if verdict is not None:
            database.execute("INSERT INTO topic_marks VALUES (?, ?, ?, ?, ?, ?, ?)", (data, *place, *verdict))


def samples(data: str) -> Mapping[Question, Sample]:
    columns = "topic, polarity, texts, id, sizes, drawn, answers"
    rows = _read(f"SELECT {columns} FROM topic_samples WHERE data = ? AND NOT discarded ORDER BY id", data)
    return {
        Question(*question): Sample(
            id, tuple(json.loads(sizes)), tuple(map(tuple, json.loads(drawn))), tuple(json.loads(answers))
        )
        for *question, id, sizes, drawn, answers in rows
    }


def begin_sample(data: str, question: Question, sizes: Sequence[int], drawn: Sequence[Sequence[int]]) -> None:
    """If another tab has drawn one for this question, that one stays."""
    with journal.writing(*_TABLES) as database:
        query = f"SELECT 1 FROM topic_samples WHERE {_THIS_QUESTION}"
        if not database.execute(query, (data, *question)).fetchone():
            database.execute(
                "INSERT INTO topic_samples (data, topic, polarity, texts, sizes, drawn) "
                "VALUES (?, ?, ?, ?, ?, ?)",
                (data, *question, json.dumps(sizes), json.dumps(drawn)),
            )


def save_answers(sample: int, answers: tuple[bool, ...], based_on: tuple[bool, ...]) -> None:
    """`based_on` are the answers that the user saw. Saying the same twice is harmless."""
    with journal.writing(*_TABLES) as database:
        query = "SELECT answers FROM topic_samples WHERE id = ? AND NOT discarded"
        stored = database.execute(query, (sample,)).fetchone()
        if stored is None or tuple(json.loads(stored[0])) not in (based_on, answers):
            raise ChangedElsewhereError("This check was changed in another tab, so it stays as it is there.")
        database.execute("UPDATE topic_samples SET answers = ? WHERE id = ?", (json.dumps(answers), sample))


def discard_sample(sample: int) -> None:
    with journal.writing(*_TABLES) as database:
        database.execute("UPDATE topic_samples SET discarded = 1 WHERE id = ?", (sample,))


def restore_sample(data: str, question: Question, sample: int) -> None:
    with journal.writing(*_TABLES) as database:
        query = f"SELECT 1 FROM topic_samples WHERE {_THIS_QUESTION} AND id != ?"
        if database.execute(query, (data, *question, sample)).fetchone():
            raise ChangedElsewhereError("Another check has begun since, so the old one cannot come back.")
        database.execute("UPDATE topic_samples SET discarded = 0 WHERE id = ?", (sample,))


def forget(data: str) -> None:
    with journal.writing(*_TABLES) as database:
        for table in ("topics", "topic_marks", "topic_samples"):
            database.execute(f"DELETE FROM {table} WHERE data = ?", (data,))


def _read(query: str, data: str) -> list[Any]:
    return journal.read(query, data) if journal.has_table("topics") else []


def _topics_in(rows: Iterable[tuple[str]]) -> NamedTopics:
    return tuple((name, tuple(words)) for (stored,) in rows for name, words in json.loads(stored))
