"""A node's forget gates, and the phrases that a student learns from."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from absalab.analysis.trees import shortened, stays
from absalab.plots import palette
from absalab.plots.markup import for_chart

_SYMBOLS = ("circle", "diamond", "square", "triangle-up")


def gates_figure(table: pd.DataFrame, names: list[str]) -> go.Figure:
    bars = [
        go.Bar(
            name=for_chart(name),
            x=table.gate,
            y=table[side],
            marker={"color": colour, "pattern_shape": pattern},
            hovertemplate="%{y} cells<extra></extra>",
        )
        for side, name, colour, pattern in zip(
            ("left", "right"), names, (palette.ACCENT, palette.MUTED), palette.PATTERNS, strict=False
        )
    ]
    return go.Figure(bars).update_layout(
        xaxis={"title": "0 forgets the child, 1 keeps it", "range": [0, 1]},
        yaxis_title="Memory cells",
        height=260,
    )


def disputes_figure(places: pd.DataFrame, shares: pd.DataFrame, threshold: int) -> go.Figure:
    """A row for each phrase, in the order given, and a mark for each run. Dropped phrases are hollow."""
    rows = np.arange(len(places))
    is_kept = stays(places, threshold).to_numpy()
    gaps = go.Scatter(
        x=[
            x
            for low, high in zip(shares.min(axis=1), shares.max(axis=1), strict=True)
            for x in (low, high, None)
        ],
        y=rows.repeat(3),
        mode="lines",
        line={"color": palette.translucent(palette.MUTED, 0.5), "width": 2},
        hoverinfo="skip",
        showlegend=False,
    )
    marks = [
        go.Scatter(
            name=for_chart(run),
            x=shares[run],
            y=rows,
            mode="markers",
            marker={
                "size": 12,
                "color": palette.SERIES[index % len(palette.SERIES)],
                "symbol": [_SYMBOLS[index % len(_SYMBOLS)] + ("" if kept else "-open") for kept in is_kept],
            },
            customdata=[[int(row)] for row in places.index],
            hovertemplate="%{x:.0%} positive",
        )
        for index, run in enumerate(shares)
    ]
    labels = [
        for_chart(shortened(text)) if kept else f"<s>{for_chart(shortened(text))}</s>"
        for text, kept in zip(places.phrase, is_kept, strict=True)
    ]
    return go.Figure([gaps, *marks]).update_layout(
        xaxis={
            "range": [-0.04, 1.04],
            "tickvals": [0, 0.5, 1],
            "ticktext": ["− negative", "0.5", "positive +"],
            "showgrid": True,
            "zeroline": False,
        },
        yaxis={"tickvals": rows, "ticktext": labels, "range": [len(rows) - 0.5, -0.5], "zeroline": False},
        height=100 + 25 * len(rows),
    )


def lengths_figure(lengths: pd.DataFrame, threshold: int, longest: int) -> go.Figure:
    shown = lengths[lengths.words <= longest]
    parts = {
        "dropped": (shown[shown.words < threshold], palette.MUTED, "/"),
        "kept": (shown[shown.words >= threshold], palette.ACCENT, ""),
    }
    bars = [
        go.Bar(
            name=name,
            x=part.words,
            y=part.phrases,
            width=0.8,
            marker={"color": colour, "pattern_shape": pattern},
            hovertemplate="%{y:,} phrases of %{x} words<extra></extra>",
        )
        for name, (part, colour, pattern) in parts.items()
    ]
    return go.Figure(bars).update_layout(
        xaxis_title=f"Words in the phrase, up to {longest}",
        yaxis={"title": "Phrases", "type": "log", "dtick": 1},
        barmode="overlay",
        height=220,
    )
