"""Runs' learning curves, side by side."""

from collections.abc import Sequence

import streamlit as st

from absalab.plots.curves import CURVES, has_curve, learning_curves
from absalab.runs.run import Run
from absalab_ui.shared import charts


def show_curves(runs: Sequence[Run], key: str) -> None:
    for place, column in zip(st.columns(len(CURVES)), CURVES, strict=True):
        drawn = [run for run in runs if has_curve(run, column)]
        if drawn:
            with place:
                charts.show(*learning_curves(drawn, column), f"{key}-{column}", charts.source(*drawn))
