"""Runs' learning curves."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from absalab.errors import AbsaError, unknown
from absalab.plots import palette
from absalab.plots.frame import Drawn
from absalab.plots.markup import for_chart
from absalab.runs.run import Run

_SMOOTHING = 20  # steps
CURVES = {  # by column: the run's table that has it, and its title
    "loss": ("steps", "training loss (smoothed)"),
    "dev_score": ("epochs", "dev score"),
    "gradient_norm": ("steps", "gradient norm before clipping"),
}


def has_curve(run: Run, column: str) -> bool:
    return run.has_table(CURVES[column][0])


def learning_curves(runs: Sequence[Run], column: str) -> Drawn:
    if column not in CURVES:
        raise unknown("curve", column, CURVES)
    table_name, title = CURVES[column]
    for run in runs:
        if not has_curve(run, column):
            raise AbsaError(f"Run {run.name!r} has no curve of its {column}.")
    table = pd.concat(run.table(table_name).assign(run=run.name) for run in runs)[["run", "step", column]]

    is_score = column == "dev_score"
    figure = go.Figure()
    for index, (name, curve) in enumerate(table.groupby("run", sort=False)):
        figure.add_scatter(
            name=for_chart(name),
            x=curve.step,
            y=curve[column] if is_score else curve[column].rolling(_SMOOTHING, min_periods=1).mean(),
            mode="lines+markers" if is_score else "lines",
            line=palette.line(index),
        )
    axis = {"tickformat": ".0%", "rangemode": "tozero"} if is_score else {"type": "log", "dtick": "D2"}
    if not is_score and (table[column] < 0).any():  # as a user's loss may be
        axis = {}
    figure.update_layout(showlegend=True, height=300, xaxis_title="step", yaxis={"title": title, **axis})
    return figure, table
