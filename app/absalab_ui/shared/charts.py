"""Showing a figure: with its source, its downloads, and what the user clicked in it."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from absalab.analysis.tables import as_latex, as_markdown
from absalab.data.exports.sheets import formula_safe
from absalab.plots.frame import source as source
from absalab.plots.frame import with_defaults
from absalab_ui.shared import in_view
from absalab_ui.shared.markup import literal

_QUIET_BUTTON: dict[str, Any] = {"on_click": "ignore", "type": "tertiary", "icon": ":material/download:"}


def show(
    figure: go.Figure,
    table: pd.DataFrame,
    key: str,
    caption: str,
    on_click: Callable[[list[Any]], None] | None = None,
    result: str = "",
) -> None:
    """`table` is the figure's data, and both are downloaded with the source that `caption` names.

    `on_click` gets the mark's `customdata`, before the page reruns. `result` is the key of the element that
    answers the click, which is then brought into view.
    """
    with_defaults(figure)
    credit = re.sub(r"\bClick .*?\.(\s|$)", "", caption).strip()
    meta = {"source": credit, "file": key, "takes_clicks": bool(on_click)}  # for frame.js
    figure.update_layout(dragmode=figure.layout.dragmode or False, meta=meta)
    # Plotly would dim all but the last mark clicked, even after another chart has replaced that choice.
    for trace in figure.select_traces(lambda trace: trace.type in ("bar", "scatter")):
        trace.unselected.marker.opacity = 1 if trace.marker.opacity is None else np.max(trace.marker.opacity)
    st.plotly_chart(
        figure,
        key=key,
        on_select=partial(_clicked, key, on_click, result) if on_click else "ignore",
        selection_mode="points",
        config={
            "displaylogo": False,
            "modeBarButtons": [["toImage"]],
            "toImageButtonOptions": {"format": "svg"},
        },
    )
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.caption(literal(caption))
        download(table, key, credit=credit)


def download(table: pd.DataFrame, key: str, label: str = "CSV", credit: str = "") -> None:
    """`credit` names the run and the data, and goes in a last column."""

    def content() -> bytes:
        return as_csv(table.assign(**{"made from": credit}) if credit else table)

    st.download_button(label, content, f"{key}.csv", "text/csv", f"{key} csv", **_QUIET_BUTTON)


def exports(table: pd.DataFrame, key: str, credit: str = "") -> None:
    """Buttons for the table as Markdown, LaTeX and CSV. `credit` names the runs and the data."""
    for name, write, suffix in (("Markdown", as_markdown, "md"), ("LaTeX", as_latex, "tex")):
        content = partial(write, table, credit)
        st.download_button(name, content, f"{key}.{suffix}", key=f"{key} {suffix}", **_QUIET_BUTTON)
    download(table, key, credit=credit)


def as_csv(table: pd.DataFrame) -> bytes:
    def inert(cell: Any) -> Any:
        return formula_safe(cell) if isinstance(cell, str) else cell

    return str(table.rename(columns=inert).map(inert).to_csv(index=False)).encode("utf-8-sig")


def _clicked(key: str, on_click: Callable[[list[Any]], None], result: str) -> None:
    """Plotly reports a second click on a mark as an empty selection, so the last mark is kept."""
    points = st.session_state[key].selection.points
    if points:
        data = next((point["customdata"] for point in points if "customdata" in point), None)
        st.session_state[f"last mark of {key}"] = list(data.values()) if isinstance(data, dict) else data
    if mark := st.session_state.get(f"last mark of {key}"):
        in_view.reveal(result)
        on_click(mark)
