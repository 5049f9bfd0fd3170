"""A model drawn as its branches, a CRF's transitions, and what each layer and each epoch has learnt."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from absalab.analysis.layers import branch_rows
from absalab.data.example import Example
from absalab.plots import palette
from absalab.plots.markup import for_chart
from absalab.plots.words import SHADES, probability_bar, word_axis
from absalab.views.layers import Branches

# The diagram's columns and boxes. Its labels are short, since a phone gives it 150 pixels.
_LAYER, _SUM, _ADDED, _CLASSIFIER, _END = 0.5, 1.6, 2.7, 3.95, 4.75
_BOX = 0.45, 0.24  # half the width and half the height
_CLASSIFIER_REACH = 0.35


def branches_figure(view: Branches, example: Example) -> go.Figure:
    """The wiring on the left; level with each branch, on the right, what it says."""
    names, probabilities = branch_rows(view)
    figure = make_subplots(1, 2, shared_yaxes=True, column_widths=[0.48, 0.52], horizontal_spacing=0.01)
    if view.per_word:
        cells = go.Heatmap(
            x=list(view.words),
            z=1 - probabilities[..., 0],
            zmin=0,
            zmax=1,
            xgap=2,
            ygap=24,
            colorscale=SHADES,
            colorbar={"thickness": 10, "tickformat": ".0%", "title": "in a term"},
            hovertemplate="%{x} is in a term: %{z:.1%}<extra></extra>",
        )
        figure.add_trace(cells, 1, 2).update_xaxes(word_axis(example, view.words), col=2)
    else:
        for label, shares in zip(view.labels, probabilities[:, 0].T, strict=True):
            figure.add_trace(
                probability_bar(label, range(len(names)), shares).update(width=2 * _BOX[1]), 1, 2
            )
        figure.update_xaxes(tickformat=".0%", range=[0, 1], dtick=0.5, tickangle=0, col=2)
    figure.add_scatter(x=[], y=[], showlegend=False, row=1, col=1)  # axes are only drawn under a trace
    figure.layout.shapes, figure.layout.annotations = _wiring(view)
    figure.update_xaxes(visible=False, range=[0, _END], col=1)
    figure.update_yaxes(visible=False, range=[len(names) - 0.5, -0.5])
    return figure.update_layout(
        barmode="stack",
        height=100 + 64 * max(len(names), 1.5),
        legend={
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "traceorder": "normal",
        },
        uniformtext={"minsize": 12, "mode": "hide"},
    )


def _wiring(view: Branches) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Plotly's shapes and annotations. Added one by one, all would be checked each time."""
    wide, tall = _BOX
    shapes: list[dict[str, Any]] = []
    notes: list[dict[str, Any]] = []

    def write(x: float, y: float, text: str, **style: Any) -> None:
        notes.append({"x": x, "y": y, "text": text, "showarrow": False, **style})

    def outline(x: float, y: float, colour: str, reach: float, rise: float) -> None:
        corners = {"x0": x - reach, "x1": x + reach, "y0": y - rise, "y1": y + rise}
        shapes.append({**corners, "fillcolor": palette.translucent(colour, 0.18), "line": {"color": colour}})

    def box(x: float, y: float, text: str, colour: str) -> None:
        outline(x, y, colour, wide, tall)
        write(x, y, text)

    def arrow(start: tuple[float, float], end: tuple[float, float], colour: str = palette.MUTED) -> None:
        tail = {"ax": start[0], "ay": start[1], "axref": "x", "ayref": "y"}
        write(end[0], end[1], "", showarrow=True, arrowhead=2, arrowwidth=1.5, arrowcolor=colour, **tail)

    middle, entrance = (len(view.layers) - 1) / 2, _CLASSIFIER - _CLASSIFIER_REACH
    outline(_CLASSIFIER, middle, palette.MUTED, _CLASSIFIER_REACH, middle + 0.4)  # all branches share it
    write(_CLASSIFIER, middle, "classifier", textangle=-90)
    for row, layer in enumerate(view.layers):
        box(_LAYER, row, f"L{layer}", palette.MUTED)
        arrow((_CLASSIFIER + _CLASSIFIER_REACH, row), (_END - 0.02, row))
        if view.wiring == "top":
            arrow((_LAYER + wide, row), (entrance, row))
            return shapes, notes
        box(_ADDED, row, f"T{row + 1}", palette.ACCENT)
        arrow((_ADDED + wide, row), (entrance, row))
        if row:
            arrow((_LAYER, row - tall), (_LAYER, row - 1 + tall))
        if row and view.wiring == "hierarchical":
            arrow((_LAYER + wide, row), (_SUM - 0.2, row))
            arrow((_ADDED, row - 1 + tall), (_SUM + 0.07, row - 0.14), palette.ACCENT)
            write(_SUM, row, "<b>+</b>", font={"size": 20})
            arrow((_SUM + 0.2, row), (_ADDED - wide, row))
        else:
            arrow((_LAYER + wide, row), (_ADDED - wide, row))
    write(_END - 0.1, len(view.layers), "<b>the answer</b>", xanchor="right")
    return shapes, notes


