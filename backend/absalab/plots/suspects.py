"""How soon each ranking of suspects finds the labels that were planted."""

import pandas as pd
import plotly.graph_objects as go

from absalab.analysis import suspects
from absalab.analysis.recording import TaskRecords
from absalab.errors import AbsaError
from absalab.plots import palette
from absalab.plots.frame import Drawn
from absalab.runs.run import Run


def planted_found(run: Run, task: str | None = None) -> Drawn:
    evidence = TaskRecords(run, task).evidence
    if not evidence.planted.any():
        raise AbsaError(f"Run {run.name!r} has no planted labels. Train one with the setting noise.")
    return found_curves(suspects.planted_found(evidence))


def found_curves(found: pd.DataFrame) -> Drawn:
    figure = go.Figure()
    colours = (palette.ACCENT, palette.MUTED, palette.MUTED)
    for name, colour, dash in zip(found, colours, palette.DASHES, strict=False):
        figure.add_scatter(name=name, x=found.index, y=found[name], line={"color": colour, "dash": dash})
    figure.update_layout(
        xaxis_title="suspects checked, from the top",
        yaxis_title="planted labels found",
        hovermode="x unified",
        height=260,
    )
    return figure, found.reset_index(names="suspects")
