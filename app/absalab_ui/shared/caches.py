"""What tabs share. All of it is bounded, and none of it may be changed by a page."""

from collections.abc import Callable, Hashable
from contextlib import nullcontext
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import streamlit as st
from cachetools import LRUCache

from absalab import classroom
from absalab.data import corrections
from absalab.data.corpora import Corpus, open_corpus
from absalab.data.mapping import Mapping
from absalab.inference import pool
from absalab.inference.pipeline import Pipeline
from absalab.runs.run import Run

if TYPE_CHECKING:
    from absalab.inference.predictor import Predictor

# The `hash_funcs` of a cached function that takes a run.
BY_IDENTITY: dict[str | type, Callable[[Any], Any]] = {Run: lambda run: run.identity}
# The `scope` of a cache that holds what a user typed or uploaded.
PRIVATE: Literal["session", "global"] = "session" if classroom.is_on() else "global"

Result = TypeVar("Result")
_MOST_OF_A_KIND = 4
_latest_lock = Lock()


def predictor(run: Run) -> "Predictor":
    with nullcontext() if pool.holds(run) else st.spinner("Loading the model…"):
        return pool.loaded(run)


def pipeline(run: Run, extractor: Run | None = None) -> Pipeline:
    return Pipeline(run, extractor, predictor)


def corpus(name: str, mapping: Mapping | None = None) -> Corpus:
    """Reads its files once, and again if the user's have changed."""
    cached = _named_corpus if open_corpus(name).named else _users_corpus
    return cached(name, files_stamp(name), mapping or Mapping())


def files_stamp(name: str) -> tuple[object, ...]:
    """Changes whenever the corpus's texts may have, so it can key a cache."""
    opened = open_corpus(name)
    paths = [file for file in opened.files.values() if isinstance(file, Path)]
    return (opened.available, *((str(file), file.stat().st_mtime_ns) for file in paths))


def stamp(name: str) -> tuple[object, ...]:
    """Changes whenever its texts or labels may have, and differs between two visitors' data of one name."""
    opened = open_corpus(name)
    return (*files_stamp(name), *(corrections.version(opened.plain_name) if opened.corrected else ()))


def latest(kind: str, key: Hashable, compute: Callable[[], Result]) -> Result:
    """Keeps the last few results of each kind. Unlike in Streamlit's caches, `compute` may draw progress."""
    results = _results(kind)
    with _latest_lock:
        result: Result | None = results.get(key)
    if result is None:
        computed = compute()
        with _latest_lock:
            result = results.setdefault(key, computed)
    return result


@st.cache_resource(show_spinner=False, scope=PRIVATE)
def _results(kind: str) -> LRUCache[Hashable, Any]:
    return LRUCache(_MOST_OF_A_KIND)


@st.cache_resource(max_entries=12, show_spinner=False, hash_funcs={Mapping: repr})
def _named_corpus(name: str, stamp: tuple[object, ...], mapping: Mapping) -> Corpus:
    return open_corpus(name, mapping)


@st.cache_resource(max_entries=8, show_spinner=False, hash_funcs={Mapping: repr}, scope=PRIVATE)
def _users_corpus(name: str, stamp: tuple[object, ...], mapping: Mapping) -> Corpus:
    return open_corpus(name, mapping)
