"""A labelled tree, no wider than its words need."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from absalab.analysis.trees import node_table, unfolded
from absalab.data.example import Example
from absalab.plots.trees import COLUMNS, tree_figure
from absalab.views.trees import LabelledTree
from absalab_ui.renderers.base import render
from absalab_ui.shared import charts

_COLUMN_PIXELS, _LEAST_PIXELS = 100, 420


def show_tree(
    view: LabelledTree,
    example: Example,
    nodes: list[int],
    key: str,
    caption: str,
    selected: int | None = None,
    on_click: Callable[[list[Any]], None] | None = None,
) -> None:
    figure = tree_figure(view, example, nodes, selected)
    legend = "A thicker line is a more open forget gate."
    columns = len(figure.layout.xaxis.tickvals)
    with st.container(width=max(columns * _COLUMN_PIXELS, _LEAST_PIXELS)):  # or less, if there is less room
        charts.show(figure, node_table(view, example, nodes), key, f"{legend} {caption}", on_click)


@render.register
def _tree(view: LabelledTree, example: Example, key: str, caption: str) -> None:
    show_tree(view, example, unfolded(view, len(view.spans) - 1, COLUMNS), key, caption)
