"""The word-by-word matrix, for any layer and head, and the terms that a side task recovers."""

import pandas as pd
import streamlit as st

from absalab.data.example import Example
from absalab.runs.run import Run
from absalab.tasks.base import Target
from absalab.views.base import SelfAttention
from absalab.views.multitask import RecoveredTerms
from absalab_ui import caches, charts
from absalab_ui.attention.figures import grid_figure, head_name, with_mean_head
from absalab_ui.attention.questions import focus_name
from absalab_ui.renderers import show_view
from absalab_ui.renderers.words import matrix_figure, matrix_table
from absalab_ui.state import recall_number, remember


def show_insides(run: Run, example: Example, focus: Target) -> None:
    for view in caches.predictor(run).views(example, focus):
        if isinstance(view, SelfAttention):
            st.subheader("Word by word")
            st.markdown(
                f"A row shows where its word looks when the model judges **{focus_name(example, focus)}**."
            )
            _show_heads(view, example, charts.source(run))
        elif isinstance(view, RecoveredTerms):
            st.subheader("The terms that it recovers")
            st.write("Its side task names the words of the sentence's terms, from the shared states alone.")
            show_view(view, example, "recovered-terms", charts.source(run))


def _show_heads(view: SelfAttention, example: Example, caption: str) -> None:
    layers, heads = view.weights.shape[:2]
    layer = min(max(recall_number("layer", layers), 1), layers)
    head = min(max(recall_number("head", 0), 0), heads)
    if layers * heads > 1:
        _show_grid(view, layer, head, caption)
        caption = f"Layer {layer}, {head_name(head)}. {caption}"
    picture, choices = st.columns([3, 1], gap="large")
    if layers * heads > 1:
        with choices:
            _choose("layer", range(1, layers + 1), layer)
            _choose("head", range(heads + 1), head)
    matrix = with_mean_head(view.weights[layer - 1 : layer])[0, head]
    with picture:
        figure, table = matrix_figure(matrix, example, view.words), matrix_table(matrix, example, view.words)
        charts.show(figure, table, "attention-matrix", caption)


def _show_grid(view: SelfAttention, layer: int, head: int, caption: str) -> None:
    layers, heads = view.weights.shape[:2]
    cells = pd.MultiIndex.from_product(
        [range(1, layers + 1), range(1, heads + 1), view.words, view.words],
        names=["layer", "head", "from", "to"],
    )
    charts.show(
        grid_figure(view.weights, layer, head),
        cells.to_frame(index=False).assign(weight=view.weights.ravel()),
        "heads",
        f"Click a head to open it below; each has its own scale. {caption}",
        on_click=_open_head,
    )


def _choose(name: str, options: range, chosen: int) -> None:
    key = f"{name} {chosen} of {len(options)}"
    st.selectbox(
        name.capitalize(),
        options,
        options.index(chosen),
        lambda number: str(number or "mean of all"),
        key=key,
        on_change=lambda: remember(name, st.session_state[key]),
    )


def _open_head(place: list[int]) -> None:
    remember("layer", place[0])
    remember("head", place[1])
