"""Showing a view on a page. Its figure comes from `absalab.plots.views`."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from absalab.data.example import Example
from absalab.plots.frame import Chart
from absalab.plots.markup import shaded
from absalab.plots.views import chart_of
from absalab.views.base import View, WordWeights
from absalab.views.trees import LabelledTree
from absalab_ui.shared import charts

_COLUMN_PIXELS, _LEAST_PIXELS = 100, 420


def show_view(view: View, example: Example, key: str, source: str) -> None:
    """At any width, under no heading. A view that has no figure is shown as data."""
    if isinstance(view, WordWeights):
        st.html(shaded(example, view.words, view.weights.tolist(), view.signed))
    chart = chart_of(view, example)
    if chart is None:
        st.json(view.as_data(), expanded=False)
    elif isinstance(view, LabelledTree):
        show_tree(chart, key, source)
    else:
        charts.show(chart.figure, chart.table, key, chart.caption(source))


def show_tree(
    chart: Chart, key: str, source: str, on_click: Callable[[list[Any]], None] | None = None
) -> None:
    """No wider than its words need."""
    columns = len(chart.figure.layout.xaxis.tickvals)
    with st.container(width=max(columns * _COLUMN_PIXELS, _LEAST_PIXELS)):  # or less, if there is less room
        charts.show(chart.figure, chart.table, key, chart.caption(source), on_click)
