"""One run's histogram, the shares of its gradient, and its planted noise."""

import pandas as pd
import streamlit as st

from absalab.analysis import gradients
from absalab.analysis.loss_names import loss_title
from absalab.analysis.recording import Recording
from absalab.plots import gradient_runs, palette
from absalab.plots.gradients import WHAT_IF, bin_name
from absalab_ui.gradients.selection import PANEL, choose_in_chart
from absalab_ui.shared import charts
from absalab_ui.shared.markup import literal

NO_BIN = -1  # chosen in this histogram, though one can be


def show_histogram(recording: Recording, side: str, chosen_bin: int | None, height: int = 400) -> None:
    """With no `chosen_bin`, none can be chosen either."""
    figure, table = gradient_runs.histogram(recording, height)
    bins, key = recording.bins, f"histogram-{side}"
    outside = "O is a word outside any aspect. " if "O" in recording.task.labels else ""
    caption = (
        f"A bar's height is its count, and its colours show each label's share. {outside}"
        f"GHM (gradient harmonising) gives crowded bins less weight. {gradient_runs.caption(recording)}"
    )
    if chosen_bin is None:
        charts.show(figure, table, key, caption)
        return
    if chosen_bin != NO_BIN:
        box = {"x0": chosen_bin / bins, "x1": (chosen_bin + 1) / bins, "y0": 0, "y1": 1, "yref": "paper"}
        figure.add_shape(type="rect", line={"color": palette.MUTED, "dash": "dot"}, **box)
    charts.show(figure, table, key, caption, lambda mark: choose_in_chart(side, bins, mark[0]), PANEL)


def show_shares(recording: Recording, side: str) -> None:
    by_label = gradients.shares(recording.cells, "label")
    commonest = by_label.loc[by_label["count"].idxmax()]
    st.markdown(
        f"**{literal(commonest.name)}** is {commonest['count']:.0%} of these {recording.units}. "
        + _shares_in_words(recording, commonest, "It")
    )
    charts.show(
        *gradient_runs.label_shares(recording),
        f"label-shares-{side}",
        gradient_runs.caption(recording),
        lambda mark: choose_in_chart(side, recording.bins, label=mark[0]),
        PANEL,
    )
    charts.show(
        *gradient_runs.bin_shares(recording),
        f"bin-shares-{side}",
        gradient_runs.caption(recording),
        lambda mark: choose_in_chart(side, recording.bins, mark[0]),
        PANEL,
    )


def show_noise(recording: Recording, side: str) -> None:
    if not recording.cells.planted.any():
        st.caption(literal(f"{recording.run.name} has no planted labels in these steps."))
        return
    weights = gradients.mean_weights(recording.cells, "planted").weight.to_dict()
    shares = gradients.shares(recording.cells, "planted").loc[True]
    st.markdown(
        f"Planted labels, made wrong on purpose, are **{shares['count']:.1%}** of these {recording.units}. "
        f"This run gave them a mean weight of **{weights[True]:.2f}**, and the others "
        f"{weights.get(False, 0):.2f}. {_shares_in_words(recording, shares, 'They')}"
    )
    charts.show(
        *gradient_runs.planted(recording),
        f"noise-{side}",
        gradient_runs.caption(recording),
        lambda mark: choose_in_chart(side, recording.bins, mark[0], "planted"),
        PANEL,
    )


def show_formulas(recording: Recording, chosen_bin: int) -> None:
    settings, gamma = recording.run.info.settings, recording.gamma
    worked = recording.worked_example(chosen_bin)
    if worked is None:
        st.caption("The chosen bin is empty in these steps.")
        return
    g, weight, size = worked.g, worked.ghm_weight, worked.batch_size
    ce, focal, ghm = (
        rf"\text{{{name} ({WHAT_IF if loss in recording.what_ifs else 'as trained'})}}\quad"
        for loss in gradients.LOSSES
        for name in [loss_title(loss)]
    )
    st.markdown(
        f"At step {worked.step}, {worked.targets} of the batch's N = {size} {recording.units} were "
        f"in the bin {bin_name(chosen_bin, recording.bins)}, with a mean g of {g:.3g}. V is the "
        f"moving average of the bin's count (momentum {settings['momentum']}), and M counts "
        f"{settings['normalise']} bins. The gradient on the gold label's logit is:"
    )
    st.latex(
        rf"""\begin{{aligned}}
        {ce} & g = 1 - p = {g:.3g} \\
        {focal} & g^\gamma (g - \gamma\, p \log p) = {gradients.focal_gradient(g, gamma):.3g}
            \qquad \gamma = {gamma:g} \\
        {ghm} & \frac{{N}}{{M V}}\, g
            = \frac{{{size}}}{{{worked.divisor} \times {worked.density:.2f}}}\, g
            = {weight:.3g} \times {g:.3g} = {weight * g:.3g}
        \end{{aligned}}"""
    )
    if "gradient" in recording.cells:
        st.markdown(
            f"Under {literal(loss_title(recording.loss))}, as trained, autograd gave a mean gradient of "
            f"**{worked.trained:.3g}**. Its weight in the histogram is that gradient divided by g."
        )


def _shares_in_words(recording: Recording, shares: pd.Series, subject: str) -> str:
    what_ifs = ", ".join(f"{shares[loss]:.0%} under {loss_title(loss)}" for loss in recording.what_ifs)
    return (
        f"{subject} got **{shares.trained:.0%}** of the gradient, as trained. "
        f"With another loss's weights, that share would be {what_ifs}."
    )
