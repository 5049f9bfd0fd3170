"""One sentence, with a column for each run and whatever views it offers."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from absalab.data.example import Aspect, Category, Example
from absalab.plots.markup import with_answers
from absalab.runs.run import Run
from absalab.runs.store import list_runs
from absalab.tasks.base import Target
from absalab_ui.renderers import show_view
from absalab_ui.shared import caches, charts, controls, kept, mistakes
from absalab_ui.shared.markup import literal


def show_typed_sentence(runs: Sequence[Run]) -> None:
    example = controls.sentence_box()
    left, right = st.columns(2, vertical_alignment="bottom")
    others = {run.name: run for run in list_runs() if run.can_answer}
    with right:
        more = kept.multiselect(
            "Further runs", others, "more", why_not=controls.why_not_run, max_selections=2
        )
    runs = [*runs, *(others[name] for name in more)]
    focus: Target | None = Target(0, len(example.words))
    if any(run.abilities.knows_terms for run in runs):
        with left:
            focus = controls.pick_aspect(example)
    if focus:
        show_columns(runs, example, focus, "view")


def show_columns(runs: Sequence[Run], example: Example, focus: Target, key: str) -> None:
    shown = {run.name: run for run in runs}
    for column, run in zip(st.columns(max(len(shown), 1), gap="medium"), shown.values(), strict=False):
        with column, mistakes.in_place():
            _show_column(run, example, focus, key)


def _show_column(run: Run, example: Example, focus: Target, key: str) -> None:
    st.markdown(f"**{literal(run.name)}**")
    if focus.category:
        asked = replace(example, aspects=(), categories=(Category(focus.category),))
    else:
        asked = replace(example, aspects=(Aspect(*example.span_of(focus.words)),), categories=())
    controls.show_cautions(run, asked)
    is_told_the_term = run.abilities.judges_terms and not focus.category
    (predicted,) = caches.pipeline(run).annotate([asked], is_told_the_term)
    st.html(with_answers(predicted))
    views = {view.name: view for view in caches.predictor(run).views(example, focus)}
    if views:
        name = kept.selectbox("View", views, f"{key} {run.name}", label_visibility="collapsed")
        show_view(views[name], example, f"{key}-of-{run.name}", charts.source(run))
