"""How often each label occurs. The tables are those of `label_counts`."""

import math
from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from absalab.plots import palette
from absalab.plots.frame import outline


def counts_figure(counts: pd.DataFrame, corpus: str, log: bool, chosen: str = "") -> go.Figure:
    bars = go.Bar(
        x=counts.index,
        y=counts["count"],
        marker_color=[palette.colour(label) for label in counts.index],
        marker_line=outline(counts.index == chosen),
        customdata=[[corpus, label, row.share, row.ratio] for label, row in counts.fillna(0).iterrows()],
        hovertemplate=(
            "%{y:,} (%{customdata[2]:.2%})<br>"
            "1 for every %{customdata[3]:,.0f} of the commonest label<extra></extra>"
        ),
    )
    decades = [-0.3, math.log10(counts["count"].max()) + 0.2]
    log_axis = {"type": "log", "dtick": 1, "range": decades, "title": "count (log scale)"}
    axis = log_axis if log else {"title": "count"}
    return go.Figure(bars).update_layout(yaxis=axis, hovermode="x", height=230, margin_t=10, margin_b=10)


def comparison_figure(counts: Mapping[str, pd.DataFrame], chosen: str) -> go.Figure:
    figure = go.Figure()
    for (corpus, labels), colour, shape in zip(
        counts.items(), palette.SERIES, palette.PATTERNS, strict=False
    ):
        figure.add_bar(
            name=corpus,
            x=labels.index,
            y=labels.share,
            marker={"color": colour, "pattern": {"shape": shape, "fillmode": "overlay"}},
            marker_line=outline(f"{corpus} {label}" == chosen for label in labels.index),
            customdata=[[corpus, label, count] for label, count in labels["count"].items()],
            hovertemplate="%{x}: %{y:.2%} (%{customdata[2]:,})",
        )
    axis = {"type": "log", "dtick": 1, "title": "share of words (log scale)", "tickformat": ".3~%"}
    return figure.update_layout(yaxis=axis, height=340)
