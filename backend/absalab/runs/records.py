"""The recorder's three tables for one task of a run.

targets     a row for each target: `example` (its text's key), `start`, `end`, `category`, the `gold` label
            that was taught, the `truth` before any planted noise, and `probe` if it was only scored
visits      a row each time that a target was seen: `target` (its row), `step`, `g`, `predicted`, `weight`
histograms  a row for each occupied cell: `step`, `gold`, `planted`, `bin` (of 300), `count`, and the means of
            `g` and of `weight`. These count every target, also those that `targets` leaves out.

Under a user's loss, `visits` and `histograms` also have `gradient`: its size on the gold logit, by autograd.
"""

import numpy as np
import pandas as pd

from absalab.runs.run import Run
from absalab.runs.writer import RunWriter

FINE_BINS = 300
_LEVELS = 3000  # a visit's g is stored as a whole number: far smaller, and still in its own fine bin
_DELTA, _SPLIT = "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"


def write_records(
    writer: RunWriter, task: str, targets: pd.DataFrame, visits: pd.DataFrame, histograms: pd.DataFrame
) -> None:
    writer.write_table(f"{task}.targets", targets, {"start": _SPLIT, "end": _SPLIT})
    measured = [column for column in ("g", "weight", "gradient") if column in visits]
    split = dict.fromkeys(measured, _SPLIT)
    visits = visits.assign(g=_level(visits.g.to_numpy(), _LEVELS), weight=_halved(visits.weight))
    writer.write_table(f"{task}.visits", visits, {"target": _DELTA, "step": _DELTA, **split})
    histograms = histograms.assign(g=_halved(histograms.g), weight=_halved(histograms.weight))
    writer.write_table(f"{task}.histograms", histograms, {"bin": _SPLIT, "count": _SPLIT, **split})


def recorded_tasks(run: Run) -> list[str]:
    return [task.name for task in run.info.tasks if run.has_table(f"{task.name}.histograms")]


def read_targets(run: Run, task: str) -> pd.DataFrame:
    return run.table(f"{task}.targets")


def read_visits(run: Run, task: str) -> pd.DataFrame:
    visits = run.table(f"{task}.visits")
    return visits.assign(g=(visits.g + 0.5) / _LEVELS, weight=visits.weight.astype(np.float32))


def read_histograms(run: Run, task: str) -> pd.DataFrame:
    return run.table(f"{task}.histograms").astype({"g": float, "weight": float})


def fine_bin(g: np.ndarray) -> np.ndarray:
    return _level(g, FINE_BINS)


def _level(g: np.ndarray, levels: int) -> np.ndarray:
    return (g.astype(float) * levels).astype(np.int32).clip(0, levels - 1)


def _halved(column: pd.Series) -> pd.Series:
    return column.clip(upper=float(np.finfo(np.float16).max)).astype(np.float16)
