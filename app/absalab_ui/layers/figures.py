"""The Layers page's figures of training. Each table has a `run` column."""

import pandas as pd
import plotly.graph_objects as go
from scipy.stats import binomtest

from absalab.plots import palette


def with_intervals(probe: pd.DataFrame) -> pd.DataFrame:
    """Adds `score`, and for an accuracy its 95% Wilson interval."""
    if "accuracy" not in probe:
        return probe.assign(score=probe.f1)
    ends = [
        binomtest(round(accuracy * count), count).proportion_ci(method="wilson")
        for accuracy, count in zip(probe.accuracy, probe.dev_targets, strict=True)
    ]
    return probe.assign(score=probe.accuracy, low=[end.low for end in ends], high=[end.high for end in ends])


def probe_figure(table: pd.DataFrame, metric: str) -> go.Figure:
    figure = go.Figure()
    for index, (run, own) in enumerate(table.groupby("run", sort=False)):
        bars = None
        if "low" in own:
            bars = {"array": own.high - own.score, "arrayminus": own.score - own.low, "thickness": 1}
        figure.add_scatter(
            name=run,
            x=own.layer,
            y=own.score,
            error_y=bars,
            line={"color": palette.SERIES[index], "dash": palette.DASHES[index]},
        )
    return _framed(figure, "layer, from the bottom", {"title": f"probe's dev {metric}", "tickformat": ".0%"})


def curves_figure(table: pd.DataFrame, measure: str, title: str) -> go.Figure:
    """`measure` is "loss" or "score". Dev is a solid line and training a dotted one."""
    figure = go.Figure()
    for index, (run, own) in enumerate(table.groupby("run", sort=False)):
        for split, dash in (("dev", "solid"), ("train", "dot")):
            figure.add_scatter(
                name=f"{run}, {split}" if table.run.nunique() > 1 else split,
                x=own.epoch,
                y=own[f"{split}_{measure}"],
                line={"color": palette.SERIES[index], "dash": dash},
                marker_symbol=("circle", "diamond")[index],
            )
    return _framed(figure, "epoch", {"title": title, "tickformat": ".0%" if measure == "score" else None})


def _framed(figure: go.Figure, across: str, up: dict[str, str | None]) -> go.Figure:
    last = max(max(trace.x) for trace in figure.data)
    figure.update_traces(mode="lines+markers", marker_size=8)
    return figure.update_layout(
        xaxis={"title": across, "dtick": 1 if last <= 12 else 5}, yaxis=up, showlegend=True, height=320
    )
