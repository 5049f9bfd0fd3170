"""The figures around one aspect's graphs, each with its table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from absalab.analysis.hardkuma import cdf, masses
from absalab.data.example import POLARITIES, Example
from absalab.plots import palette
from absalab.plots.frame import Drawn
from absalab.plots.words import word_axis, word_table
from absalab.views.graphs import LatentGraph, WordVotes

_BINS = 20


def kuma(a: float, b: float, value: float) -> Drawn:
    """Bars are probabilities, so the two masses and the part between them share one axis."""
    bounds = np.linspace(0, 1, _BINS + 1)
    between, ends = np.diff(cdf(bounds, a, b)), masses(a, b)
    figure = go.Figure().add_bar(
        x=(bounds[1:] + bounds[:-1]) / 2, y=between, width=0.9 / _BINS, name="between",
        marker_color=palette.translucent(palette.ACCENT, 0.5), hovertemplate="near %{x:.2f}: %{y:.1%}",
    )  # fmt: skip
    figure.add_bar(
        x=[-0.03, 1.03], y=ends, width=0.05, name="exactly", text=[f"{mass:.0%}" for mass in ends],
        textposition="outside", constraintext="none", cliponaxis=False, hoverinfo="text",
        marker={"color": palette.ACCENT, "pattern_shape": "/"},
    )  # fmt: skip
    figure.add_vline(
        value, line={"color": palette.MUTED, "dash": "dot"}, annotation_text=f"at prediction: {value:.2f}"
    )
    figure.update_layout(
        xaxis={"tickvals": [-0.03, 0.5, 1.03], "ticktext": ["exactly 0", "0.5", "exactly 1"]},
        yaxis={"title": "probability", "tickformat": ".0%", "range": [0, 1.25 * max(*ends, *between)]},
        barmode="overlay", showlegend=False, height=190, margin={"t": 20, "b": 10},
    )  # fmt: skip
    table = {
        "from": [0, *bounds[:-1], 1],
        "to": [0, *bounds[1:], 1],
        "probability": [ends[0], *between, ends[1]],
    }
    return figure, pd.DataFrame(table)


def prediction(before: np.ndarray, after: np.ndarray) -> Drawn:
    table = pd.DataFrame([before, after], ["as trained", "changed"], POLARITIES)
    figure = go.Figure()
    for name in POLARITIES:
        figure.add_bar(
            x=table.index, y=table[name], name=name, texttemplate=palette.sign(name) + " %{y:.1%}",
            textposition="outside", marker_color=palette.colour(name), hoverinfo="skip", constraintext="none",
        )  # fmt: skip
    figure.update_layout(yaxis={"visible": False, "range": [0, 1.2]}, height=200)
    return figure, table.reset_index(names="model")


def by_lambda(mixes: Sequence[float], probabilities: np.ndarray, chosen: float) -> Drawn:
    table = pd.DataFrame(probabilities, columns=POLARITIES).assign(**{"lambda": mixes})
    figure = go.Figure()
    for name, dash in zip(POLARITIES, ("dash", "dot", "solid"), strict=True):
        figure.add_scatter(
            x=mixes, y=table[name], name=name, line={"color": palette.colour(name), "dash": dash}
        )
    figure.add_vline(chosen, line={"color": palette.MUTED, "dash": "dot"})
    axis = {"tickformat": ".0%", "range": [-0.03, 1.03]}
    return figure.update_layout(xaxis_title="λ", yaxis=axis, height=230, hovermode="x unified"), table


def gates(view: LatentGraph, example: Example) -> Drawn:
    blocks = {f"block {number}": gate for number, gate in enumerate(view.gates, start=1)}
    figure = _word_rows(example, view.words)
    for (name, gate), pattern in zip(blocks.items(), palette.PATTERNS, strict=False):
        marker = {"color": palette.ACCENT, "pattern_shape": pattern}
        figure.add_bar(y=list(view.words), x=gate, name=name, marker=marker, orientation="h")
    return figure, word_table(example, view.words).assign(**blocks)


def votes(view: WordVotes, example: Example) -> Drawn:
    figure, table = _word_rows(example, view.words), word_table(example, view.words)
    for name, alone, sent in zip(POLARITIES, view.alone.T, view.sent.T, strict=True):
        marker = {"color": palette.colour(name), "pattern_shape": palette.pattern(name)}
        figure.add_bar(y=list(view.words), x=sent, name=name, marker=marker, orientation="h")
        table[f"{name} alone"], table[f"{name} as sent"] = alone, sent
    return figure.update_layout(barmode="stack"), table


def _word_rows(example: Example, words: range) -> go.Figure:
    return go.Figure().update_layout(
        xaxis={"range": [0, 1], "tickformat": ".0%"},
        yaxis={**word_axis(example, words), "autorange": "reversed"},
        height=90 + 21 * len(words),
    )
