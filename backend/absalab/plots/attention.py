"""What a model attends to, and what its answer rests on."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from absalab.data.example import Example
from absalab.plots import palette
from absalab.plots.markup import for_chart
from absalab.plots.words import SHADES, probability_bar, weights_figure, word_axis
from absalab.views.base import WordWeights

_TILE = 20  # the most cells along a side of one head's thumbnail
_LONGEST_LABEL = 16  # characters


def methods_figure(
    views: Sequence[WordWeights], example: Example, aspect: range, struck: Sequence[int] = ()
) -> go.Figure:
    """A column of bars for each method. The words run down the side, where any number stays legible."""
    words = max((view.words for view in views), key=len)
    titles = [short_name(view) for view in views]
    figure = make_subplots(1, len(views), shared_yaxes=True, horizontal_spacing=0.04, subplot_titles=titles)
    for column, view in enumerate(views, start=1):
        bars = weights_figure(view, example).data[0]
        bars.update(
            x=bars.y, y=bars.x, orientation="h", hovertemplate="%{customdata[1]}: %{x:.3f}<extra></extra>"
        )
        figure.add_trace(bars, 1, column)
    labels = [for_chart(example.forms[word][:_LONGEST_LABEL]) for word in words]
    labels = [
        f"<b>{label}</b>" if word in aspect else label for word, label in zip(words, labels, strict=True)
    ]
    labels = [
        f"<s>{label}</s>" if word in struck else label for word, label in zip(words, labels, strict=True)
    ]
    figure.update_yaxes(
        word_axis(example, words), ticktext=labels, range=[words.stop - 0.5, words.start - 0.5]
    )
    figure.update_xaxes(nticks=3, tickangle=0, zeroline=True)
    figure.update_annotations(font_size=13)
    return figure.update_layout(
        showlegend=False,
        hovermode="y",
        height=70 + 18 * len(words),
        margin={"t": 44, "b": 10, "l": 0, "r": 0},
    )


def methods_legend(label: str) -> str:
    return f"For gradients and occlusion, a bar to the right supports “{label}”."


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


def grid_figure(weights: np.ndarray, layer: int, head: int, row_height: int = 66) -> go.Figure:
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
        # Small, since of two marks that overlap Plotly takes the later, and not the nearer.
        marker={"symbol": "square", "size": 12, "color": "rgba(0,0,0,0)"},
        hovertemplate="%{text}<extra></extra>",
    )
    figure = go.Figure([mosaic, handles])
    figure.add_shape(x0=head - 0.5, x1=head + 0.5, y0=layer - 0.5, y1=layer + 0.5, line_color=palette.RIVAL)
    plain = {"showgrid": False, "zeroline": False, "constrain": "domain"}
    ticks = {"tickvals": list(range(heads)), "ticktext": ["all", *range(1, heads)], "tickangle": 0}
    return figure.update_layout(
        xaxis={"title": "head", "range": [-0.55, heads - 0.45], **ticks, **plain},
        yaxis={"title": "layer", "range": [0.45, layers + 0.55], "dtick": 1, "scaleanchor": "x", **plain},
        height=90 + row_height * layers,
        hoverdistance=row_height,
    )


def head_name(head: int) -> str:
    return f"head {head}" if head else "mean of heads"


def shift_figure(table: pd.DataFrame) -> go.Figure:
    """Stacked probabilities, from a table with a row for each `text` and a column for each label."""
    figure = go.Figure([probability_bar(label, table.text, table[label]) for label in table.columns[1:]])
    return figure.update_layout(
        barmode="stack",
        height=130,
        margin={"t": 30, "b": 0, "l": 0, "r": 0},
        xaxis={"visible": False, "range": [0, 1]},
        legend_font_size=11,
        yaxis_autorange="reversed",
        legend_traceorder="normal",
        uniformtext={"minsize": 12, "mode": "hide"},
    )
