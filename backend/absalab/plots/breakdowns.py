"""Shares of reviews that criticise or praise, in all and in each group. The tables are `share_table`s."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from absalab.plots import palette
from absalab.plots.frame import outline
from absalab.plots.markup import for_chart

_MOST_TICKS, _MOST_CHARACTERS = 12, 24
_HOVER = "%{hovertext}<extra></extra>"


def sides_figure(
    tables: Mapping[str, pd.DataFrame], names: Mapping[str, str], chosen: tuple[str, str]
) -> go.Figure:
    """For each polarity its table and its name. A bar's `customdata` is its `name` and its polarity."""
    figure = go.Figure()
    for place, (polarity, table) in enumerate(tables.items()):
        is_chosen = [(name, polarity) == chosen for name in table.name]
        figure.add_bar(
            name=f"{palette.sign(polarity)} {names[polarity]}",
            customdata=[[name, polarity] for name in table.name],
            xaxis=f"x{place + 1}",
            **_bars(table, table.name.tolist(), polarity, is_chosen, is_upright=False),
        )
    first = next(iter(tables.values()))
    top = max(map(_top, tables.values()))
    shares = {"tickformat": ".0%", "range": [0, top], "nticks": 5, "showgrid": True}
    return figure.update_layout(
        xaxis={"domain": [0, 0.48], **shares},
        xaxis2={"domain": [0.52, 1], "anchor": "y", **shares},
        yaxis={"autorange": "reversed", **_ticks(first.name.tolist())},
        hovermode="closest",
        height=80 + 24 * len(first),
    )


def groups_figure(table: pd.DataFrame, polarity: str, chosen: str | None, is_upright: bool) -> go.Figure:
    """A bar's `customdata` is its `group`. Upright bars suit groups that have an order."""
    labels = table.group.tolist()
    is_chosen = [label == chosen for label in labels]
    figure = go.Figure(
        go.Bar(
            customdata=[[label] for label in labels], **_bars(table, labels, polarity, is_chosen, is_upright)
        )
    )
    top = _top(table)
    shares = {
        "title": "share of the reviews",
        "tickformat": ".1%" if top < 0.06 else ".0%",
        "range": [0, top],
    }
    if is_upright:
        groups = _ticks(labels, len(labels) // (_MOST_TICKS + 1) + 1)
        groups["autotickangles"] = [0, -45]  # slanted the other way, the last label is cut off
        figure.update_layout(xaxis=groups, yaxis=shares, hovermode="x", height=280)
    else:
        groups = {"autorange": "reversed", **_ticks(labels)}
        figure.update_layout(xaxis=shares, yaxis=groups, hovermode="y", height=80 + 26 * len(labels))
    return figure.update_layout(margin={"t": 20, "b": 10, "l": 10, "r": 10})


def _bars(
    table: pd.DataFrame, labels: Sequence[str], polarity: str, is_chosen: list[bool], is_upright: bool
) -> dict[str, Any]:
    along, across = ("y", "x") if is_upright else ("x", "y")
    colour = palette.colour(polarity)
    interval = {"array": table.high - table.share, "arrayminus": table.share - table.low}
    return {
        across: list(range(len(table))),
        along: table.share,
        f"error_{along}": {**interval, "color": palette.MUTED, "thickness": 2.5, "width": 0},
        "orientation": "v" if is_upright else "h",
        "marker": {
            "color": [palette.translucent(colour, 0.15 if thin else 0.55) for thin in table.thin],
            "pattern": {"shape": ["/" if thin else "" for thin in table.thin], "fillmode": "overlay"},
            "line": outline(is_chosen),
        },
        "hovertext": [
            _hover(label, row) for label, row in zip(labels, table.to_dict("records"), strict=True)
        ],
        "hovertemplate": _HOVER,
    }


def _hover(label: str, row: Mapping[str, Any]) -> str:
    counts = f"{row['count']:,} of {row['reviews']:,} reviews{', a thin group' if row['thin'] else ''}"
    return (
        f"{for_chart(label[:80])}<br>{counts}<br>{row['share']:.1%} ({row['low']:.1%} to {row['high']:.1%})"
    )


def _ticks(labels: Sequence[str], step: int = 1) -> dict[str, Any]:
    shown = [
        label if len(label) <= _MOST_CHARACTERS else f"{label[: _MOST_CHARACTERS - 1]}…" for label in labels
    ]
    return {"tickvals": list(range(0, len(labels), step)), "ticktext": list(map(for_chart, shown[::step]))}


def _top(table: pd.DataFrame) -> float:
    """A thin group's bar is drawn whole, but its interval may be cut off."""
    ends = table.high if table.thin.all() else table.high.mask(table.thin, table.share)
    return float(1.05 * ends.max())
