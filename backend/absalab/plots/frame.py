"""What goes around a figure, on a page or in a notebook."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from textwrap import wrap
from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go

from absalab.inference.annotator import Annotator
from absalab.plots import palette
from absalab.plots.markup import for_chart
from absalab.runs.run import Run

_CAPTION_WIDTH, _CAPTION_LINE = 105, 16  # characters; pixels
_PLOTLYS_HEIGHT = 450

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


def captioned(figure: go.Figure, caption: str) -> go.Figure:
    """For a notebook or a file, where no page stands around the figure to name its source."""
    lines = [for_chart(line) for line in wrap(caption, _CAPTION_WIDTH)]
    room = _CAPTION_LINE * (len(lines) + 1)
    title = {"text": "<br>".join(lines), "font": {"size": 12, "color": palette.MUTED}, "x": 0.01}
    height = (figure.layout.height or _PLOTLYS_HEIGHT) + room
    # Built anew, since for speed some figures come with Plotly's validation off.
    traces = [trace.to_plotly_json() for trace in figure.data]
    figure = with_defaults(go.Figure(traces, figure.layout.to_plotly_json()))
    return figure.update_layout(
        template="plotly_white",
        title={**title, "y": 1 - _CAPTION_LINE / height, "yanchor": "middle"},
        height=height,
        margin_t=figure.layout.margin.t + room,
        meta={"source": caption},
    )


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
    facts = (run.info.recipe, *map(short_name, run.info.data), run.info.encoder.rpartition("/")[2])
    return f"{run.name} ({', '.join(fact for fact in facts if fact and fact != run.name)})"


def short_name(data: str) -> str:
    return Path(data).name if Path(data).is_absolute() else data
