"""The word-by-word matrix, for any layer and head, and the terms that a side task recovers."""

import pandas as pd
import streamlit as st

from absalab.data.example import Example
from absalab.plots.attention import grid_figure, head_name, with_mean_head
from absalab.plots.words import matrix_figure, matrix_table
from absalab.runs.run import Run
from absalab.tasks.base import Target
from absalab.views.base import SelfAttention
from absalab.views.multitask import RecoveredTerms
from absalab_ui.attention.questions import focus_name
from absalab_ui.renderers import show_view
from absalab_ui.shared import caches, charts, in_view, kept, state

_SHORT = 22  # words; the matrix of a longer text needs the page's whole width


def show_insides(run: Run, example: Example, focus: Target) -> None:
    for view in caches.predictor(run).views(example, focus):
        if isinstance(view, SelfAttention):
            st.subheader("Word by word")
            is_told = run.abilities.needs_terms or run.abilities.judges_categories
            doing = f"judges **{focus_name(example, focus)}**" if is_told else "reads the text"
            st.markdown(f"Each row shows where one word's attention goes when the model {doing}.")
            _show_heads(run, view, example)
        elif isinstance(view, RecoveredTerms):
            st.subheader("The aspect terms that it recovers")
            st.write(
                "As an auxiliary task, the model predicts which words are in the sentence's aspect terms, "
                "using only the hidden states that its tasks share."
            )
            show_view(view, example, "recovered-terms", charts.source(run))


def _show_heads(run: Run, view: SelfAttention, example: Example) -> None:
    layers, heads = view.weights.shape[:2]
    if layers * heads == 1:
        _show_matrix(view, example, 1, 0, charts.source(run))
        return
    is_short = len(view.words) <= _SHORT
    grid, picture = (
        in_view.beside("head-matrix") if is_short else (st.container(), st.container(key="head-matrix"))
    )
    with picture:
        with st.container(horizontal=True):
            layer = kept.selectbox("Layer", range(1, layers + 1), "layer", layers, on=run.name, width=150)
            head = kept.selectbox(
                "Head", range(heads + 1), "head", on=run.name, format_func=head_name, width=170
            )
        _show_matrix(view, example, layer, head, f"Layer {layer}, {head_name(head)}. {charts.source(run)}")
    cells = pd.MultiIndex.from_product(
        [range(1, layers + 1), range(1, heads + 1), view.words, view.words],
        names=["layer", "head", "from", "to"],
    )
    with grid:
        charts.show(
            grid_figure(view.weights, layer, head, row_height=40 if is_short else 56),
            cells.to_frame(index=False).assign(weight=view.weights.ravel()),
            "heads",
            f"Click a head to open it. Each head has its own colour scale. {charts.source(run)}",
            on_click=lambda place: state.choose(layer=place[0], head=place[1]),
            result="head-matrix",
        )


def _show_matrix(view: SelfAttention, example: Example, layer: int, head: int, caption: str) -> None:
    matrix = with_mean_head(view.weights[layer - 1 : layer])[0, head]
    figure, table = matrix_figure(matrix, example, view.words), matrix_table(matrix, example, view.words)
    charts.show(figure, table, "attention-matrix", caption)
