"""What a `try` block can show. Each is a part of another page, on the real models."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from absalab.analysis.recording import WINDOW
from absalab.data.example import Aspect, Example
from absalab.data.words import Span
from absalab.errors import AbsaError, unknown
from absalab.plots.markup import shaded, with_answers
from absalab.runs.records import recorded_tasks
from absalab.runs.run import Run
from absalab.runs.store import DEFAULT_RUN, open_run
from absalab.tasks.base import Target
from absalab_ui.attention.questions import explain
from absalab_ui.gradients import overview
from absalab_ui.gradients.recording import records_of
from absalab_ui.graphs.cards import show_card
from absalab_ui.layers.sections import show_probe
from absalab_ui.learn.lessons import TryBlock
from absalab_ui.playground import show_playground
from absalab_ui.renderers import show_view
from absalab_ui.shared import caches, charts, controls, kept, state
from absalab_ui.shared.markup import literal
from absalab_ui.trees.teaching import show_soft_labels

_ANSWER, _SOFT_LABELS = "answer", "soft_labels"


def show_activity(activity: TryBlock, key: str) -> None:
    runs = [open_run(name) for name in dict.fromkeys(activity.runs or [DEFAULT_RUN])]
    if activity.show in _WITHOUT_TEXT:
        _WITHOUT_TEXT[activity.show](runs, key)
        return
    for run in runs:
        known = [*_WITHOUT_TEXT, _ANSWER, _SOFT_LABELS, *_FOR_EACH_RUN, *run.info.views]
        if activity.show not in known:
            raise unknown(f"thing to show of {run.name},", activity.show, known)
    example = _choose_text(activity, key)
    if activity.show == _SOFT_LABELS:
        show_soft_labels(runs, example)
        return
    focus: Target | None = Target(0, len(example.words))
    if activity.show != _ANSWER and any(run.abilities.needs_terms for run in runs):
        focus = controls.pick_aspect(example, key=f"{key}_aspect", default=_opening_aspect(activity, example))
        if focus:
            example = replace(example, aspects=(Aspect(*example.span_of(focus.words)),))
    if focus is None:
        return
    for column, run in zip(st.columns(len(runs), gap="medium"), runs, strict=True):
        with column:
            _show_run(activity.show, run, example, focus, f"{key}-{run.name}")


def _choose_text(activity: TryBlock, key: str) -> Example:
    example = controls.sentence_box("Change the sentence if you like", key=key, opening=activity.text)
    texts = dict.fromkeys([activity.text or controls.OPENING_TEXT, *activity.examples])
    others = {number: text for number, text in enumerate(texts) if text != example.text}
    if activity.examples and others:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("Or choose:", width="content")
            for number, text in others.items():
                choice = (key, text)
                st.button(
                    literal(text), f"{key} text {number}", on_click=state.remember, args=choice, wrap=True
                )
    return example


def _opening_aspect(activity: TryBlock, example: Example) -> Span | int:
    start = example.text.find(activity.aspect)
    return Span(start, start + len(activity.aspect)) if activity.aspect and start >= 0 else 0


def _show_run(show: str, run: Run, example: Example, focus: Target, key: str) -> None:
    controls.show_cautions(run, example)
    if show in _FOR_EACH_RUN:
        _FOR_EACH_RUN[show](run, example, focus, key)
        return
    _show_answer(run, example)
    if show != _ANSWER:
        view = next((view for view in caches.predictor(run).views(example, focus) if view.kind == show), None)
        if view is None:
            raise AbsaError(f"{run.name} has no {show} for this text.")
        show_view(view, example, key, charts.source(run))


def _show_answer(run: Run, example: Example) -> None:
    predicted = caches.pipeline(run).annotate([example])[0]
    st.html(with_answers(predicted, run.name))


def _show_explanations(run: Run, example: Example, focus: Target, key: str) -> None:
    _show_answer(run, example)
    for weights in filter(None, explain(run, example.text, focus)):
        st.caption(literal(weights.name))
        st.html(shaded(example, weights.words, weights.weights.tolist(), weights.signed))


def _show_gradients(runs: list[Run], key: str) -> None:
    percent = kept.slider("Training", WINDOW, 100, key, 2 * WINDOW, step=WINDOW, format="%d%%")
    for column, run in zip(st.columns(len(runs)), runs, strict=True):
        tasks = [task for task in run.info.tasks if task.name in recorded_tasks(run)]
        if not tasks:
            raise AbsaError(f"{run.name} has no record of its gradients.")
        with column:
            recording = records_of(run, tasks[0].name).at(percent).by_polarity()
            overview.show_histogram(recording, f"{key}-{run.name}", None)


_WITHOUT_TEXT: dict[str, Callable[[list[Run], str], None]] = {
    "gradients": _show_gradients,
    "playground": lambda runs, key: show_playground(key),
    "probe": show_probe,
}
_FOR_EACH_RUN: dict[str, Callable[[Run, Example, Target, str], None]] = {
    "explanations": _show_explanations,
    "edges": show_card,
}
