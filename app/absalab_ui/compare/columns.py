"""One sentence, with a column for each run and whatever views it offers."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from absalab.data.example import Aspect, Example
from absalab.runs.run import Run
from absalab.runs.store import list_runs
from absalab.tasks.base import Target
from absalab_ui import caches, charts, controls
from absalab_ui.markup import literal, with_aspects
from absalab_ui.renderers import show_view
from absalab_ui.state import IN_URL


def show_columns(runs: Sequence[Run]) -> None:
    example = controls.sentence_box()
    left, right = st.columns(2, vertical_alignment="bottom")
    with left:
        focus = controls.aspect_picker(example)
    others = {run.name: run for run in list_runs() if run.can_answer}
    more = right.multiselect("Further runs", list(others), max_selections=2, key="more", **IN_URL)
    shown = {run.name: run for run in [*runs, *(others[name] for name in more)]}
    for column, run in zip(st.columns(max(len(shown), 1), gap="medium"), shown.values(), strict=False):
        with column:
            _show_column(run, example, focus)


def _show_column(run: Run, example: Example, focus: Target) -> None:
    st.markdown(f"**{literal(run.name)}**")
    controls.show_cautions(run, example)
    asked = replace(example, aspects=(Aspect(*example.span_of(focus.words)),))
    predicted = caches.pipeline(run).analyse([asked])[0]
    verdict = predicted.sentiment or ("" if predicted.aspects else "no aspect found")
    st.html(with_aspects(predicted, aside=verdict))
    if views := {view.name: view for view in caches.predictor(run).views(example, focus)}:
        name = st.selectbox("View", list(views), key=f"view {run.name}", label_visibility="collapsed")
        show_view(views[name], example, f"view-{run.name}", charts.source(run))
