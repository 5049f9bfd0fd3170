"""One aspect's graphs, and what cutting an edge, adding one or moving lambda does to the prediction."""

from dataclasses import replace

import numpy as np
import streamlit as st

from absalab.analysis.graphml import to_graphml
from absalab.analysis.graphs import strengths
from absalab.data.example import Example
from absalab.runs.run import Run
from absalab.tasks.base import Target
from absalab.views.graphs import EdgeEdit, Graphs, Intervention, LatentGraph
from absalab_ui import charts
from absalab_ui.graphs import changes, figures, scenes
from absalab_ui.graphs.edges import Pair
from absalab_ui.markup import literal
from absalab_ui.renderers import show_view

_MIXES = [step / 20 for step in range(21)]


def show(run: Run, example: Example, focus: Target) -> None:
    trained, source = scenes.as_trained(run, example, focus), charts.source(run)
    words = trained.dependency.words
    changes.keep_only_for(example, words)
    edits = changes.edits(len(words))
    pair = changes.chosen_pair(len(words)) or _weightiest_edge(run, example, focus, trained)

    stage = st.container()
    left, middle, right = st.columns(3, gap="large")
    with left:
        drawing = scenes.drawing_picker()
    with middle:
        threshold = scenes.threshold_slider(trained, "threshold")
    own_mix = trained.latent.mix if trained.latent else 0.0
    mixes = sorted({*_MIXES, own_mix}) if trained.latent else [own_mix]
    mix, mix_key = own_mix, f"lambda {own_mix}"
    if trained.latent:
        mix = right.select_slider("λ, the latent graph's largest share", mixes, own_mix, key=mix_key)
    by_mix = scenes.under(run, example, focus, [Intervention(edits, one) for one in mixes])
    changed = by_mix[mixes.index(mix)]

    scene = replace(scenes.scene_of(example, changed, threshold), edits=edits, chosen=pair)
    with stage:
        scenes.draw(scene, drawing, "graphs", source, on_click=changes.choose)
        _remarks(example, trained)

    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Edge")
        if pair:
            _edge_controls(list(scene.forms), pair, trained, edits)
            _behind_edge(pair, trained, source)
        else:
            st.caption("One word has no edge to change.")
    with right:
        st.subheader("Prediction")
        _outcome(trained, changed, bool(edits) or mix != own_mix, mix_key)
        charts.show(*figures.prediction(trained.probabilities, changed.probabilities), "prediction", source)
        if trained.latent:
            with st.expander("At every λ"):
                probabilities = np.array([one.probabilities for one in by_mix])
                charts.show(*figures.by_lambda(mixes, probabilities, mix), "by lambda", source)

    st.subheader("The classifier's attention")
    show_view(changed.attention, example, "attention", source)
    if changed.latent:
        st.subheader("The gate for each word")
        charts.show(
            *figures.gates(changed.latent, example), "gates", f"Mean of the gate's channels. {source}"
        )
        _formula(example, changed.latent, focus.first)
    graphml = to_graphml(example, changed)
    st.download_button(
        "Download as GraphML", graphml, "graphs.graphml", on_click="ignore", icon=":material/download:"
    )


def _weightiest_edge(run: Run, example: Example, focus: Target, trained: Graphs) -> Pair | None:
    """The tree's edge whose cut moves the prediction most."""
    pairs = [
        (first, second) for first, second in np.argwhere(np.triu(trained.dependency.weights, 1)).tolist()
    ]
    if not pairs:
        return (0, 1) if len(trained.dependency.words) > 1 else None
    cuts = scenes.under(
        run, example, focus, [Intervention((EdgeEdit(False, *pair, False),)) for pair in pairs]
    )
    return pairs[np.argmax([np.abs(cut.probabilities - trained.probabilities).sum() for cut in cuts])]


def _remarks(example: Example, graphs: Graphs) -> None:
    words = graphs.dependency.words
    if len(words) < len(example.words):
        st.caption(
            f"The model reads words {words[0] + 1} to {words.stop} of {len(example.words):,} for this aspect."
        )
    if len(graphs.aspect) == len(words):
        st.info(
            "An aspect's own words are masked. Here that is all of them, so the graphs have nothing to carry."
        )


def _edge_controls(forms: list[str], pair: Pair, trained: Graphs, edits: tuple[EdgeEdit, ...]) -> None:
    keys = [f"edge end {end} {pair} {hash(tuple(forms))}" for end in range(2)]
    for end, column in enumerate(st.columns(2)):
        column.selectbox(
            ("Between", "and")[end],
            [word for word in range(len(forms)) if word != pair[1 - end]],
            pair[end] - end,
            format_func=lambda word: f"{word + 1}. {forms[word]}",
            key=keys[end],
            on_change=lambda: changes.choose([st.session_state[key] for key in keys]),
        )
    row = st.container(horizontal=True)
    for latent, name, graph in ((False, "tree", trained.dependency), (True, "latent graph", trained.latent)):
        if graph:
            edit = EdgeEdit(latent, *pair, present=not strengths(graph.weights)[pair])
            others = [made for made in edits if made[:3] != edit[:3]]
            is_made = len(others) < len(edits)
            row.button(
                f"{'Undo in' if is_made else 'Add to' if edit.present else 'Cut from'} {name}",
                key=f"edit {name}",
                on_click=changes.store,
                args=[others if is_made else [*others, edit]],
            )


def _behind_edge(pair: Pair, trained: Graphs, source: str) -> None:
    if trained.kuma:
        a, b, value = (float(own[pair]) for own in (trained.kuma.a, trained.kuma.b, trained.kuma.values))
        about = f"Training draws this edge from HardKuma(a = {a:.2f}, b = {b:.2f})."
        charts.show(*figures.kuma(a, b, value), "hardkuma", f"{about} {source}")
    elif trained.latent:
        forth, back = trained.latent.weights[pair], trained.latent.weights[pair[::-1]]
        st.caption(f"The first word gives the second a latent weight of {forth:.3f}, and gets {back:.3f}.")


def _outcome(trained: Graphs, changed: Graphs, is_changed: bool, mix_key: str) -> None:
    def reset() -> None:
        changes.store([])
        if trained.latent:
            st.session_state[mix_key] = trained.latent.mix

    with st.container(horizontal=True, vertical_alignment="center", key="outcome"):
        after = f" → **{literal(scenes.verdict(changed))}**" if is_changed else ""
        st.markdown(f"As trained: {literal(scenes.verdict(trained))}{after}")
        st.button("Reset", on_click=reset, disabled=not is_changed, type="tertiary", icon=":material/undo:")
    st.caption(
        "This is an intervention on a trained model: its weights stay as they are. "
        "It does not show what a model trained with that graph or that λ would say."
    )


def _formula(example: Example, latent: LatentGraph, word: int) -> None:
    gate = latent.gates[-1, word - latent.words.start]
    with st.expander("The formula"):
        st.latex(r"H' = \mathrm{relu}\big((1 - \lambda g)\,A_{dep} H W + \lambda g\,A_{lat} H W + b\big)")
        st.markdown(
            f"In the last block, “{literal(example.forms[word])}” has a mean gate g = {gate:.3f}. "
            f"With λ = {latent.mix:g} it takes {latent.mix * gate:.1%} of its message from the latent graph, "
            f"and {1 - latent.mix * gate:.1%} from the tree."
        )
