"""Figures with a number, or a row of numbers, for each word."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from absalab.data.example import Example
from absalab.plots import palette
from absalab.plots.markup import for_chart
from absalab.views.base import WordLabels, WordWeights
from absalab.views.multitask import RecoveredTerms

SHADES = [[0, palette.translucent(palette.ACCENT, 0.03)], [1, palette.ACCENT]]


def word_axis(example: Example, words: range) -> dict[str, object]:
    """A Plotly axis on which word i stands at i, so that two mentions of one word stay apart."""
    labels = [for_chart(example.forms[index]) for index in words]
    return {
        "tickmode": "array",
        "tickvals": list(words),
        "ticktext": labels,
        "showgrid": False,
        "zeroline": False,
    }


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


def labels_table(view: WordLabels, example: Example) -> pd.DataFrame:
    return word_table(example, view.words).join(pd.DataFrame(view.probabilities, columns=view.labels))


def probability_bar(label: str, rows: Iterable[object], shares: Iterable[float]) -> go.Bar:
    """One label's part of a stack of probabilities."""
    sign = palette.sign(label)
    return go.Bar(
        name=f"{sign} {label}".strip(),
        y=list(rows),
        x=list(shares),
        orientation="h",
        marker_color=palette.colour(label),
        texttemplate=f"{sign} %{{x:.0%}}",
        textposition="inside",
        insidetextanchor="middle",
        textangle=0,
        hovertemplate=f"{label}: %{{x:.1%}}<extra></extra>",
    )


def terms_figure(view: RecoveredTerms) -> go.Figure:
    figure = go.Figure()
    for name, is_shown, colour, pattern in (
        ("in the sentence", view.in_sentence, palette.ACCENT, ""),
        ("not in it", ~view.in_sentence, palette.MUTED, "/"),
    ):
        figure.add_bar(
            name=name,
            x=np.flatnonzero(is_shown),
            y=view.probabilities[is_shown],
            marker={"color": colour, "pattern_shape": pattern},
            texttemplate="%{y:.0%}",
            textposition="outside",
            hovertemplate="%{y:.1%}<extra></extra>",
        )
    return figure.update_layout(
        xaxis={"tickvals": list(range(len(view.terms))), "ticktext": list(map(for_chart, view.terms))},
        yaxis={"title": "probability", "tickformat": ".0%", "range": [0, 1.15], "dtick": 0.5},
        barmode="overlay",
        showlegend=True,
        height=250,
    )


def terms_table(view: RecoveredTerms) -> pd.DataFrame:
    columns = {"word": view.terms, "probability": view.probabilities, "in_sentence": view.in_sentence}
    return pd.DataFrame(columns)
