"""A chart for each type of view."""

from dataclasses import replace
from functools import singledispatch

from absalab.analysis.hardkuma import masses
from absalab.analysis.layers import branches_table, transitions_table
from absalab.analysis.trees import node_table, unfolded
from absalab.data.example import Example
from absalab.plots import graph_workings, graphs, layers, trees, words
from absalab.plots.frame import Chart
from absalab.plots.graph_scene import GraphScene
from absalab.views.base import SelfAttention, View, WordLabels, WordWeights
from absalab.views.graphs import DependencyGraph, KumaEdges, LatentGraph, WordVotes
from absalab.views.layers import Branches, Transitions
from absalab.views.multitask import RecoveredTerms
from absalab.views.trees import LabelledTree


@singledispatch
def chart_of(view: View, example: Example) -> Chart | None:
    """None for a type of view that another package has added."""
    return None


def tree_chart(view: LabelledTree, example: Example, nodes: list[int], selected: int | None = None) -> Chart:
    figure = trees.tree_figure(view, example, nodes, selected)
    return Chart(
        figure,
        node_table(view, example, nodes),
        "A thicker line means that the parent keeps more of that child's memory (its forget gate).",
    )


def scene_chart(scene: GraphScene, drawing: str = "Arcs") -> Chart:
    return Chart(graphs.DRAWINGS[drawing](scene), scene.table(), graphs.in_words(scene, drawing))


@chart_of.register
def _weights(view: WordWeights, example: Example) -> Chart:
    table = words.word_table(example, view.words).assign(weight=view.weights)
    return Chart(words.weights_figure(view, example), table)


@chart_of.register
def _labels(view: WordLabels, example: Example) -> Chart:
    return Chart(words.labels_figure(view, example), words.labels_table(view, example))


@chart_of.register
def _self_attention(view: SelfAttention, example: Example) -> Chart:
    matrix = view.weights[-1].mean(0)
    figure = words.matrix_figure(matrix, example, view.words)
    return Chart(figure, words.matrix_table(matrix, example, view.words), "Last layer, mean of heads.")


@chart_of.register
def _recovered_terms(view: RecoveredTerms, example: Example) -> Chart:
    return Chart(words.terms_figure(view), words.terms_table(view))


@chart_of.register
def branches_chart(view: Branches, example: Example) -> Chart:
    legend = "L marks a layer of the encoder"
    if view.wiring != "top":
        legend += (
            ", and T an added Transformer layer. Each row is a branch, and the answer averages their logits"
        )
    return Chart(layers.branches_figure(view, example), branches_table(view, example), f"{legend}.")


@chart_of.register
def _transitions(view: Transitions, example: Example) -> Chart:
    table = transitions_table(view)
    return Chart(layers.transitions_figure(table), table.reset_index())


@chart_of.register
def whole_tree_chart(view: LabelledTree, example: Example) -> Chart:
    root = len(view.spans) - 1
    return tree_chart(view, example, unfolded(view, root, trees.COLUMNS))


@chart_of.register
def _dependency_graph(view: DependencyGraph, example: Example) -> Chart:
    return scene_chart(replace(_bare_words(view, example), tree=view.weights))


@chart_of.register
def _latent_graph(view: LatentGraph, example: Example) -> Chart:
    return scene_chart(replace(_bare_words(view, example), latent=view.weights))


@chart_of.register
def _kuma_edges(view: KumaEdges, example: Example) -> Chart:
    chance_of_edge = 1 - masses(view.a, view.b)[0]
    figure = graphs.matrix(replace(_bare_words(view, example), latent=chance_of_edge))
    figure.update_traces(zmax=1, selector="heatmap")
    table = words.matrix_table(chance_of_edge, example, view.words)
    return Chart(figure, table, "The stronger a cell's colour, the more likely it is that the edge exists.")


@chart_of.register
def _votes(view: WordVotes, example: Example) -> Chart:
    return Chart(
        *graph_workings.votes(view, example),
        "Each word's vote, which counts only if an edge joins the aspect to it.",
    )


def _bare_words(view: View, example: Example) -> GraphScene:
    return GraphScene([example.forms[word] for word in view.words], None, None)
