"""A study's figures: effects with their intervals, and its arms' curves."""

from collections.abc import Sequence
from textwrap import wrap

import pandas as pd
import plotly.graph_objects as go

from absalab.analysis.contrasts import Verdict
from absalab.analysis.settling import POINTS
from absalab.plots import palette
from absalab.plots.frame import Chart
from absalab.plots.markup import for_chart
from absalab.studies import claims
from absalab.studies.claims import ClaimReport
from absalab.studies.findings import unit_of
from absalab.studies.judging import Judgement

SIGNS: dict[Verdict, str] = {
    "supported": "✓",
    "contradicted": "✗",
    "not distinguishable": "≈",
    "not run": "∅",
}
_COLOURS = {"supported": palette.ACCENT, "contradicted": palette.RIVAL}
_PAPER = {"symbol": "diamond-open", "size": 12, "color": palette.FIFTH, "line_width": 2.5}
_WIDEST = 8  # points; one large effect would otherwise shrink all the others to dots


def overview_chart(reports: Sequence[ClaimReport], chosen: str = "") -> Chart:
    """A line for each contrast that decides a claim. Those of the `chosen` claim are shaded."""
    table = claims.table(reports)
    judgements = [judgement for report in reports for judgement in report.deciding]
    labels = [_label(claim, judgement) for claim, judgement in zip(table.claim, judgements, strict=True)]
    findings = [judgement.finding() for judgement in judgements]
    legend = "Squares are our results, with 95% intervals. A hollow square is not settled."
    return Chart(_overview(table, labels, findings, chosen), table.drop(columns="by_seed"), legend)


def contrast_chart(report: ClaimReport, judgement: Judgement) -> Chart:
    """One contrast: its mean over the data sets, each of those, and each seed."""
    table = claims.table_by_data(report, judgement)
    labels = [f"{data} (ours)" if data in report.study.ours else data for data in table.data]
    if len(labels) > 1:
        labels[0] = "the mean"
    figure = _effects(
        table, labels, 30, f"difference in {judgement.measure}, in {unit_of(judgement.measure)}"
    )
    legend = f"The difference is {judgement.compared}, over {len(judgement.seeds)} seeds."
    if set(report.study.ours) & set(report.data):
        legend += " The data sets marked (ours) are not in the paper."
    return Chart(_with_seeds(figure, table), table, legend)


def _label(claim: str, judgement: Judgement) -> str:
    unit = unit_of(judgement.measure)
    unit_note = "" if unit == POINTS else f" ({unit})"
    return f"{claim}{unit_note} {SIGNS[judgement.verdict]}"


def _effects(rows: pd.DataFrame, labels: Sequence[str], line_height: int, x_title: str) -> go.Figure:
    """A line for each of `rows`, which are as `claims.table` gives them. A click gives the claim."""
    rows = rows.assign(line=range(len(rows)))
    figure = go.Figure()
    for verdict, lines in rows.dropna(subset="ours").groupby("verdict"):
        figure.add_scatter(
            name=verdict,
            x=lines.ours,
            y=lines.line,
            marker={
                "size": 10,
                "symbol": ["square" if settled == "yes" else "square-open" for settled in lines.settled],
                "color": _COLOURS.get(verdict, palette.MUTED),
            },
            error_x={
                "array": lines.high - lines.ours,
                "arrayminus": lines.ours - lines.low,
                "thickness": 2.5,
            },
            customdata=lines[["claim", "low", "high"]],
            hovertemplate="%{x:+.2f} (%{customdata[1]:+.2f} to %{customdata[2]:+.2f})",
        )
    figure.add_scatter(
        name="the paper",
        showlegend=bool(rows.paper.notna().any()),
        x=rows.paper,
        y=rows.line,
        marker=_PAPER,
        customdata=rows[["claim"]],
        hovertemplate="%{x:+.2f}",
    )
    figure.update_traces(mode="markers")
    figure.add_vline(0, line={"color": palette.MUTED, "width": 1})
    return figure.update_layout(
        height=max(110 + line_height * len(rows), 230),  # on a phone the legend takes several lines
        xaxis={"title": x_title, "zeroline": False},
        yaxis={
            "tickvals": rows.line,
            "ticktext": [for_chart(label) for label in labels],
            "range": [len(rows) - 0.4, -0.6],
            "zeroline": False,
        },
    )


def _overview(rows: pd.DataFrame, labels: Sequence[str], sentences: Sequence[str], chosen: str) -> go.Figure:
    """All the claims. An effect beyond the axis stands at its edge, beside its value."""
    inside = rows.ours.clip(-_WIDEST, _WIDEST)
    is_beyond = rows.ours.abs() > _WIDEST
    drawn = rows.assign(ours=inside, low=rows.low.mask(is_beyond), high=rows.high.mask(is_beyond))
    figure = _effects(drawn, labels, 21, "difference in points")
    for line, (claim, value) in enumerate(zip(rows.claim, rows.ours, strict=True)):
        if abs(value) > _WIDEST:
            side = "right" if value > 0 else "left"
            figure.add_annotation(
                x=inside.iloc[line], y=line, text=f" {value:+.0f}  ", xanchor=side, showarrow=False
            )
        if claim == chosen:
            figure.add_hrect(line - 0.5, line + 0.5, fillcolor=palette.MUTED, opacity=0.18, line_width=0)
    for trace in figure.data[:-1]:
        trace.hovertemplate = ["<br>".join(map(for_chart, wrap(sentences[line], 50))) for line in trace.y]
        trace.hoverlabel.namelength = 0
    return figure


def _with_seeds(figure: go.Figure, rows: pd.DataFrame) -> go.Figure:
    dots = rows.assign(line=range(len(rows))).explode("by_seed").dropna(subset="by_seed")
    marker = {"size": 6, "color": palette.MUTED}
    return figure.add_scatter(
        name="a seed",
        x=dots.by_seed,
        y=dots.line + 0.25,
        mode="markers",
        marker=marker,
        hovertemplate="%{x:+.2f}",
    )


def curves(epochs: pd.DataFrame, column: str, title: str) -> go.Figure:
    """The mean over seeds, for each `arm`."""
    figure = go.Figure()
    for index, (arm, of_arm) in enumerate(epochs.groupby("arm", sort=False)):
        line = palette.line(index)
        figure.add_scatter(name=for_chart(arm), x=of_arm.epoch, y=of_arm[column], mode="lines", line=line)
    return figure.update_layout(height=300, xaxis_title="epoch", yaxis_title=title, hovermode="x unified")
