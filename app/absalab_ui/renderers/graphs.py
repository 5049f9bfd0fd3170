"""Graphs over words."""

from absalab.analysis.graphs import threshold_for
from absalab.analysis.hardkuma import masses
from absalab.data.example import Example
from absalab.views.graphs import DependencyGraph, KumaEdges, LatentGraph
from absalab_ui import charts
from absalab_ui.graphs.drawings import FULL_WIDTH
from absalab_ui.graphs.edges import Scene
from absalab_ui.graphs.scenes import draw
from absalab_ui.renderers.base import render
from absalab_ui.renderers.words import matrix_figure, matrix_table


@render.register
def _dependency(view: DependencyGraph, example: Example, key: str, caption: str) -> None:
    scene = Scene([example.forms[word] for word in view.words], view.weights, None)
    draw(scene, "Arcs", key, caption, FULL_WIDTH // 2)


@render.register
def _latent(view: LatentGraph, example: Example, key: str, caption: str) -> None:
    threshold = threshold_for(view.weights, len(view.words) - 1)
    scene = Scene([example.forms[word] for word in view.words], None, view.weights, threshold)
    draw(scene, "Arcs", key, caption, FULL_WIDTH // 2)


@render.register
def _kuma(view: KumaEdges, example: Example, key: str, caption: str) -> None:
    present = 1 - masses(view.a, view.b)[0]
    figure, table = (make(present, example, view.words) for make in (matrix_figure, matrix_table))
    charts.show(figure, table, key, f"The probability that an edge is not 0. {caption}")
