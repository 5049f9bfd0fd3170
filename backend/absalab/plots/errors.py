"""Where an annotator goes wrong. `chosen` names the mark to outline."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from absalab.analysis import outcomes
from absalab.analysis import slices as slicings
from absalab.analysis.outcomes import CORRECT
from absalab.inference.scoring import Scored
from absalab.plots import palette
from absalab.plots.frame import Chart, outline
from absalab.plots.markup import for_chart

CALIBRATION_LEGEND = "Below the diagonal, the model is overconfident."


def breakdown_chart(scored: Scored, chosen: str = "") -> Chart:
    table = outcomes.breakdown(scored.cases)
    table = table[(table["count"] > 0) | scored.question.finds]
    legend = "Spurious means predicted, but not in the data's gold labels." if scored.question.finds else ""
    return Chart(breakdown(table, scored.question.metric, chosen), table.reset_index(), legend)


def confusion_chart(scored: Scored, chosen: str = "") -> Chart:
    counts = outcomes.confusion(scored.cases)
    is_partial = counts["count"].sum() < len(scored.cases)
    legend = "Terms with a wrong boundary are left out." if is_partial else ""
    return Chart(confusion(counts, chosen), counts, legend)


def slices_chart(scored: Scored, parts: pd.Series, chosen: str = "") -> Chart:
    """`parts` names the slice that each case is in."""
    table = slicings.scores(scored.cases, parts)
    figure = slices(table, outcomes.score(scored.cases).value, scored.question.metric, chosen)
    return Chart(figure, table, "The dotted line is the score on all texts.")


def breakdown(table: pd.DataFrame, metric: str, chosen: str = "") -> go.Figure:
    """A waterfall from the score up to 100."""
    points = 100 * table.points
    bars = go.Bar(
        y=table.index,
        x=points,
        base=points.cumsum() - points,
        orientation="h",
        marker_color=np.where(table.index == CORRECT, palette.ACCENT, palette.RIVAL),
        marker_line=outline(table.index == chosen),
        text=[f"{value:.1f} ({count:,})" for value, count in zip(points, table["count"], strict=True)],
        textposition="outside",
        cliponaxis=False,
        customdata=[[outcome] for outcome in table.index],
        hovertemplate="%{y}: %{text}<extra></extra>",
    )
    axis = {
        "title": f"points of {metric} (number of cases)",
        "range": [0, 125],
        "tickvals": [0, 25, 50, 75, 100],
    }
    return go.Figure(bars).update_layout(xaxis=axis, yaxis_autorange="reversed", hovermode="y", height=260)


def confusion(counts: pd.DataFrame, chosen: str = "") -> go.Figure:
    """Of `outcomes.confusion`. It draws markers, because a heatmap cannot be clicked."""
    strength = 0.12 + 0.6 * np.sqrt(counts["count"] / counts["count"].max())
    colours = np.where(counts.gold == counts.predicted, palette.ACCENT, palette.RIVAL)
    cells = go.Scatter(
        x=counts.predicted,
        y=counts.gold,
        mode="markers+text",
        text=[f"{count:,}" for count in counts["count"]],
        marker={"symbol": "square", "size": 44, "color": list(map(palette.translucent, colours, strength))},
        marker_line=outline(cell_names(counts) == chosen),
        customdata=counts[["gold", "predicted"]].to_numpy().tolist(),
        hovertemplate="gold %{y}, predicted %{x}: %{text}<extra></extra>",
    )
    labels = sorted({*counts.gold, *counts.predicted}, key=lambda label: (label == "none", label))
    axis = {"type": "category", "categoryarray": labels, "showgrid": False}
    return go.Figure(cells).update_layout(
        xaxis={"title": "predicted", "range": [-0.5, len(labels) - 0.5], **axis},
        yaxis={"title": "gold", "range": [len(labels) - 0.5, -0.5], **axis},
        height=300,
    )


def cell_names(table: pd.DataFrame) -> pd.Series:
    return table.gold + " as " + table.predicted


def slices(table: pd.DataFrame, overall: float, metric: str, chosen: str = "") -> go.Figure:
    dots = go.Scatter(
        x=table.score,
        y=[f"{for_chart(row.part[:30])} ({row.cases:,})" for row in table.itertuples()],
        mode="markers",
        marker={"size": 12, "color": palette.ACCENT, "line": outline(table.part == chosen)},
        error_x={"array": table.high - table.score, "arrayminus": table.score - table.low},
        customdata=[[part] for part in table.part],
        hovertemplate="%{y}: %{x:.1%}<extra></extra>",
    )
    figure = go.Figure(dots).add_vline(overall, line={"color": palette.MUTED, "dash": "dot"})
    return figure.update_layout(
        xaxis={"title": f"{metric}, with its 95% interval", "tickformat": ".0%", "range": [-0.03, 1.03]},
        yaxis={"type": "category", "autorange": "reversed"},
        hovermode="y",
        height=max(300, 110 + 28 * len(table)),
    )


def calibration(bins: pd.DataFrame, chosen: str = "") -> go.Figure:
    dots = go.Scatter(
        x=bins.confidence,
        y=bins.accuracy,
        mode="lines+markers",
        marker={"size": 8 + 16 * np.sqrt(bins["count"] / bins["count"].max()), "color": palette.ACCENT},
        marker_line=outline(f"{bin:.0f}" == chosen for bin in bins.index),
        customdata=[[int(bin), count] for bin, count in bins["count"].items()],
        hovertemplate="%{customdata[1]:,} answers, %{x:.0%} confident: %{y:.0%} right<extra></extra>",
    )
    figure = go.Figure(dots).add_shape(
        type="line", x0=0, y0=0, x1=1, y1=1, line={"color": palette.MUTED, "dash": "dot"}
    )
    share = {"tickformat": ".0%", "range": [0, 1.06]}
    return figure.update_layout(
        xaxis={"title": "confidence", **share}, yaxis={"title": "accuracy", **share}, height=300
    )
