"""The figures of one run's recorded gradients, each with its data."""

import pandas as pd

from absalab.analysis import gradients as measures
from absalab.analysis.loss_names import loss_title
from absalab.analysis.recording import Recording
from absalab.errors import AbsaError
from absalab.plots import gradients as figures
from absalab.plots.frame import Drawn, source


def histogram(recording: Recording, height: int = 400) -> Drawn:
    """The targets in each bin of g, with the weights that they had, and those that GHM would give them."""
    counts = recording.counts("label")
    means = measures.mean_weights(recording.cells, "bin")
    weights = {}
    if "ce" in recording.what_ifs:
        name = "weight" if recording.loss == "ce" else f"{loss_title(recording.loss)} weight used"
        weights[name] = means.weight
    if "ghm" in recording.what_ifs:
        weights[f"{figures.WHAT_IF}: GHM, M = {recording.bins}"] = means.ghm_weight
    figure = figures.histogram(counts, weights, recording.bins, recording.units, height)
    return figure, counts.assign(**weights).reset_index()


def label_shares(recording: Recording) -> Drawn:
    """Each gold label's share of the gradient, as trained and under the other losses."""
    shares = measures.shares(recording.cells, "label")
    return _shares(recording, shares, list(shares.index), "gold label")


def bin_shares(recording: Recording) -> Drawn:
    """The same for each bin of g."""
    shares = measures.shares(recording.cells, "bin")
    names = [figures.bin_name(bin, recording.bins) for bin in shares.index]
    return _shares(recording, shares, names, "bin of g")


def planted(recording: Recording) -> Drawn:
    """Where on the axis of g the planted labels lie, and where the others do."""
    if not recording.cells.planted.any():
        raise AbsaError(f"{recording.run.name} has no planted labels in these steps.")
    counts = recording.counts("planted").reindex(columns=[False, True], fill_value=0)
    counts.columns = pd.Index(["original labels", "planted labels"])
    return figures.planted(counts, recording.bins), counts.reset_index()


def caption(recording: Recording) -> str:
    return f"Steps {recording.steps[0]}–{recording.steps[-1]}. {source(recording.run)}"


def _shares(recording: Recording, shares: pd.DataFrame, names: list[str], title: str) -> Drawn:
    shares = shares[["count", "trained", *recording.what_ifs]]
    what_ifs = {loss: f"{figures.WHAT_IF} {loss}" for loss in recording.what_ifs}
    return figures.shares(shares, names, title, recording.loss), shares.rename(columns=what_ifs).reset_index()
