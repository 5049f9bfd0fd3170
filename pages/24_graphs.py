"""The graph that a model induces for an aspect, beside the parser's."""

import streamlit as st

from absalab.runs.run import Run
from absalab.runs.store import list_runs
from absalab.views.graphs import DependencyGraph, KumaEdges, LatentGraph
from absalab_ui.graphs import sentence, whole_set
from absalab_ui.graphs.sentence import KINDS, ONE_ASPECT, TWO_ASPECTS
from absalab_ui.shared import controls, kept

TEST_SET, NO_RUN = "Test set", "(none)"
has_graphs = controls.offers(DependencyGraph)


def pick_rival(run: Run) -> list[Run]:
    """Opens on the paper's own model."""
    others = {other.name: other for other in list_runs() if has_graphs(other)}
    papers = [
        name for name, other in others.items() if other.is_starter and controls.offers(KumaEdges)(other)
    ]
    opening = next((name for name in papers if name != run.name), NO_RUN)
    name = kept.selectbox(
        "Beside it", [NO_RUN, *others], "graph_rival", opening, why_not=controls.why_not_run
    )
    return [others[name]] if name in others and name != run.name else []


st.title("Graphs")
lede = st.empty()
left, right = st.columns([1, 1], vertical_alignment="bottom")
with left:
    section = kept.segmented_control("Show", (ONE_ASPECT, TWO_ASPECTS, KINDS, TEST_SET), "graph_view")
with right, st.container(horizontal=True):
    if section == KINDS:
        runs = sentence.pick_kinds()
    else:
        run = controls.run_picker(
            "Run", "graph_run", has_graphs, lambda run: run.info.settings.get("teaching", 0)
        )
        runs = [run] if section == TWO_ASPECTS else [run, *pick_rival(run)]

is_induced = any(map(controls.offers(LatentGraph), runs))
if section == TEST_SET:
    lede.markdown(
        "Do an aspect's edges lead to its opinion words, and does the answer depend on those edges?"
    )
    sentence.forget_changes()
    whole_set.show(runs)
else:
    graphs = (
        "The model builds a latent graph of the words for each aspect; the tree comes from a parser."
        if is_induced
        else "This model follows the dependency tree, which comes from a parser."
    )
    lede.markdown(f"{graphs} Click an edge, cut it, and see whether the answer changes.")
    sentence.show(section, runs)
