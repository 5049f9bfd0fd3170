"""Shares with their intervals."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from absalab.plots import palette
from absalab.plots.frame import outline


def interval_bars(scores: pd.DataFrame, muted: Sequence[str], title: str, chosen: str = "") -> go.Figure:
    """A bar for each `name`, with its interval if it has one. `muted` are there for comparison."""
    are_muted = scores.name.isin(muted)
    figure = go.Figure(
        go.Bar(
            y=scores.name,
            x=scores.value,
            orientation="h",
            marker_color=[
                palette.translucent(palette.MUTED if is_muted else palette.ACCENT, 0.55)
                for is_muted in are_muted
            ],
            marker_pattern_shape=["/" if is_muted else "" for is_muted in are_muted],
            error_x={"array": scores.high - scores.value, "arrayminus": scores.value - scores.low},
            error_x_color=palette.MUTED,
            error_x_thickness=2.5,
            customdata=[[name] for name in scores.name],
            hovertemplate="%{y}: %{x:.1%}<extra></extra>",
            marker_line=outline(scores.name == chosen),
        )
    )
    for name, value, end in zip(scores.name, scores.value, scores.high.fillna(scores.value), strict=True):
        figure.add_annotation(
            x=max(end, 0), y=name, text=f"{value:.0%}", showarrow=False, xanchor="left", xshift=4
        )
    return figure.update_layout(
        xaxis={"title": title, "tickformat": ".0%"},
        yaxis={"autorange": "reversed", "type": "category"},
        hovermode="y",
        height=80 + 36 * len(scores),
        margin={"t": 20, "b": 10, "l": 10, "r": 10},
    )
