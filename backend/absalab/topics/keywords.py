"""Whether a statement holds a topic's name or one of its example words, letter for letter."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from zlib import crc32

import numpy as np

from absalab.data.example import Example
from absalab.topics.naming import Topic
from absalab.topics.statements import Statement

WORDS_KEPT = 24  # of a statement; few are longer
_ALTERNATIVES = re.compile(r"\s+(?:and|or|&)\s+|/", re.IGNORECASE)  # "food and drink" is found by either


def word_hashes(example: Example, statement: Statement) -> list[int]:
    """`WORDS_KEPT` numbers, filled up with 0."""
    words = (example.forms[word] for part in (*statement.focus, statement.clause) for word in part)
    hashes = list(islice(dict.fromkeys(_hashes(words)), WORDS_KEPT))
    return hashes + [0] * (WORDS_KEPT - len(hashes))


def holds_keyword(words: np.ndarray, topics: Sequence[Topic]) -> np.ndarray:
    """`[statements, topics]`, from each statement's `word_hashes`."""
    keywords = [[_hashes(Example.from_text(phrase).forms) for phrase in _phrases(topic)] for topic in topics]
    wanted = [word for phrases in keywords for phrase in phrases for word in phrase]
    rows, places = np.nonzero(np.isin(words, np.array(wanted, words.dtype)))
    present = words[rows, places]
    holds = np.zeros((len(words), len(topics)), bool)
    for column, phrases in enumerate(keywords):
        for phrase in filter(None, map(set, phrases)):
            with_some, counts = np.unique(rows[np.isin(present, list(phrase))], return_counts=True)
            holds[with_some[counts == len(phrase)], column] = True
    return holds


def _phrases(topic: Topic) -> list[str]:
    return [*_ALTERNATIVES.split(topic.name), *topic.words]


def _hashes(words: Iterable[str]) -> list[int]:
    return [_hash(word) for word in words if word[0].isalnum()]


@lru_cache(maxsize=1 << 16)
def _hash(word: str) -> int:
    """The same in any letter case, and for most plurals."""
    return crc32(word.lower().removesuffix("s").encode(errors="replace")) or 1
