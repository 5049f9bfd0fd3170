"""A run's records and its sentences, each read once."""

import pandas as pd
import streamlit as st

from absalab.analysis import recorded
from absalab.analysis.recording import TaskRecords
from absalab.data.corpora import Corpus
from absalab.data.example import Example
from absalab.runs.run import Run
from absalab_ui.shared import caches


@st.cache_resource(max_entries=8, hash_funcs=caches.BY_IDENTITY, show_spinner=False)
def records_of(run: Run, task: str) -> TaskRecords:
    return TaskRecords(run, task)


def corpora(run: Run) -> list[Corpus]:
    return recorded.corpora_of(run, caches.corpus)


def training_sets(run: Run) -> list[Corpus]:
    return recorded.training_sets(corpora(run))


def sentences(run: Run) -> dict[int, Example]:
    """By key: the probe's sentences, and the run's training sentences if they are on this machine."""
    return _sentences(run, [caches.files_stamp(corpus.name) for corpus in corpora(run)])


def has_text(records: TaskRecords) -> pd.Series:
    """For each target, whether its sentence is on this machine."""
    return records.targets.example.isin(sentences(records.run).keys())


@st.cache_resource(max_entries=4, hash_funcs=caches.BY_IDENTITY, show_spinner="Reading the sentences…")
def _sentences(run: Run, stamps: object) -> dict[int, Example]:
    return recorded.sentences_of(run, training_sets(run))
