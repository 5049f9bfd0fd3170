"""Views with a number, or a row of numbers, for each word."""

import streamlit as st

from absalab.data.example import Example
from absalab.plots.markup import shaded
from absalab.plots.words import (
    labels_figure,
    labels_table,
    matrix_figure,
    matrix_table,
    weights_figure,
    word_table,
)
from absalab.views.base import SelfAttention, WordLabels, WordWeights
from absalab_ui.renderers.base import render
from absalab_ui.shared import charts


@render.register
def _weights(view: WordWeights, example: Example, key: str, caption: str) -> None:
    st.html(shaded(example, view.words, view.weights.tolist(), view.signed))
    table = word_table(example, view.words).assign(weight=view.weights)
    charts.show(weights_figure(view, example), table, key, caption)


@render.register
def _labels(view: WordLabels, example: Example, key: str, caption: str) -> None:
    charts.show(labels_figure(view, example), labels_table(view, example), key, caption)


@render.register
def _self_attention(view: SelfAttention, example: Example, key: str, caption: str) -> None:
    matrix = view.weights[-1].mean(0)
    table = matrix_table(matrix, example, view.words)
    charts.show(
        matrix_figure(matrix, example, view.words), table, key, f"Last layer, mean of heads. {caption}"
    )
