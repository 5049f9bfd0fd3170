"""A file's statements with their vectors. The matcher reads them once, whatever the topics are."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from hashlib import blake2b
from threading import Lock

import numpy as np
import streamlit as st

from absalab.data.corpora import Corpus
from absalab.data.example import Example
from absalab.runs.run import Run
from absalab.topics.index import StatementIndex
from absalab.topics.matcher import Matcher, matcher_for
from absalab_ui.analyse.rows import analysed_texts, read_rows, reading_key
from absalab_ui.shared import caches
from absalab_ui.shared.visitors import in_turn

_CHUNK = 256


@dataclass(frozen=True, eq=False)
class FileStatements:
    """A review is a row that has words. It has several texts if the file has several text columns."""

    key: Hashable
    answers: list[Example]  # one for each text
    index: StatementIndex  # whose "reviews" are those texts
    matcher: Matcher
    review_of_text: np.ndarray
    is_first_copy: np.ndarray  # for each text
    fingerprint: str  # of the texts and their order

    @property
    def reviews(self) -> int:
        return int(self.review_of_text.max(initial=-1)) + 1

    def text_with(self, key: int) -> Example | None:
        places = np.flatnonzero(self.index.keys == key)
        return self.answers[places[0]] if len(places) else None

    def texts_of(self, review: int) -> list[Example]:
        first, stop = np.searchsorted(self.review_of_text, [review, review + 1])
        return self.answers[first:stop]


@dataclass
class _Progress:
    """It outlasts a rerun, so a click does not undo minutes of work."""

    parts: list[StatementIndex] = field(default_factory=list)
    finished: FileStatements | None = None
    lock: Lock = field(default_factory=Lock)


def loaded_matcher(run: Run) -> Matcher:
    with st.spinner("Loading the topic matcher…"):
        return matcher_for(run)


def file_statements(corpus: Corpus, run: Run, extractor: Run | None) -> FileStatements:
    key = reading_key(corpus, run, extractor)
    progress = caches.latest("statements", key, _Progress)
    if progress.finished:
        return progress.finished
    answers = analysed_texts(corpus, run, extractor)
    matcher = loaded_matcher(run)
    _read_the_rest(progress, answers, matcher)
    review_of_text = _review_of_text(corpus)
    with progress.lock:
        if progress.finished is None:
            index = StatementIndex.joined(progress.parts)
            is_first_copy = np.zeros(len(answers), bool)
            is_first_copy[np.unique(index.keys, return_index=True)[1]] = True
            fingerprint = blake2b(index.keys.tobytes(), digest_size=8).hexdigest()
            progress.finished = FileStatements(
                key, answers, index, matcher, review_of_text, is_first_copy, fingerprint
            )
            progress.parts.clear()
        return progress.finished


def _read_the_rest(progress: _Progress, answers: list[Example], matcher: Matcher) -> None:
    bar = st.empty()
    for start in range(len(progress.parts) * _CHUNK, len(answers) or 1, _CHUNK):
        bar.progress(start / (len(answers) or 1), f"Looking for topics: {start:,} of {len(answers):,} texts")
        with progress.lock, in_turn():
            is_next = len(progress.parts) * _CHUNK == start  # another tab may have read it meanwhile
            if is_next and progress.finished is None:
                progress.parts.append(StatementIndex.of(answers[start : start + _CHUNK], matcher))
    bar.empty()


def _review_of_text(corpus: Corpus) -> np.ndarray:
    _, rows = read_rows(corpus)
    texts_in_rows = [sum(bool(text.words) for text in row.examples.values()) for row in rows]
    texts_in_reviews = np.array(list(filter(None, texts_in_rows)), int)
    return np.repeat(np.arange(len(texts_in_reviews)), texts_in_reviews)
