"""Several latent graphs of one sentence: by kind of model, or by aspect."""

from collections.abc import Sequence
from typing import NamedTuple

import streamlit as st

from absalab.analysis.graph_statistics import moved_weight
from absalab.analysis.graphs import count_edges, threshold_for
from absalab.data.example import Example
from absalab.runs.run import Run
from absalab.runs.store import list_runs
from absalab.tasks.base import Target
from absalab.views.graphs import Graphs, LatentGraph
from absalab_ui import charts, controls
from absalab_ui.graphs import scenes
from absalab_ui.graphs.drawings import FULL_WIDTH
from absalab_ui.markup import literal, shaded

_WORD = 19  # the fewest pixels in which a word can be read


class _Panel(NamedTuple):
    title: str
    run: Run
    graphs: Graphs


def kinds(example: Example, focus: Target) -> None:
    runs = {run.name: run for run in list_runs() if controls.offers(LatentGraph)(run)}
    one_a_recipe = {
        run.info.recipe: run.name for run in sorted(runs.values(), key=lambda run: run.is_starter)
    }
    names = st.multiselect(
        "Runs", list(runs), list(one_a_recipe.values())[:3], max_selections=3, key="graph kinds"
    )
    if not names:
        st.info("Choose up to three runs that have a latent graph.")
        return
    _show(
        example, [_Panel(name, runs[name], scenes.as_trained(runs[name], example, focus)) for name in names]
    )


def aspects(run: Run, example: Example, focus: Target) -> None:
    other = controls.aspect_picker(example, "Second aspect", "aspect2", default=1)
    panels = [
        _Panel(example.term(example.span_of(one.words))[:40], run, scenes.as_trained(run, example, one))
        for one in (focus, other)
    ]
    first, second = (panel.graphs.latent for panel in panels)
    if focus == other:
        st.info("Both aspects are the same. Choose other words for one of them.")
    elif first and second and first.words == second.words:
        moved = moved_weight(first.weights, second.weights)
        st.markdown(
            f"The tree is the same for both aspects. Of the latent graph's weight, **{moved:.0%}** moves."
        )
    _show(example, panels)


def _show(example: Example, panels: Sequence[_Panel]) -> None:
    """Weights differ in scale from one kind to the next, so the panels share a number of edges."""
    words = max(len(panel.graphs.dependency.words) for panel in panels)
    left, right = st.columns(2, gap="large")
    with left:
        drawing = scenes.drawing_picker()
    most = max(min(words * (words - 1) // 2, 4 * words), 1)
    opening = count_edges(panels[0].graphs.dependency.weights)
    edges = right.slider("Strongest latent edges to draw", 0, most, opening, key=f"edges {most} {opening}")
    fits = _WORD * words <= FULL_WIDTH // len(panels)
    places = st.columns(len(panels)) if fits else [st.container() for _ in panels]
    for number, (place, (title, run, graphs)) in enumerate(zip(places, panels, strict=True)):
        with place:
            st.markdown(f"**{literal(title)}**: {literal(scenes.verdict(graphs))}")
            threshold = threshold_for(graphs.latent.weights, edges) if graphs.latent else 0.0
            room = FULL_WIDTH // len(panels) if fits else FULL_WIDTH
            scene = scenes.scene_of(example, graphs, threshold)
            scenes.draw(scene, drawing, f"graphs {number + 1}", charts.source(run), room)
            st.caption("The classifier's attention:")
            st.html(shaded(example, graphs.attention.words, graphs.attention.weights.tolist()))
