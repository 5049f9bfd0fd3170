"""Graphs over words."""

from dataclasses import replace

from absalab.analysis.hardkuma import masses
from absalab.data.example import Example
from absalab.plots import graph_workings as figures
from absalab.plots.graph_scene import Scene
from absalab.plots.graphs import matrix
from absalab.plots.words import matrix_table
from absalab.views.base import View
from absalab.views.graphs import DependencyGraph, KumaEdges, LatentGraph, WordVotes
from absalab_ui.graphs.scenes import draw
from absalab_ui.renderers.base import render
from absalab_ui.shared import charts


@render.register
def _dependency(view: DependencyGraph, example: Example, key: str, caption: str) -> None:
    draw(replace(_words(view, example), tree=view.weights), "Arcs", key, caption)


@render.register
def _latent(view: LatentGraph, example: Example, key: str, caption: str) -> None:
    draw(replace(_words(view, example), latent=view.weights), "Arcs", key, caption)


@render.register
def _kuma(view: KumaEdges, example: Example, key: str, caption: str) -> None:
    present = 1 - masses(view.a, view.b)[0]
    figure = matrix(replace(_words(view, example), latent=present)).update_traces(zmax=1, selector="heatmap")
    table = matrix_table(present, example, view.words)
    charts.show(figure, table, key, f"The darker a cell, the likelier that its edge is not 0. {caption}")


@render.register
def _votes(view: WordVotes, example: Example, key: str, caption: str) -> None:
    charts.show(
        *figures.votes(view, example), key, f"The vote that each word sends, if it is read. {caption}"
    )


def _words(view: View, example: Example) -> Scene:
    return Scene([example.forms[word] for word in view.words], None, None)
