"""A run's graphs, cached: what the sections of the page share."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from absalab.data.example import POLARITIES, Example
from absalab.plots import palette
from absalab.runs.run import Run
from absalab.tasks.base import Target
from absalab.views.graphs import AS_TRAINED, Graphs, Intervention, WordVotes
from absalab_ui.shared import caches
from absalab_ui.shared.visitors import in_turn

_BY_CONTENT: dict[Any, Any] = {**caches.BY_IDENTITY, Example: lambda e: repr((e.key, e.words, e.heads))}


@st.cache_resource(max_entries=32, hash_funcs=_BY_CONTENT, show_spinner=False, scope=caches.PRIVATE)
@in_turn()
def under(run: Run, example: Example, focus: Target, changes: Sequence[Intervention]) -> list[Graphs]:
    predictor = caches.predictor(run)
    from absalab.inference.graphs import graphs_of

    return graphs_of(predictor, example, focus, changes)


def as_trained(run: Run, example: Example, focus: Target) -> Graphs:
    return under(run, example, focus, [AS_TRAINED])[0]


def is_ours(run: Run) -> bool:
    """Whether it answers by the votes that its edges reach, and not as the paper's models do."""
    return WordVotes.kind in run.info.views


def verdict(graphs: Graphs) -> str:
    polarity = POLARITIES[graphs.probabilities.argmax()]
    return f"{palette.sign(polarity)} {polarity}, {graphs.probabilities.max():.1%}"
