"""What goes around a figure, on a page or in a notebook."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import plotly.graph_objects as go

from absalab.plots import palette
from absalab.runs.run import Run

Drawn = tuple[go.Figure, pd.DataFrame]  # a figure and its data


def source(*runs: Run, data: str = "") -> str:
    """Names the runs, data and encoders behind a figure."""
    of_runs = f"Run: {'; '.join(map(_described, runs))}." if runs else ""
    of_data = f"Data: {data}." if data else ""
    return f"{of_runs} {of_data}".strip()


def outline(is_chosen: Iterable[bool]) -> dict[str, object]:
    """A `marker_line` that shows which marks the user has chosen."""
    return {"color": palette.MUTED, "width": [4 if chosen else 0 for chosen in is_chosen]}


def _described(run: Run) -> str:
    facts = (run.info.recipe, *map(_short, run.info.data), run.info.encoder.rpartition("/")[2])
    return f"{run.name} ({', '.join(fact for fact in facts if fact and fact != run.name)})"


def _short(data: str) -> str:
    return Path(data).name if Path(data).is_absolute() else data
