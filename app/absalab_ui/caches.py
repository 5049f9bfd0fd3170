"""What every tab shares. All of it is bounded, and none of it may be changed by a page."""

from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

import streamlit as st

from absalab.data import corrections
from absalab.data.corpora import Corpus, open_corpus
from absalab.data.mapping import Mapping
from absalab.runs.run import Run
from absalab.runs.store import DEFAULT_RUN, open_run

if TYPE_CHECKING:
    from absalab.inference.pipeline import Pipeline
    from absalab.inference.predictor import Predictor

# The `hash_funcs` of a cached function that takes a run.
BY_IDENTITY: dict[str | type, Callable[[Any], Any]] = {Run: lambda run: run.identity}
_LOADING = Lock()  # transformers changes global state while it imports and loads


@st.cache_resource(max_entries=8, hash_funcs=BY_IDENTITY, show_spinner="Loading the model…")
def predictor(run: Run) -> "Predictor":
    with _LOADING:
        from absalab.inference.predictor import Predictor

        return Predictor(run)


def pipeline(run: Run, extractor: Run | None = None) -> "Pipeline":
    loaded = predictor(run)
    from absalab.inference.pipeline import Pipeline

    return Pipeline(loaded, lambda: predictor(extractor or open_run(DEFAULT_RUN)))


def corpus(name: str, mapping: Mapping | None = None) -> Corpus:
    """Reads its files once, and again if the user's have changed."""
    return _corpus(name, files_stamp(name), mapping or Mapping())


def files_stamp(name: str) -> tuple[object, ...]:
    """Changes whenever the corpus's texts may have, so it can key a cache."""
    opened = open_corpus(name)
    own = [file for file in opened.files.values() if isinstance(file, Path)]
    return (opened.available, *((str(file), file.stat().st_mtime_ns) for file in own))


def stamp(name: str) -> tuple[object, ...]:
    """Changes whenever its texts or its labels may have."""
    opened = open_corpus(name)
    return (*files_stamp(name), *(corrections.version(opened.plain_name) if opened.corrected else ()))


@st.cache_resource(max_entries=12, show_spinner=False, hash_funcs={Mapping: repr})
def _corpus(name: str, stamp: tuple[object, ...], mapping: Mapping) -> Corpus:
    return open_corpus(name, mapping)
