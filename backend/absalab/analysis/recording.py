"""One task's records, and what they show at one moment of training."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from absalab.analysis import gradients, suspects, weighting
from absalab.data.example import POLARITIES
from absalab.errors import AbsaError, unknown
from absalab.runs import records
from absalab.runs.info import TaskInfo
from absalab.runs.run import Run
from absalab.tasks.tagging import Tagging

WINDOW = 5  # the percent of training that one moment covers
_PLACE = ["example", "start", "end", "category", "probe"]


class WorkedExample(NamedTuple):
    """The numbers in the losses' formulas, for the targets of one bin in one batch."""

    step: int
    targets: int
    batch_size: int  # N
    divisor: int  # M
    g: float
    ghm_weight: float
    trained: float  # the mean gradient under the run's own loss

    @property
    def density(self) -> float:
        """V, the bin's running count."""
        return self.batch_size / (self.divisor * self.ghm_weight)


class TaskRecords:
    """What a run recorded of one task. Each table is read, and each result computed, only once."""

    def __init__(self, run: Run, task: str | None = None) -> None:
        """By default, of the run's first task."""
        tasks = {recorded.name: recorded for recorded in tasks_with_records(run)}
        if task is not None and task not in tasks:
            raise unknown(f"task of {run.name}", task, tasks)
        self.run, self.task = run, tasks[task or next(iter(tasks))]
        self.reweighed = lru_cache(maxsize=4)(self._reweigh)

    @cached_property
    def targets(self) -> pd.DataFrame:
        return records.read_targets(self.run, self.task.name)

    @cached_property
    def visits(self) -> pd.DataFrame:
        return records.read_visits(self.run, self.task.name)

    @cached_property
    def histograms(self) -> pd.DataFrame:
        return records.read_histograms(self.run, self.task.name)

    @cached_property
    def is_uniform(self) -> bool:
        return weighting.is_uniform(self.histograms)

    @property
    def trained_gamma(self) -> float:
        """The exponent of the focal loss that the run used, or 0."""
        settings = self.run.info.settings
        return settings["gamma"] if settings["loss"] == "focal" and not self.is_uniform else 0.0

    @cached_property
    def label_shares(self) -> pd.DataFrame:
        return weighting.label_shares(self.histograms, self.task.labels, self.trained_gamma)

    @cached_property
    def weighting(self) -> weighting.Weighting:
        tables = self.histograms, self.targets, self.visits
        return weighting.weighting(*tables, self.task.labels, self.trained_gamma)

    @cached_property
    def evidence(self) -> pd.DataFrame:
        return suspects.evidence(self.targets, self.visits, self.task.labels)

    def at(self, percent: int = 100, bins: int = 10, gamma: float = 2.0) -> "Recording":
        if not 0 < percent <= 100:
            raise AbsaError(f"The moment of training must be from 1 to 100 percent, not {percent}.")
        if bins not in gradients.BIN_COUNTS:
            raise AbsaError(f"bins must be one of {', '.join(map(str, gradients.BIN_COUNTS))}, not {bins}.")
        if not gamma >= 0:
            raise AbsaError(f"gamma must be 0 or more, not {gamma}.")
        cells = self.reweighed(bins, gamma)
        steps = gradients.window(int(cells.step.iloc[-1]), int(percent), WINDOW)
        cells = _within(cells, steps)
        return Recording(self, bins, gamma, steps, cells.assign(label=np.take(self.task.labels, cells.gold)))

    def _reweigh(self, bins: int, gamma: float) -> pd.DataFrame:
        settings = self.run.info.settings
        momentum, normalise = settings["momentum"], settings["normalise"]
        return gradients.reweigh(self.histograms, bins, gamma, momentum, normalise, self.trained_gamma)


