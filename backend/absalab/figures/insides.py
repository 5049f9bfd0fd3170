"""Inside a model, on one text."""

from typing import TypeVar

from plotly.graph_objects import Figure

from absalab.api.arguments import telling
from absalab.api.loaded import LoadedRun, pipeline_of
from absalab.errors import AbsaError, unknown
from absalab.inference.inspection import Asked, ask
from absalab.inference.pipeline import Pipeline
from absalab.plots import attention as attention_plots
from absalab.plots import words
from absalab.plots.frame import Chart, captioned, source
from absalab.plots.graph_scene import GraphScene
from absalab.plots.graphs import DRAWINGS
from absalab.plots.views import branches_chart, chart_of, scene_chart, whole_tree_chart
from absalab.views.base import SelfAttention, View
from absalab.views.graphs import AS_TRAINED
from absalab.views.layers import Branches
from absalab.views.trees import LabelledTree

_Wanted = TypeVar("_Wanted", bound=View)


def explanation(
    run: LoadedRun | str, text: str, aspect: str | None = None, category: str | None = None
) -> Figure:
    """Each word's attention, integrated gradients and occlusion, side by side."""
    from absalab.inference.attribution import explain_answer  # it imports torch

    pipeline, (example, _, focus) = _ask(run, text, aspect, category)
    explained = explain_answer(pipeline.predictor, example, focus)
    is_whole_text = len(focus.words) == len(example.words)
    methods = [view for view in explained if view]
    figure = attention_plots.methods_figure(methods, example, range(0) if is_whole_text else focus.words)
    legend = attention_plots.methods_legend(explained.gradients.label)
    return captioned(figure, f"{legend} {source(pipeline.run)}")


def attention(
    run: LoadedRun | str,
    text: str,
    aspect: str | None = None,
    *,
    layer: int | None = None,
    head: int | None = None,
) -> Figure:
    """Word-to-word attention. Layers and heads count from 1; by default, the last layer's mean over heads."""
    pipeline, asked = _ask(run, text, aspect)
    view = _view(pipeline, asked, SelfAttention, starter="asc-bert")
    layers, heads = view.weights.shape[:2]
    if layer not in (None, *range(1, layers + 1)) or head not in (None, *range(1, heads + 1)):
        raise AbsaError(f"Run {pipeline.name!r} has layers 1 to {layers}, and heads 1 to {heads}.")
    layer, head = layer or layers, head or 0
    matrix = attention_plots.with_mean_head(view.weights)[layer - 1, head]
    figure = words.matrix_figure(matrix, asked.example, view.words)
    return captioned(figure, f"Layer {layer}, {attention_plots.head_name(head)}. {source(pipeline.run)}")


def branches(run: LoadedRun | str, text: str, aspect: str | None = None) -> Figure:
    """What each of the top layers answers, in a model such as asc-psum."""
    pipeline, asked = _ask(run, text, aspect)
    view = _view(pipeline, asked, Branches, starter="asc-psum")
    return _drawn(branches_chart(view, asked.example), pipeline)


def graphs(run: LoadedRun | str, text: str, aspect: str | None = None, *, drawing: str = "arcs") -> Figure:
    """The dependency tree and the latent graph of a model such as kuma-gcn: `arcs`, `layout` or `matrix`."""
    from absalab.inference.graphs import graphs_of  # it imports torch

    drawings = {name.lower(): name for name in DRAWINGS}
    if drawing not in drawings:
        raise unknown("drawing", drawing, drawings)
    pipeline, (example, _, focus) = _ask(run, text, aspect)
    (found,) = graphs_of(pipeline.predictor, example, focus, [AS_TRAINED])
    return _drawn(scene_chart(GraphScene.of(example, found), drawings[drawing]), pipeline)


def tree(run: LoadedRun | str, text: str) -> Figure:
    """The polarity of every phrase, from a model such as tree-lstm."""
    pipeline, asked = _ask(run, text)
    view = _view(pipeline, asked, LabelledTree, starter="tree-lstm")
    return _drawn(whole_tree_chart(view, asked.example), pipeline)


def views(
    run: LoadedRun | str, text: str, aspect: str | None = None, category: str | None = None
) -> dict[str, Figure]:
    """A figure of each of the model's views, by the `name` that `inspect` gives it."""
    pipeline, asked = _ask(run, text, aspect, category)
    figures = {}
    for view in pipeline.predictor.views(asked.example, asked.focus):
        chart = chart_of(view, asked.example)
        if chart:
            figures[view.name] = _drawn(chart, pipeline)
    return figures


def _ask(
    run: LoadedRun | str, text: str, aspect: str | None = None, category: str | None = None
) -> tuple[Pipeline, Asked]:
    pipeline = pipeline_of(run)
    with telling() as notes:
        asked = ask(pipeline, text, aspect, category)
        notes += pipeline.cautions([asked.example])
    return pipeline, asked


def _view(pipeline: Pipeline, asked: Asked, wanted: type[_Wanted], starter: str) -> _Wanted:
    for view in pipeline.predictor.views(asked.example, asked.focus):
        if isinstance(view, wanted):
            return view
    raise AbsaError(f"Run {pipeline.name!r} has no {wanted.kind.replace('_', ' ')}. Try {starter}.")


def _drawn(chart: Chart, pipeline: Pipeline) -> Figure:
    return captioned(chart.figure, chart.caption(source(pipeline.run)))
