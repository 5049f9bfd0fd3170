"""The Claims page's figures."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from absalab.analysis.contrasts import Verdict
from absalab_ui import palette
from absalab_ui.markup import for_chart

SIGNS: dict[Verdict, str] = {
    "supported": "✓",
    "contradicted": "✗",
    "not distinguishable": "≈",
    "not run": "∅",
}
_COLOURS = {"supported": palette.ACCENT, "contradicted": palette.RIVAL}
_PAPER = {"symbol": "diamond-open", "size": 12, "color": palette.FIFTH, "line_width": 2.5}


def effects(rows: pd.DataFrame, labels: Sequence[str]) -> go.Figure:
    """A line for each of `rows`, which are as `claims.table` gives them. A click gives the claim."""
    rows = rows.assign(line=range(len(rows)))
    figure = go.Figure()
    dots = rows.explode("by_seed").dropna(subset="by_seed")
    figure.add_scatter(
        name="a seed",
        x=dots.by_seed,
        y=dots.line + 0.22,
        marker={"size": 6, "color": palette.MUTED},
        customdata=dots[["claim"]],
    )
    for verdict, own in rows.dropna(subset="ours").groupby("verdict"):
        figure.add_scatter(
            name=f"ours: {verdict}",
            x=own.ours,
            y=own.line,
            marker={"size": 10, "symbol": "square", "color": _COLOURS.get(verdict, palette.MUTED)},
            error_x={"array": own.high - own.ours, "arrayminus": own.ours - own.low, "thickness": 2.5},
            customdata=own[["claim"]],
        )
    figure.add_scatter(name="the paper", x=rows.paper, y=rows.line, marker=_PAPER, customdata=rows[["claim"]])
    figure.update_traces(mode="markers", hovertemplate="%{x:+.2f}", unselected_marker_opacity=1)
    figure.add_vline(0, line={"color": palette.MUTED, "width": 1})
    return figure.update_layout(
        height=120 + 34 * len(rows),
        xaxis_title="difference, with its 95% interval",
        yaxis={
            "tickvals": rows.line,
            "ticktext": [for_chart(label) for label in labels],
            "range": [len(rows) - 0.4, -0.6],
            "zeroline": False,
        },
    )


def curves(epochs: pd.DataFrame, column: str, title: str) -> go.Figure:
    """The mean over seeds, for each `arm`."""
    figure = go.Figure()
    for index, (arm, own) in enumerate(epochs.groupby("arm", sort=False)):
        line = {"color": palette.SERIES[index % 4], "dash": palette.DASHES[(index + index // 4) % 4]}
        figure.add_scatter(name=for_chart(arm), x=own.epoch, y=own[column], mode="lines", line=line)
    return figure.update_layout(height=300, xaxis_title="epoch", yaxis_title=title, hovermode="x unified")
