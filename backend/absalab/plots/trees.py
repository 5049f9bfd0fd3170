"""A labelled tree: words at the bottom, and on every node a small bar chart of its classes."""

import numpy as np
import plotly.graph_objects as go

from absalab.analysis.trees import flips, polarities, words_of
from absalab.data.example import POLARITIES, Example
from absalab.plots import palette
from absalab.plots.markup import for_chart
from absalab.views.trees import LabelledTree

COLUMNS = 30  # a longer text has some of its phrases drawn shut
_WIDE, _TALL = 0.8, 0.62  # a node's box, in columns and levels
_LEVEL_PIXELS = 50

Places = dict[int, tuple[float, int]]


def tree_figure(
    view: LabelledTree, example: Example, nodes: list[int], selected: int | None = None
) -> go.Figure:
    ends = [node for node in nodes if view.children[node, 0] not in nodes]
    ends.sort(key=lambda node: view.spans[node, 0])
    places: Places = {node: (column, 0) for column, node in enumerate(ends)}
    for node in (node for node in nodes if node not in ends):
        (left_x, left_y), (right_x, right_y) = (places[child] for child in view.children[node])
        places[node] = ((left_x + right_x) / 2, 1 + max(left_y, right_y))
    levels = places[nodes[-1]][1] + 1
    flipped = sorted({flip.node for flip in flips(view)} & places.keys())
    traces = [
        *_edges(view, places),
        _boxes(places, nodes, palette.MUTED, 1),
        *_bars(view, places),
        _boxes(places, flipped, palette.RIVAL, 3),
        _boxes(places, [selected] if selected in places else [], palette.ACCENT, 2, grown=0.07),
        _signs(view, places),
        _flip_notes(places, flipped),
        _handles(view, example, places),
    ]
    words = [for_chart(words_of(view, example, node, 18)) for node in ends]
    return go.Figure(traces).update_layout(
        xaxis={
            "tickvals": list(range(len(ends))),
            "ticktext": words,
            "tickfont_size": 14,
            "autotickangles": [0, -45, -90],
            "ticklabeloverflow": "allow",
            "range": [-0.6, len(ends) - 0.4],
            "showgrid": False,
            "zeroline": False,
        },
        yaxis={"visible": False, "range": [-0.12, levels + 0.2]},
        barmode="overlay",
        hovermode="closest",
        legend={"itemclick": False, "itemdoubleclick": False},
        height=120 + min(_LEVEL_PIXELS * levels, 760),
    )


def _edges(view: LabelledTree, places: Places) -> list[go.Scatter]:
    """From the top of each child, up and across to its parent; thick where the parent keeps its memory."""
    return [
        go.Scatter(
            x=[places[child][0], places[child][0], x + side * _WIDE / 2],
            y=[places[child][1] + _TALL, y + _TALL / 2, y + _TALL / 2],
            mode="lines",
            line={
                "color": palette.translucent(palette.MUTED, 0.8),
                "width": 0.5 + 10 * view.forget[child] ** 2,
            },
            hoverinfo="skip",
            showlegend=False,
        )
        for node, (x, y) in places.items()
        for side, child in zip((-1, 1), view.children[node], strict=True)
        if child in places
    ]


def _boxes(places: Places, nodes: list[int], colour: str, width: int, grown: float = 0.0) -> go.Scatter:
    across = np.array([-1, 1, 1, -1, -1, np.nan]) * (_WIDE / 2 + grown)
    up = np.array([-grown, -grown, _TALL + grown, _TALL + grown, -grown, np.nan])
    return go.Scatter(
        x=[x for node in nodes for x in places[node][0] + across],
        y=[y for node in nodes for y in places[node][1] + up],
        mode="lines",
        line={"color": colour, "width": width},
        hoverinfo="skip",
        showlegend=False,
    )


def _bars(view: LabelledTree, places: Places) -> list[go.Bar]:
    x, y = np.array(list(places.values())).T
    width = _WIDE / len(view.labels)
    return [
        go.Bar(
            name=label,
            x=x - _WIDE / 2 + (index + 0.5) * width,
            y=_TALL * view.probabilities[list(places), index],
            base=y,
            width=width,
            marker={"color": palette.colour(label), "line_width": 0},
            hoverinfo="skip",
        )
        for index, label in enumerate(view.labels)
    ]


def _signs(view: LabelledTree, places: Places) -> go.Scatter:
    signs = polarities(view)
    polar = [node for node in places if signs[node]]
    names = [POLARITIES[signs[node] + 1] for node in polar]
    return go.Scatter(  # in the corner that the bars leave
        x=[places[node][0] - signs[node] * _WIDE * 0.3 for node in polar],
        y=[places[node][1] + _TALL * 0.68 for node in polar],
        text=[f"<b>{palette.sign(name)}</b>" for name in names],
        textfont={"color": [palette.colour(name) for name in names], "size": 16},
        mode="text",
        hoverinfo="skip",
        showlegend=False,
    )


def _flip_notes(places: Places, flipped: list[int]) -> go.Scatter:
    return go.Scatter(
        x=[places[node][0] + 0.05 for node in flipped],
        y=[places[node][1] + _TALL + 0.06 for node in flipped],
        text="<b>flip</b>",
        textposition="top right",
        textfont={"color": palette.RIVAL, "size": 14},
        mode="text",
        hoverinfo="skip",
        showlegend=False,
    )


def _handles(view: LabelledTree, example: Example, places: Places) -> go.Scatter:
    """Unseen marks that take the hovers and clicks."""

    def described(node: int) -> str:
        shares = zip(view.labels, view.probabilities[node], strict=True)
        lines = [f"{label}: {share:.0%}" for label, share in shares]
        return "<br>".join([f"<b>{for_chart(words_of(view, example, node))}</b>", *lines])

    return go.Scatter(
        name="nodes",
        x=[x for x, _ in places.values()],
        y=[y + _TALL / 2 for _, y in places.values()],
        mode="markers",
        marker={"size": 30, "symbol": "square", "color": palette.translucent(palette.MUTED, 0)},
        customdata=[[node, described(node)] for node in places],
        hovertemplate="%{customdata[1]}<extra></extra>",
        showlegend=False,
    )
