"""What goes around a figure, on a page or in a notebook."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go

from absalab.inference.annotator import Annotator
from absalab.plots import palette
from absalab.runs.run import Run

Drawn = tuple[go.Figure, pd.DataFrame]  # a figure and its data


class Chart(NamedTuple):
    """A figure, its data, and a sentence on how to read it."""

    figure: go.Figure
    table: pd.DataFrame
    legend: str = ""

    def caption(self, source: str) -> str:
        return f"{self.legend} {source}".strip()


def with_defaults(figure: go.Figure) -> go.Figure:
    """Narrow margins and a legend on top, unless the figure has set its own."""
    if figure.layout.margin.t is None:
        figure.update_layout(margin={"t": 40, "b": 10, "l": 10, "r": 10})
    if figure.layout.legend.orientation is None:
        figure.update_layout(legend={"orientation": "h", "y": 1.02, "yanchor": "bottom", "x": 0})
    return figure.update_layout(font_size=14)


def source(*runs: Run, data: str = "") -> str:
    """Names the runs, data and encoders behind a figure."""
    of_runs = f"Run: {'; '.join(map(_described, runs))}." if runs else ""
    of_data = f"Data: {data}." if data else ""
    return f"{of_runs} {of_data}".strip()


def answers_source(annotators: Sequence[Annotator], data: str) -> str:
    """As `source`, where some answers may come from no run."""
    runs = [annotator.run for annotator in annotators if annotator.run]
    others = [f"Predictions from {annotator.name}." for annotator in annotators if not annotator.run]
    return " ".join([*others, source(*runs, data=data)])


def outline(is_chosen: Iterable[bool]) -> dict[str, object]:
    """A `marker_line` that shows which marks the user has chosen."""
    return {"color": palette.MUTED, "width": [4 if chosen else 0 for chosen in is_chosen]}


def _described(run: Run) -> str:
    facts = (run.info.recipe, *map(_short, run.info.data), run.info.encoder.rpartition("/")[2])
    return f"{run.name} ({', '.join(fact for fact in facts if fact and fact != run.name)})"


def _short(data: str) -> str:
    return Path(data).name if Path(data).is_absolute() else data
