"""One run's histogram, the shares of its gradient, and its planted noise."""

from typing import Any

import pandas as pd
import streamlit as st

from absalab.analysis import gradients
from absalab.data.example import POLARITIES
from absalab.tasks.tagging import Tagging
from absalab_ui import charts, palette
from absalab_ui.gradients import figures
from absalab_ui.gradients.recording import Recording
from absalab_ui.markup import literal
from absalab_ui.state import remember


def show_histogram(recording: Recording, side: str, chosen_bin: int | None, every_tag: bool) -> None:
    """With no `chosen_bin`, none can be chosen either."""
    cells, bins, settings = _grouped(recording, every_tag), recording.bins, recording.run.info.settings
    counts = _counts(cells, "label")
    means = gradients.mean_weights(cells, "bin")
    weights = {}
    if (settings["loss"], settings["bins"]) != ("ghm", bins):
        weights[f"GHM would weigh (M = {bins})"] = means.ghm_weight
    if settings["loss"] != "ce":
        weights = {f"{figures.LOSS_NAMES[settings['loss']]} weight used": means.weight, **weights}
    figure = figures.histogram(counts, weights, bins, recording.units)
    if chosen_bin is not None:
        box = {"x0": chosen_bin / bins, "x1": (chosen_bin + 1) / bins, "y0": 0, "y1": 1, "yref": "paper"}
        figure.add_shape(type="rect", line={"color": palette.MUTED, "dash": "dot"}, **box)
    table = counts.assign(**weights).reset_index()
    caption = f"A bar's height is its count; its colours are in proportion. {_caption(recording)}"
    on_click = None if chosen_bin is None else lambda mark: _open(side, bin=mark[0])
    charts.show(figure, table, f"histogram-{side}", caption, on_click)


def show_shares(recording: Recording, side: str, every_tag: bool, side_by_side: bool) -> None:
    cells = _grouped(recording, every_tag)
    by_bin, by_label = gradients.shares(cells, "bin"), gradients.shares(cells, "label")
    commonest = by_label["count"].idxmax()
    st.markdown(
        f"**{literal(commonest)}** is {by_label['count'][commonest]:.0%} of these {recording.units}. It gets "
        + ", ".join(
            f"**{by_label[loss][commonest]:.0%}** under {figures.LOSS_NAMES[loss]}"
            for loss in gradients.LOSSES
        )
        + "."
    )
    left, right = st.columns(2) if side_by_side else (st.container(), st.container())
    with left:
        figure = figures.shares(
            by_bin, [figures.bin_name(bin, recording.bins) for bin in by_bin.index], "bin of g"
        )
        charts.show(
            figure,
            by_bin.reset_index(),
            f"bin-shares-{side}",
            _caption(recording),
            lambda m: _open(side, bin=m[0]),
        )
    with right:
        figure = figures.shares(by_label, by_label.index, "gold label")
        charts.show(
            figure,
            by_label.reset_index(),
            f"label-shares-{side}",
            _caption(recording),
            lambda mark: _open(side, label=mark[0]),
        )


def show_noise(recording: Recording, side: str) -> None:
    cells = recording.cells.assign(kind=recording.cells.planted.map({False: "true", True: "planted"}))
    if not cells.planted.any():
        st.caption("No planted labels in these steps.")
        return
    counts = _counts(cells, "kind")
    counts = counts.reindex(columns=["true", "planted"], fill_value=0).add_suffix(" labels")
    weights, shares = gradients.mean_weights(cells, "kind"), gradients.shares(cells, "kind").loc["planted"]
    st.markdown(
        f"Planted labels are **{shares['count']:.1%}** of these {recording.units}. This run gave them a "
        f"mean weight of **{weights.weight['planted']:.2f}**, and the others "
        f"{weights.weight.get('true', 0):.2f}. Of all gradient, they would get "
        + ", ".join(f"**{shares[loss]:.0%}** under {figures.LOSS_NAMES[loss]}" for loss in gradients.LOSSES)
        + "."
    )
    charts.show(
        figures.planted(counts, recording.bins),
        counts.reset_index(),
        f"noise-{side}",
        _caption(recording),
        lambda mark: _open(side, bin=mark[0], label="planted"),
    )


def show_formulas(recording: Recording, chosen_bin: int) -> None:
    settings, cells, gamma = recording.run.info.settings, recording.cells, recording.gamma
    own = cells[cells.bin == chosen_bin]
    if own.empty:
        st.caption("The chosen bin is empty in these steps.")
        return
    own = own[own.step == own.step.iloc[-1]]
    batch = cells[cells.step == own.step.iloc[0]]
    size, weight = batch["count"].sum(), own.ghm_weight.iloc[0]
    divisor = recording.bins if settings["normalise"] == "all" else batch.bin.nunique()
    g = (own.g * own["count"]).sum() / own["count"].sum()
    st.markdown(
        f"At step {own.step.iloc[0]}, {own['count'].sum()} of the batch's N = {size} {recording.units} were "
        f"in the bin {figures.bin_name(chosen_bin, recording.bins)}, with a mean g of {g:.3g}. V is the "
        f"bin's running count (momentum {settings['momentum']}), and M counts {settings['normalise']} bins. "
        "The gradient on the gold logit is:"
    )
    st.latex(
        rf"""\begin{{aligned}}
        \text{{CE}}\quad & g = 1 - p = {g:.3g} \\
        \text{{focal}}\quad & g^\gamma (g - \gamma\, p \log p) = {gradients.focal_gradient(g, gamma):.3g}
            \qquad \gamma = {gamma:g} \\
        \text{{GHM}}\quad & \frac{{N}}{{M V}}\, g
            = \frac{{{size}}}{{{divisor} \times {size / divisor / weight:.2f}}}\, g
            = {weight:.3g} \times {g:.3g} = {weight * g:.3g}
        \end{{aligned}}"""
    )


def tag_group(label: str) -> str:
    """B-POS and its like as their polarity."""
    return next((p for p in POLARITIES if label.endswith(f"-{p[:3].upper()}")), label)


def _counts(cells: pd.DataFrame, by: str) -> pd.DataFrame:
    """A row a bin. `pivot_table` takes three times as long, and the slider waits."""
    return cells.groupby(["bin", by])["count"].sum().unstack(fill_value=0)


def _grouped(recording: Recording, every_tag: bool) -> pd.DataFrame:
    if every_tag or recording.task.name != Tagging.name:
        return recording.cells
    return recording.cells.assign(
        label=recording.cells.label.map({t: tag_group(t) for t in recording.task.labels})
    )


def _caption(recording: Recording) -> str:
    return f"Steps {recording.steps[0]}–{recording.steps[-1]}. {charts.source(recording.run)}"


def _open(side: str, label: str = "", **choices: Any) -> None:
    for key, value in {"side": side, "label": label, "word": None, **choices}.items():
        remember(key, value)
