"""One run's histogram, the shares of its gradient, and its planted noise."""

from typing import Any

import pandas as pd
import streamlit as st

from absalab.analysis import gradients
from absalab.data.example import POLARITIES
from absalab.plots import palette
from absalab.tasks.tagging import Tagging
from absalab_ui.gradients import figures
from absalab_ui.gradients.recording import Recording
from absalab_ui.gradients.selection import PANEL, choose_in_chart
from absalab_ui.shared import charts
from absalab_ui.shared.markup import literal

NO_BIN = -1  # chosen in this histogram, though one can be


def show_histogram(
    recording: Recording, side: str, chosen_bin: int | None, every_tag: bool, height: int = 400
) -> None:
    """With no `chosen_bin`, none can be chosen either."""
    cells, bins = _grouped(recording, every_tag), recording.bins
    counts = _counts(cells, "label")
    means = gradients.mean_weights(cells, "bin")
    weights = {}
    if "ce" in recording.what_ifs:
        loss = recording.run.info.settings["loss"]
        weights["weight" if loss == "ce" else f"{figures.LOSS_NAMES[loss]} weight used"] = means.weight
    if "ghm" in recording.what_ifs:
        weights[f"{figures.WHAT_IF}: GHM, M = {bins}"] = means.ghm_weight
    figure = figures.histogram(counts, weights, bins, recording.units, height)
    table = counts.assign(**weights).reset_index()
    caption = f"A bar's height is its count; its colours are in proportion. {_caption(recording)}"
    if chosen_bin is None:
        charts.show(figure, table, f"histogram-{side}", caption)
        return
    if chosen_bin != NO_BIN:
        box = {"x0": chosen_bin / bins, "x1": (chosen_bin + 1) / bins, "y0": 0, "y1": 1, "yref": "paper"}
        figure.add_shape(type="rect", line={"color": palette.MUTED, "dash": "dot"}, **box)
    charts.show(
        figure, table, f"histogram-{side}", caption, lambda mark: choose_in_chart(side, bins, mark[0]), PANEL
    )


def show_shares(recording: Recording, side: str, every_tag: bool) -> None:
    cells, bins = _grouped(recording, every_tag), recording.bins
    by_bin, by_label = gradients.shares(cells, "bin"), gradients.shares(cells, "label")
    commonest = by_label.loc[by_label["count"].idxmax()]
    st.markdown(
        f"**{literal(commonest.name)}** is {commonest['count']:.0%} of these {recording.units}. "
        + _shares_in_words(recording, commonest, "It")
    )

    def show(table: pd.DataFrame, names: list[str], title: str, key: str, on_click: Any) -> None:
        table = table[["count", "trained", *recording.what_ifs]]
        figure = figures.shares(table, names, title, recording.run.info.settings["loss"])
        table = table.rename(columns={loss: f"{figures.WHAT_IF} {loss}" for loss in recording.what_ifs})
        charts.show(figure, table.reset_index(), key, _caption(recording), on_click, PANEL)

    show(
        by_label,
        list(by_label.index),
        "gold label",
        f"label-shares-{side}",
        lambda mark: choose_in_chart(side, bins, label=mark[0]),
    )
    show(
        by_bin,
        [figures.bin_name(bin, bins) for bin in by_bin.index],
        "bin of g",
        f"bin-shares-{side}",
        lambda mark: choose_in_chart(side, bins, mark[0]),
    )


def show_noise(recording: Recording, side: str) -> None:
    cells = recording.cells.assign(kind=recording.cells.planted.map({False: "original", True: "planted"}))
    if not cells.planted.any():
        st.caption(literal(f"{recording.run.name} has no planted labels in these steps."))
        return
    counts = _counts(cells, "kind")
    counts = counts.reindex(columns=["original", "planted"], fill_value=0).add_suffix(" labels")
    weights, shares = gradients.mean_weights(cells, "kind"), gradients.shares(cells, "kind").loc["planted"]
    st.markdown(
        f"Planted labels are **{shares['count']:.1%}** of these {recording.units}. This run gave them a "
        f"mean weight of **{weights.weight['planted']:.2f}**, and the others "
        f"{weights.weight.get('original', 0):.2f}. {_shares_in_words(recording, shares, 'They')}"
    )
    charts.show(
        figures.planted(counts, recording.bins),
        counts.reset_index(),
        f"noise-{side}",
        _caption(recording),
        lambda mark: choose_in_chart(side, recording.bins, mark[0], "planted"),
        PANEL,
    )


def show_formulas(recording: Recording, chosen_bin: int) -> None:
    settings, cells, gamma = recording.run.info.settings, recording.cells, recording.gamma
    in_bin = cells[cells.bin == chosen_bin]
    if in_bin.empty:
        st.caption("The chosen bin is empty in these steps.")
        return
    step = in_bin.step.iloc[-1]
    in_bin, batch = in_bin[in_bin.step == step], cells[cells.step == step]
    size, weight = batch["count"].sum(), in_bin.ghm_weight.iloc[0]
    divisor = recording.bins if settings["normalise"] == "all" else batch.bin.nunique()
    g = (in_bin.g * in_bin["count"]).sum() / in_bin["count"].sum()
    ce, focal, ghm = (
        rf"\text{{{name} ({figures.WHAT_IF if loss in recording.what_ifs else 'as trained'})}}\quad"
        for loss in gradients.LOSSES
        for name in [figures.LOSS_NAMES[loss]]
    )
    st.markdown(
        f"At step {step}, {in_bin['count'].sum()} of the batch's N = {size} {recording.units} were "
        f"in the bin {figures.bin_name(chosen_bin, recording.bins)}, with a mean g of {g:.3g}. V is the "
        f"bin's running count (momentum {settings['momentum']}), and M counts {settings['normalise']} bins. "
        "The gradient on the gold logit is:"
    )
    st.latex(
        rf"""\begin{{aligned}}
        {ce} & g = 1 - p = {g:.3g} \\
        {focal} & g^\gamma (g - \gamma\, p \log p) = {gradients.focal_gradient(g, gamma):.3g}
            \qquad \gamma = {gamma:g} \\
        {ghm} & \frac{{N}}{{M V}}\, g
            = \frac{{{size}}}{{{divisor} \times {size / divisor / weight:.2f}}}\, g
            = {weight:.3g} \times {g:.3g} = {weight * g:.3g}
        \end{{aligned}}"""
    )


def tag_group(label: str) -> str:
    """B-POS and its like as their polarity."""
    return next((p for p in POLARITIES if label.endswith(f"-{p[:3].upper()}")), label)


def _shares_in_words(recording: Recording, shares: pd.Series, subject: str) -> str:
    what_ifs = ", ".join(
        f"{shares[loss]:.0%} under {figures.LOSS_NAMES[loss]}" for loss in recording.what_ifs
    )
    return (
        f"{subject} got **{shares.trained:.0%}** of the gradient, as trained. "
        f"What if these same {recording.units} were weighted otherwise? {what_ifs}."
    )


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
