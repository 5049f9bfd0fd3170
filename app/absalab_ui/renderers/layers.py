"""A model drawn as its branches, and a CRF's transitions."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from absalab.data.example import Example
from absalab.plots import palette
from absalab.views.layers import Branches, Transitions
from absalab_ui.renderers.base import render, word_axis
from absalab_ui.renderers.words import SHADES
from absalab_ui.shared import charts

# The diagram's columns and boxes. Its labels are short, since a phone gives it 150 pixels.
_LAYER, _SUM, _ADDED, _CLASSIFIER, _END = 0.5, 1.6, 2.7, 3.95, 4.75
_BOX = 0.45, 0.24  # half the width and half the height
_CLASSIFIER_REACH = 0.35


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


def branch_rows(view: Branches) -> tuple[list[str], np.ndarray]:
    """A name and `[targets, labels]` for each branch, then for all together if there are several."""
    names = [f"layer {layer}" for layer in view.layers]
    if len(names) == 1:
        return names, view.probabilities
    return [*names, "all"], np.concatenate([view.probabilities, view.combined[None]])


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


def branches_table(view: Branches, example: Example) -> pd.DataFrame:
    names, probabilities = branch_rows(view)
    table = pd.DataFrame(probabilities.reshape(-1, len(view.labels)), columns=view.labels)
    if view.per_word:
        table.insert(0, "word", [example.forms[index] for index in view.words] * len(names))
    table.insert(0, "branch", np.repeat(names, probabilities.shape[1]))
    return table


def transitions_table(view: Transitions) -> pd.DataFrame:
    scores = np.block([[view.start[None], np.full((1, 1), np.nan)], [view.scores, view.end[:, None]]])
    return pd.DataFrame(scores, ["start", *view.labels], [*view.labels, "end"]).rename_axis("from")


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


@render.register
def _branches(view: Branches, example: Example, key: str, caption: str) -> None:
    legend = "L is a layer of the encoder"
    if view.wiring != "top":
        legend += ", and T an added one. The answer comes from the branches' mean logits"
    charts.show(branches_figure(view, example), branches_table(view, example), key, f"{legend}. {caption}")


@render.register
def _transitions(view: Transitions, example: Example, key: str, caption: str) -> None:
    table = transitions_table(view)
    charts.show(transitions_figure(table), table.reset_index(), key, caption)
