"""The Layers page's sections."""

from collections.abc import Sequence
from typing import TypeVar

import streamlit as st

from absalab.analysis.layers import best_epochs, epochs_table, probe_table
from absalab.data.example import Example
from absalab.plots.layers import curves_figure, probe_figure
from absalab.plots.markup import with_aspects
from absalab.runs.run import Run
from absalab.tasks.base import Target
from absalab.views.base import View
from absalab.views.layers import PROBE, Branches, Transitions
from absalab_ui.renderers import show_view
from absalab_ui.shared import caches, charts, controls
from absalab_ui.shared.markup import literal

_Kind = TypeVar("_Kind", bound=View)
_PAPER_EPOCHS = 30
_WIRING = {
    "top": r"h_1 = L_{{{top}}}",
    "parallel": r"h_k = T_k(L_{{{above} - k}})",
    "hierarchical": r"h_1 = T_1(L_{{{top}}}) \qquad h_k = T_k(h_{{k-1}} + L_{{{above} - k}})",
}


def show_branches(run: Run, example: Example, focus: Target, key: str) -> None:
    view = _view(run, example, focus, Branches)
    show_view(view, example, key, charts.source(run))
    with st.expander("The formula, with these numbers"):
        st.latex(_WIRING[view.wiring].format(top=view.layers[0], above=view.layers[0] + 1))
        if view.wiring == "top":
            st.write("This model has one branch: its classifier reads the top layer alone.")
            return
        if view.per_word:
            st.write(
                "One classifier scores each word's tags in every branch, and the CRF turns those into "
                "probabilities. Training sums the branches' losses; the answer uses the mean of their scores."
            )
            return
        best = view.combined[0].argmax()
        factors = r" \cdot ".join(f"{share:.3f}" for share in view.probabilities[:, 0, best])
        st.write(
            "One classifier reads the [CLS] vector of each branch. Averaging their logits gives the "
            "geometric mean of their probabilities, divided by Z so that the labels add up to 1:"
        )
        st.latex(
            rf"p(\text{{{view.labels[best]}}}) = ({factors})^{{1/{len(view.layers)}}} / Z = "
            f"{view.combined[0, best]:.3f}"
        )


def show_probe(runs: Sequence[Run], key: str = "probe") -> None:
    probed = [run for run in runs if run.has_table(PROBE)]
    for run in runs:
        if run not in probed:
            st.info(literal(f"{run.name} has no probe. Only a finished run with dev sentences has one."))
    if probed:
        table = probe_table(probed)
        sizes = " and ".join(map(str, table.dev_targets.unique()))
        note = f"Error bars are 95% intervals on {sizes} dev aspects. " if "low" in table else ""
        charts.show(probe_figure(table), table, key, note + charts.source(*probed))


def show_curves(runs: Sequence[Run]) -> None:
    table = epochs_table(runs)
    titles = {"loss": "cross-entropy", "score": _metric(runs[0])}
    for column, (measure, title) in zip(st.columns(2, gap="large"), titles.items(), strict=True):
        with column:
            charts.show(
                curves_figure(table, measure, title), table, f"epochs-{measure}", charts.source(*runs)
            )
    for run in runs:
        epochs = run.table("epochs").dropna()
        if not epochs.empty:
            lowest, best = best_epochs(epochs)
            st.markdown(
                f"**{literal(run.name)}**: dev loss is lowest at epoch {lowest} of {epochs.epoch.max()}, "
                f"and dev {_metric(run)} is highest at epoch {best}."
            )
    if table.epoch.max() < _PAPER_EPOCHS:
        label = f"Train with epochs={_PAPER_EPOCHS} to see the whole curve"
        st.page_link(controls.page("train"), label=label, icon=":material/model_training:")


def show_transitions(run: Run, example: Example) -> None:
    """Of the chosen run if it has a CRF, and else of another."""
    figure, text = st.columns(2, gap="large")
    with text:
        if not controls.offers(Transitions)(run):
            run = controls.run_picker("A run with a CRF", "crf_run", controls.offers(Transitions))
        st.write(
            "A conditional random field (CRF) scores a whole sequence of tags. To each word's own score it "
            "adds one of these transition scores for each pair of neighbouring tags. B begins a term, I "
            "continues it and O is outside any term, so O followed by I should score low."
        )
        st.html(
            with_aspects(
                caches.predictor(run).annotate([example])[0],
                aside="The terms in the best-scoring sequence of tags",
            )
        )
    with figure:
        transitions = _view(run, example, Target(0, len(example.words)), Transitions)
        show_view(transitions, example, "transitions", charts.source(run))


def _view(run: Run, example: Example, focus: Target, kind: type[_Kind]) -> _Kind:
    return next(view for view in caches.predictor(run).views(example, focus) if isinstance(view, kind))


def _metric(run: Run) -> str:
    return "F1" if run.abilities.finds_terms else "accuracy"
