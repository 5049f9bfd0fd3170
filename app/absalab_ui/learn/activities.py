"""What a `try` block can show. Each is a part of another page, on the real models."""

from dataclasses import replace

import streamlit as st

from absalab.data.example import Aspect, Example
from absalab.errors import unknown
from absalab.runs.run import Run
from absalab.runs.store import DEFAULT_RUN, open_run
from absalab.tasks.base import Target
from absalab.tasks.polarity import TermPolarity
from absalab.views.base import View
from absalab_ui import caches, charts, controls
from absalab_ui.attention.questions import explain
from absalab_ui.gradients import overview
from absalab_ui.gradients.recording import WINDOW, Recording
from absalab_ui.learn.lessons import Try
from absalab_ui.markup import literal, shaded, with_aspects
from absalab_ui.playground import show_playground
from absalab_ui.renderers import show_view
from absalab_ui.state import IN_URL

_ANSWER, _EXPLANATIONS = "answer", "explanations"


def show_activity(activity: Try, key: str) -> None:
    runs = [open_run(name) for name in activity.runs or [DEFAULT_RUN]]
    if activity.show == "playground":
        show_playground()
    elif activity.show == "gradients":
        _show_gradients(runs, key)
    else:
        example = controls.sentence_box(
            "Change the sentence, then press Ctrl+Enter", key=key, opening=activity.text
        )
        focus = Target(0, len(example.words))
        if activity.show != _ANSWER and any(run.has_task(TermPolarity.name) for run in runs):
            focus = controls.aspect_picker(example, key=f"{key}_aspect")
            example = replace(example, aspects=(Aspect(*example.span_of(focus.words)),))
        for column, run in zip(st.columns(len(runs), gap="medium"), runs, strict=True):
            with column:
                _show_run(activity.show, run, example, focus, f"{key}-{run.name}")


def _show_gradients(runs: list[Run], key: str) -> None:
    percent = st.slider("Training", WINDOW, 100, WINDOW, WINDOW, format="%d%%", key=key, **IN_URL)
    for column, run in zip(st.columns(len(runs)), runs, strict=True):
        with column:
            recording = Recording.at(run, run.info.tasks[0], percent, bins=10, gamma=2.0)
            overview.show_histogram(recording, f"{key}-{run.name}", None, every_tag=False)


def _show_run(show: str, run: Run, example: Example, focus: Target, key: str) -> None:
    controls.show_cautions(run, example)
    predicted = caches.pipeline(run).analyse([example])[0]
    verdict = predicted.sentiment or ("" if predicted.aspects else "no aspect found")
    st.html(with_aspects(predicted, aside=" · ".join(filter(None, [run.name, verdict]))))
    if show == _EXPLANATIONS:
        for weights in filter(None, explain(run, example.text, focus)):
            st.caption(literal(weights.name))
            st.html(shaded(example, weights.words, weights.weights.tolist(), weights.signed))
    elif show != _ANSWER:
        show_view(_view(show, run, example, focus), example, key, charts.source(run))


def _view(kind: str, run: Run, example: Example, focus: Target) -> View:
    views = {view.kind: view for view in caches.predictor(run).views(example, focus)}
    if kind not in views:
        raise unknown(f"thing to show of {run.name},", kind, [_ANSWER, _EXPLANATIONS, *views])
    return views[kind]
