"""A run's records, read once and joined to their sentences."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import streamlit as st

from absalab.analysis import gradients
from absalab.analysis.weighting import is_uniform
from absalab.data.corpora import SAMPLE, Corpus
from absalab.data.example import Example
from absalab.data.mapping import Mapping
from absalab.errors import AbsaError
from absalab.runs import records
from absalab.runs.info import TaskInfo
from absalab.runs.run import Run
from absalab_ui.shared import caches

WINDOW = 5  # percent of training that one position of the slider covers


@dataclass(frozen=True)
class Recording:
    """One task of one run, re-weighted with the user's M and gamma, at one moment of training."""

    run: Run
    task: TaskInfo
    bins: int
    gamma: float
    steps: range
    cells: pd.DataFrame  # as `reweigh` gives them, for `steps`, with the gold `label` by name

    @classmethod
    def at(cls, run: Run, task: TaskInfo, percent: int, bins: int, gamma: float) -> "Recording":
        cells = _reweighed(run, task.name, bins, gamma)
        steps = gradients.window(int(cells.step.iloc[-1]), percent, WINDOW)
        cells = cells.iloc[slice(*cells.step.searchsorted([steps.start, steps.stop]))]
        return cls(run, task, bins, gamma, steps, cells.assign(label=np.take(task.labels, cells.gold)))

    @property
    def units(self) -> str:
        return "categories" if self.task.unit == "category" else f"{self.task.unit}s"

    @property
    def what_ifs(self) -> list[str]:
        """The losses that, at this M and gamma, are not the one that the run was trained with."""
        settings = self.run.info.settings
        if weighs_alike(self.run, self.task.name):
            return ["focal", "ghm"]
        as_trained = {
            "ce": False,
            "focal": settings.get("gamma") == self.gamma and not settings.get("balance"),
            "ghm": settings["bins"] == self.bins,
        }
        return [loss for loss in gradients.LOSSES if not (loss == settings["loss"] and as_trained[loss])]

    def known_targets(self) -> pd.Series:
        """For each target, whether its sentence is on this machine."""
        targets, _ = recorded(self.run, self.task.name)
        return targets.example.isin(sentences(self.run).keys())

    def visits_in(self, bin: int) -> pd.DataFrame:
        """The visits that have a sentence to show, highest g first.

        Without the run's corpus they are the probe's, from the end of the nearest epoch.
        """
        targets, visits = recorded(self.run, self.task.name)
        known = self.known_targets().to_numpy()
        probed = targets.probe.to_numpy()
        if (known & ~probed).any():
            visits = visits.iloc[slice(*visits.step.searchsorted([self.steps.start, self.steps.stop]))]
            visits = visits[(known & ~probed)[visits.target]]
        else:
            visits = visits[known[visits.target]]
            distance = (visits.step - self.steps[-1]).abs()
            visits = visits[distance == distance.min()]
        visits = visits[(visits.g * self.bins).astype(int) == bin]
        return visits.join(targets, on="target").sort_values("g", ascending=False, kind="stable")


@st.cache_resource(max_entries=4, hash_funcs=caches.BY_IDENTITY, show_spinner=False)
def recorded(run: Run, task: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The targets and their visits."""
    return records.read_targets(run, task), records.read_visits(run, task)


@st.cache_resource(max_entries=32, hash_funcs=caches.BY_IDENTITY, show_spinner=False)
def weighs_alike(run: Run, task: str) -> bool:
    return is_uniform(records.read_histograms(run, task))


def trained_gamma(run: Run, task: str) -> float:
    """The exponent of the focal loss that the run used, or 0."""
    settings = run.info.settings
    return settings["gamma"] if settings["loss"] == "focal" and not weighs_alike(run, task) else 0.0


def corpora(run: Run) -> list[Corpus]:
    """The data that a run was trained on, as far as its names still stand for anything."""
    found = []
    for name in run.info.data:
        try:
            found.append(caches.corpus(name, Mapping(**run.info.mapping)))
        except AbsaError:
            continue
    return found


def sentences(run: Run) -> dict[int, Example]:
    """By key: the probe's sentences, and the run's training sentences if they are on this machine."""
    return _sentences(run, [caches.files_stamp(corpus.name) for corpus in corpora(run)])


def training_sets(run: Run) -> list[Corpus]:
    return [corpus for corpus in corpora(run) if corpus.available and "train" in corpus.splits]


@st.cache_resource(max_entries=4, hash_funcs=caches.BY_IDENTITY, show_spinner="Reading the sentences…")
def _sentences(run: Run, stamps: object) -> dict[int, Example]:
    splits = [caches.corpus(SAMPLE).examples("test"), *(one.examples("train") for one in training_sets(run))]
    if run.has_table("texts"):
        splits.append([Example("", text, ()) for text in run.table("texts").text])
    return {example.key: example for split in splits for example in split}


@st.cache_resource(max_entries=16, hash_funcs=caches.BY_IDENTITY, show_spinner=False)
def _reweighed(run: Run, task: str, bins: int, gamma: float) -> pd.DataFrame:
    settings = run.info.settings
    cells = records.read_histograms(run, task)
    return gradients.reweigh(
        cells, bins, gamma, settings["momentum"], settings["normalise"], trained_gamma(run, task)
    )
