"""Views with a number, or a row of numbers, for each word."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from absalab.data.example import Example
from absalab.plots import palette
from absalab.plots.markup import for_chart, shaded
from absalab.views.base import SelfAttention, WordLabels, WordWeights
from absalab_ui.renderers.base import render, word_axis
from absalab_ui.shared import charts

SHADES = [[0, palette.translucent(palette.ACCENT, 0.03)], [1, palette.ACCENT]]


def word_table(example: Example, words: range) -> pd.DataFrame:
    return pd.DataFrame({"index": words, "word": [example.forms[index] for index in words]})


def weights_figure(view: WordWeights, example: Example) -> go.Figure:
    bars = go.Bar(
        x=list(view.words),
        y=view.weights,
        marker_color=np.where(view.weights < 0, palette.RIVAL, palette.ACCENT),
        customdata=[[index, for_chart(example.forms[index])] for index in view.words],
        hovertemplate="%{customdata[1]}: %{y:.3f}<extra></extra>",
    )
    return go.Figure(bars).update_layout(xaxis=word_axis(example, view.words), height=200, margin_t=10)


def labels_figure(view: WordLabels, example: Example) -> go.Figure:
    cells = go.Heatmap(
        x=list(view.words),
        y=view.labels,
        z=view.probabilities.T,
        zmin=0,
        zmax=1,
        colorscale=SHADES,
        colorbar={"thickness": 10, "tickformat": ".0%"},
        hovertemplate="%{x} as %{y}: %{z:.1%}<extra></extra>",
    )
    return go.Figure(cells).update_layout(
        xaxis=word_axis(example, view.words),
        yaxis={"autorange": "reversed", "dtick": 1, "showgrid": False},
        height=110 + 20 * len(view.labels),
    )


def matrix_figure(matrix: np.ndarray, example: Example, words: range) -> go.Figure:
    cells = go.Heatmap(
        x=list(words),
        y=list(words),
        z=matrix,
        zmin=0,
        colorscale=SHADES,
        colorbar={"thickness": 10},
        hovertemplate="%{y} → %{x}: %{z:.3f}<extra></extra>",
    )
    axis = word_axis(example, words) | {"tickfont_size": min(12, 800 / len(words))}
    return go.Figure(cells).update_layout(
        xaxis=axis, yaxis={**axis, "autorange": "reversed"}, height=min(140 + 20 * len(words), 1000)
    )


def matrix_table(matrix: np.ndarray, example: Example, words: range) -> pd.DataFrame:
    return word_table(example, words).join(pd.DataFrame(matrix, columns=[f"to {index}" for index in words]))


@render.register
def _weights(view: WordWeights, example: Example, key: str, caption: str) -> None:
    st.html(shaded(example, view.words, view.weights.tolist(), view.signed))
    table = word_table(example, view.words).assign(weight=view.weights)
    charts.show(weights_figure(view, example), table, key, caption)


@render.register
def _labels(view: WordLabels, example: Example, key: str, caption: str) -> None:
    table = word_table(example, view.words).join(pd.DataFrame(view.probabilities, columns=view.labels))
    charts.show(labels_figure(view, example), table, key, caption)


@render.register
def _self_attention(view: SelfAttention, example: Example, key: str, caption: str) -> None:
    matrix = view.weights[-1].mean(0)
    table = matrix_table(matrix, example, view.words)
    charts.show(
        matrix_figure(matrix, example, view.words), table, key, f"Last layer, mean of heads. {caption}"
    )