@dataclass(frozen=True)
class Recording:
    """One task of one run, re-weighted with the user's M and gamma, at one moment of training."""

    records: TaskRecords
    bins: int
    gamma: float
    steps: range
    cells: pd.DataFrame  # as `reweigh` gives them, for `steps`, with the gold `label` by name

    @staticmethod
    def of(
        run: Run, task: str | None = None, percent: int = 100, bins: int = 10, gamma: float = 2.0
    ) -> "Recording":
        return TaskRecords(run, task).at(percent, bins, gamma)

    @property
    def run(self) -> Run:
        return self.records.run

    @property
    def task(self) -> TaskInfo:
        return self.records.task

    @property
    def loss(self) -> str:
        return str(self.run.info.settings["loss"])

    @property
    def units(self) -> str:
        return "categories" if self.task.unit == "category" else f"{self.task.unit}s"

    @property
    def what_ifs(self) -> list[str]:
        """The losses that, at this M and gamma, are not the one that the run was trained with."""
        if self.records.is_uniform:
            return ["focal", "ghm"]
        settings = self.run.info.settings
        has_same_settings = {
            "focal": settings.get("gamma") == self.gamma and not settings.get("balance"),
            "ghm": settings["bins"] == self.bins,
        }
        return [loss for loss in gradients.LOSSES if not (loss == self.loss and has_same_settings.get(loss))]

    def by_polarity(self) -> Self:
        """With a tagger's B-POS and its like as one label."""
        if self.task.name != Tagging.name:
            return self
        groups = {tag: tag_group(tag) for tag in self.task.labels}
        return replace(self, cells=self.cells.assign(label=self.cells.label.map(groups)))

    def counts(self, by: str) -> pd.DataFrame:
        """A row for each bin, and a column for each value of the cells' column `by`."""
        # `pivot_table` takes three times as long, and the slider waits.
        return self.cells.groupby(["bin", by])["count"].sum().unstack(fill_value=0)

    def worked_example(self, bin: int) -> WorkedExample | None:
        """From the last of these steps in which the bin was occupied."""
        steps = self.cells.step[self.cells.bin == bin]
        if steps.empty:
            return None
        batch = self.cells[self.cells.step == steps.iloc[-1]]
        in_bin = batch[batch.bin == bin]
        trained = gradients.trained_gradient(in_bin, self.records.trained_gamma)
        return WorkedExample(
            step=steps.iloc[-1],
            targets=in_bin["count"].sum(),
            batch_size=batch["count"].sum(),
            divisor=self.bins if self.run.info.settings["normalise"] == "all" else batch.bin.nunique(),
            g=np.average(in_bin.g, weights=in_bin["count"]),
            ghm_weight=in_bin.ghm_weight.iloc[0],
            trained=np.average(trained, weights=in_bin["count"]),
        )

    def trajectory(self, target: pd.Series) -> pd.DataFrame:
        """This run's visits to the target at the same place in the same text, which may be another run's."""
        targets, visits = self.records.targets, self.records.visits
        same = targets.index[(targets[_PLACE] == target[_PLACE]).all(axis=1)]
        row = [target.name] if target.name in same else same[:1]  # a text may be there twice
        visits = visits[visits.target.isin(row)]
        visits = visits.assign(run=self.run.name, predicted=np.take(self.task.labels, visits.predicted))
        return visits[["run", "step", "g", "predicted", "weight"]]

    def visits_in(self, bin: int, has_text: pd.Series) -> pd.DataFrame:
        """The visits to targets that have a text to show, highest g first.

        Without the run's corpus they are the probe's, from the end of the nearest epoch.
        """
        targets, visits = self.records.targets, self.records.visits
        taught = (has_text & ~targets.probe).to_numpy()
        if taught.any():
            visits = _within(visits, self.steps)
            visits = visits[taught[visits.target]]
        else:
            visits = visits[has_text.to_numpy()[visits.target]]
            distance = (visits.step - self.steps[-1]).abs()
            visits = visits[distance == distance.min()]
        visits = visits[(visits.g * self.bins).astype(int) == bin]
        return visits.join(targets, on="target").sort_values("g", ascending=False, kind="stable")


def tasks_with_records(run: Run) -> list[TaskInfo]:
    """At least one, or an error."""
    recorded = records.recorded_tasks(run)
    if not recorded:
        reason = "it was imported, not trained here" if run.is_imported else f"it is {run.state}"
        raise AbsaError(f"Run {run.name!r} has no recorded gradients: {reason}.")
    return [task for task in run.info.tasks if task.name in recorded]


def tag_group(label: str) -> str:
    """B-POS and its like as their polarity."""
    return next((polarity for polarity in POLARITIES if label.endswith(f"-{polarity[:3].upper()}")), label)


def _within(rows: pd.DataFrame, steps: range) -> pd.DataFrame:
    """`rows` are in the order of their steps."""
    first, stop = rows.step.searchsorted([steps.start, steps.stop])
    return rows.iloc[first:stop]