def transitions_figure(table: pd.DataFrame) -> go.Figure:
    cells = go.Heatmap(
        x=table.columns,
        y=table.index,
        z=table,
        text=table.map(lambda score: "" if np.isnan(score) else f"{score:+.2f}"),
        texttemplate="%{text}",
        zmid=0,
        xgap=2,
        ygap=2,
        colorscale=[palette.RIVAL, palette.translucent(palette.MUTED, 0.25), palette.ACCENT],
        showscale=False,
        hoverongaps=False,
        hovertemplate="%{y} → %{x}: %{z:.3f}<extra></extra>",
    )
    return go.Figure(cells).update_layout(
        xaxis={"title": "to", "side": "top", "showgrid": False},
        yaxis={"title": "from", "autorange": "reversed", "showgrid": False},
        height=300,
    )


def probe_figure(table: pd.DataFrame) -> go.Figure:
    """From `probe_table`."""
    figure = go.Figure()
    for index, (run, layers) in enumerate(table.groupby("run", sort=False)):
        bars = None
        if "low" in layers:
            above, below = layers.high - layers.score, layers.score - layers.low
            bars = {"array": above, "arrayminus": below, "thickness": 1}
        figure.add_scatter(
            name=for_chart(run), x=layers.layer, y=layers.score, error_y=bars, line=palette.line(index)
        )
    metric = "accuracy" if "accuracy" in table else "F1"
    return _framed(figure, "layer, from the bottom", {"title": f"probe's dev {metric}", "tickformat": ".0%"})


def curves_figure(table: pd.DataFrame, measure: str, title: str) -> go.Figure:
    """For up to two runs. `measure` is "loss" or "score". Dev is a solid line and training a dotted one."""
    figure = go.Figure()
    for index, (run, epochs) in enumerate(table.groupby("run", sort=False)):
        for split, dash in (("dev", "solid"), ("train", "dot")):
            figure.add_scatter(
                name=f"{for_chart(run)}, {split}" if table.run.nunique() > 1 else split,
                x=epochs.epoch,
                y=epochs[f"{split}_{measure}"],
                line={"color": palette.SERIES[index], "dash": dash},
                marker_symbol=("circle", "diamond")[index],
            )
    return _framed(figure, "epoch", {"title": title, "tickformat": ".0%" if measure == "score" else None})


def _framed(figure: go.Figure, x_title: str, y_axis: dict[str, str | None]) -> go.Figure:
    last = max(max(trace.x) for trace in figure.data)
    figure.update_traces(mode="lines+markers", marker_size=8)
    return figure.update_layout(
        xaxis={"title": x_title, "dtick": 1 if last <= 12 else 5}, yaxis=y_axis, showlegend=True, height=320
    )
