"""From a run to a drawing of its graphs: what the sections of the page share."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import Any

import streamlit as st

from absalab.analysis.graphs import count_edges, strengths, threshold_for
from absalab.data.example import POLARITIES, Example
from absalab.runs.run import Run
from absalab.tasks.base import Target
from absalab.views.graphs import AS_TRAINED, Graphs, Intervention
from absalab_ui import caches, charts, palette
from absalab_ui.graphs.drawings import DRAWINGS, FULL_WIDTH
from absalab_ui.graphs.edges import Scene
from absalab_ui.state import IN_URL
from absalab_ui.visitors import in_turn

_BY_CONTENT: dict[Any, Any] = {**caches.BY_IDENTITY, Example: lambda e: repr((e.key, e.words, e.heads))}
_STEP = 0.001


@st.cache_resource(max_entries=32, hash_funcs=_BY_CONTENT, show_spinner=False, scope=caches.PRIVATE)
@in_turn()
def under(run: Run, example: Example, focus: Target, changes: Sequence[Intervention]) -> list[Graphs]:
    predictor = caches.predictor(run)
    from absalab.inference.graphs import graphs_of

    return graphs_of(predictor, example, focus, changes)


def as_trained(run: Run, example: Example, focus: Target) -> Graphs:
    return under(run, example, focus, [AS_TRAINED])[0]


def scene_of(example: Example, graphs: Graphs, threshold: float) -> Scene:
    forms = [example.forms[word] for word in graphs.dependency.words]
    latent = graphs.latent.weights if graphs.latent else None
    return Scene(forms, graphs.dependency.weights, latent, threshold, graphs.aspect)


def drawing_picker() -> str:
    return str(
        st.segmented_control(
            "Drawing", list(DRAWINGS), default="Arcs", required=True, key="drawing", **IN_URL
        )
    )


def threshold_slider(graphs: Graphs, key: str) -> float:
    """Opens where the latent graph shows about as many edges as the tree has."""
    if not graphs.latent:
        return 0.0
    weights = graphs.latent.weights
    opening = ceil(threshold_for(weights, count_edges(graphs.dependency.weights)) / _STEP) * _STEP
    highest = max(ceil(strengths(weights).max() / _STEP), 1) * _STEP
    hint = "Latent edges of no more than this weight are not drawn. The model still uses them."
    return st.slider("Threshold", 0.0, highest, opening, _STEP, "%.3f", key=f"{key} {opening}", help=hint)


def draw(
    scene: Scene,
    drawing: str,
    key: str,
    source: str,
    room: int = FULL_WIDTH,
    on_click: Callable[[list[Any]], None] | None = None,
) -> None:
    drawn = ""
    if scene.latent is not None:
        above, all_edges = count_edges(scene.latent > scene.threshold), count_edges(scene.latent)
        drawn = f"{above:,} of {all_edges:,} latent edges are above {scene.threshold:.3f}. "
    charts.show(DRAWINGS[drawing](scene, room), scene.table(), key, drawn + source, on_click)


def verdict(graphs: Graphs) -> str:
    polarity = POLARITIES[graphs.probabilities.argmax()]
    return f"{palette.sign(polarity)} {polarity}, {graphs.probabilities.max():.1%}"
