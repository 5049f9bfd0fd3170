"""Runs' learning curves."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from absalab.plots import palette
from absalab.runs.run import Run
from absalab_ui.shared import charts

_SMOOTHING = 20  # steps
_CURVES = (
    ("steps", "loss", "training loss (smoothed)"),
    ("epochs", "dev_score", "dev score"),
    ("steps", "gradient_norm", "gradient norm, unclipped"),
)


def curves_figure(table: pd.DataFrame, column: str, title: str) -> go.Figure:
    figure = go.Figure()
    is_score = column == "dev_score"
    for index, (run, curve) in enumerate(table.groupby("run", sort=False)):
        figure.add_scatter(
            name=run,
            x=curve.step,
            y=curve[column] if is_score else curve[column].rolling(_SMOOTHING, min_periods=1).mean(),
            mode="lines+markers" if is_score else "lines",
            line={"color": palette.SERIES[index % 4], "dash": palette.DASHES[(index + index // 4) % 4]},
        )
    axis = {"tickformat": ".0%", "rangemode": "tozero"} if is_score else {"type": "log", "dtick": "D2"}
    return figure.update_layout(
        showlegend=True, height=300, xaxis_title="step", yaxis={"title": title, **axis}
    )


def show_curves(runs: Sequence[Run], key: str) -> None:
    for place, (name, column, title) in zip(st.columns(len(_CURVES)), _CURVES, strict=True):
        if drawn := [run for run in runs if run.has_table(name)]:
            table = pd.concat(run.table(name).assign(run=run.name) for run in drawn)[["run", "step", column]]
            with place:
                charts.show(
                    curves_figure(table, column, title), table, f"{key}-{column}", charts.source(*drawn)
                )
