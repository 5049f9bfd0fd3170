"""The Attention page's figures."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from absalab.data.example import Example
from absalab.views.base import WordWeights
from absalab_ui import palette
from absalab_ui.renderers.base import word_axis
from absalab_ui.renderers.layers import probability_bar
from absalab_ui.renderers.words import SHADES, weights_figure

_TILE = 20  # the most cells along a side of one head's thumbnail


def methods_figure(views: Sequence[WordWeights], example: Example) -> go.Figure:
    """A row of bars for each method, over one axis of words."""
    figure = make_subplots(len(views), 1, shared_xaxes=True, vertical_spacing=0.06)
    for row, view in enumerate(views, start=1):
        figure.add_trace(weights_figure(view, example).data[0], row, 1)
        figure.update_yaxes(title_text=short_name(view), nticks=3, row=row)
    figure.update_traces(unselected_marker_opacity=1)
    figure.update_xaxes(word_axis(example, max((view.words for view in views), key=len)), tickangle=-55)
    return figure.update_layout(
        showlegend=False, height=80 + 85 * len(views), margin={"t": 10, "b": 10, "r": 10}
    )


def methods_table(views: Sequence[WordWeights], example: Example) -> pd.DataFrame:
    table = pd.DataFrame({view.name: pd.Series(view.weights, view.words) for view in views})
    table.insert(0, "word", [example.forms[index] for index in table.index])
    return table.rename_axis("index").reset_index()


def short_name(view: WordWeights) -> str:
    return view.name.split()[-1].lower() if view.signed else "attention"


def with_mean_head(weights: np.ndarray) -> np.ndarray:
    """`[layers, 1 + heads, words, words]`: head 0 is the mean of the others."""
    return np.concatenate([weights.mean(1, keepdims=True), weights], axis=1)


def thumbnails(weights: np.ndarray) -> np.ndarray:
    """Each matrix on its own scale, and shrunk by keeping each block's largest weight."""
    edges = np.arange(0, weights.shape[-1], -(-weights.shape[-1] // _TILE))
    small = np.maximum.reduceat(np.maximum.reduceat(weights, edges, axis=-1), edges, axis=-2)
    return small / small.max((-2, -1), keepdims=True).clip(1e-12)


def grid_figure(weights: np.ndarray, layer: int, head: int) -> go.Figure:
    """A thumbnail for each layer, from 1, and each head, from the mean at 0. One is outlined."""
    small = thumbnails(with_mean_head(weights))[:, :, ::-1]  # the y axis rises, and a matrix reads downwards
    layers, heads, side, _ = small.shape
    spaced = np.pad(
        small.repeat(2, -1).repeat(2, -2), [(0, 0), (0, 0), (1, 1), (1, 1)], constant_values=np.nan
    )
    cell = 1 / (2 * side + 2)
    places = [[row, column] for row in range(1, layers + 1) for column in range(heads)]
    mosaic = go.Heatmap(
        z=spaced.transpose(0, 2, 1, 3).reshape(layers * (2 * side + 2), -1).astype(np.float32),
        x0=cell / 2 - 0.5,
        y0=cell / 2 + 0.5,
        dx=cell,
        dy=cell,
        colorscale=[[0, palette.translucent(palette.ACCENT, 0.08)], SHADES[1]],
        showscale=False,
        hoverinfo="skip",
    )
    handles = go.Scatter(  # a heatmap takes no clicks
        x=[column for _, column in places],
        y=[row for row, _ in places],
        customdata=places,
        text=[f"layer {row}, {head_name(column)}" for row, column in places],
        mode="markers",
        marker={"symbol": "square", "size": 44, "color": "rgba(0,0,0,0)"},
        hovertemplate="%{text}<extra></extra>",
    )
    figure = go.Figure([mosaic, handles])
    figure.add_shape(x0=head - 0.5, x1=head + 0.5, y0=layer - 0.5, y1=layer + 0.5, line_color=palette.RIVAL)
    plain = {"showgrid": False, "zeroline": False, "constrain": "domain"}
    ticks = {"tickvals": list(range(heads)), "ticktext": ["all", *range(1, heads)], "tickangle": 0}
    return figure.update_layout(
        xaxis={"title": "head", "range": [-0.55, heads - 0.45], **ticks, **plain},
        yaxis={"title": "layer", "range": [0.45, layers + 0.55], "dtick": 1, "scaleanchor": "x", **plain},
        height=90 + 66 * layers,
    )


def head_name(head: int) -> str:
    return f"head {head}" if head else "mean of heads"


def shift_figure(table: pd.DataFrame) -> go.Figure:
    """Stacked probabilities, from a table with a row for each `text` and a column for each label."""
    figure = go.Figure([probability_bar(label, table.text, table[label]) for label in table.columns[1:]])
    return figure.update_layout(
        barmode="stack",
        height=170,
        xaxis={"tickformat": ".0%", "range": [0, 1]},
        yaxis_autorange="reversed",
        legend_traceorder="normal",
        uniformtext={"minsize": 12, "mode": "hide"},
    )
