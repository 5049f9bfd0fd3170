"""Figures of a graph model over a whole test set."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from absalab.analysis.graph_statistics import (
    ELSEWHERE,
    FARTHEST,
    LATENT,
    LENGTHS,
    RANDOM,
    TREE,
    in_tenths,
    length_groups,
)
from absalab.plots import palette
from absalab.plots.frame import Drawn
from absalab.plots.markup import for_chart

EVEN = "even attention"
_LOOKS = {
    LATENT: (palette.ACCENT, ""),
    ELSEWHERE: (palette.ACCENT, "x"),
    TREE: (palette.RIVAL, "/"),
    RANDOM: (palette.MUTED, "."),
}


def shares(table: pd.DataFrame, columns: Mapping[str, str], title: str) -> Drawn:
    """How a share is spread over the aspects, for each graph. `columns` names each graph's column."""
    figure, rows = go.Figure(), []
    for graph, column in columns.items():
        tenths = in_tenths(table[column]).value_counts().reindex(range(10), fill_value=0)
        rows += [(graph, tenth / 10, count) for tenth, count in tenths.items()]
        figure.add_bar(
            x=tenths.index / 10 + 0.05, y=tenths, name=graph, marker=_marker(graph),
            customdata=[[column, tenth] for tenth in range(10)], hovertemplate="%{y} aspects",
        )  # fmt: skip
    figure.update_layout(xaxis={"title": title, "tickformat": ".0%"}, yaxis_title="aspects", height=280)
    return figure, pd.DataFrame(rows, columns=["graph", "share from", "aspects"])


def attention(by_run: Mapping[str, pd.DataFrame]) -> Drawn:
    distances = list(range(FARTHEST + 1))
    table = pd.DataFrame({name: aspects[distances].mean() for name, aspects in by_run.items()})
    figure = go.Figure()
    for number, name in enumerate(table):
        style = 2 if name == EVEN else number
        figure.add_scatter(
            x=distances, y=table[name], name=for_chart(name), mode="lines+markers", hovertemplate="%{y:.1%}",
            line={"color": palette.SERIES[style], "dash": palette.DASHES[style]},
            customdata=[[name, distance] for distance in distances],
        )  # fmt: skip
    ticks = {"tickvals": distances, "ticktext": [*map(str, distances[:-1]), f"{FARTHEST}+"]}
    figure.update_layout(
        xaxis={"title": "distance from the aspect, in words", **ticks},
        yaxis={"title": "share of attention", "tickformat": ".0%", "rangemode": "tozero"},
        height=320,
    )
    return figure, table.rename_axis("distance").reset_index()


def paths(lengths: pd.DataFrame) -> Drawn:
    table = pd.crosstab(length_groups(lengths.length), lengths.graph, normalize="columns")
    table = table.reindex(LENGTHS, fill_value=0)
    figure = go.Figure()
    for graph in [graph for graph in _LOOKS if graph in table]:
        figure.add_bar(
            x=LENGTHS, y=table[graph], name=graph, marker=_marker(graph), hovertemplate="%{y:.1%}",
            customdata=[[graph, length] for length in LENGTHS],
        )  # fmt: skip
    figure.update_layout(
        xaxis={"title": "edges from the aspect to its opinion", "type": "category"},
        yaxis={"title": "share of opinions", "tickformat": ".0%"},
        height=320,
    )
    return figure, table.rename_axis("length").reset_index()


def _marker(graph: str) -> dict[str, str]:
    return {"color": _LOOKS[graph][0], "pattern_shape": _LOOKS[graph][1]}
