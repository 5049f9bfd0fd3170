"""Paper 4: a graph that the model induces for each aspect, gated together with the dependency tree."""

from functools import partial

import torch
from entmax import entmax15

from absalab.data.parsing import with_heads
from absalab.models.core.recipe import Recipe
from absalab.models.core.settings import PAPER_ENCODER
from absalab.models.graphs.model import GraphModel, Inducer
from absalab.models.graphs.settings import GraphSettings, LatentSettings
from absalab.nn.graphs import AttentionGraph, KumaGraph
from absalab.views.base import View, WordWeights
from absalab.views.graphs import DependencyGraph, KumaEdges, LatentGraph

# The BiLSTM, unlike the encoder, learns of the aspect only through the graphs, so they matter more to it.
_QUICK = {"backbone": "bilstm", "epochs": 10, "lr": 4e-3, "dropout": 0.5, "precision": "float32"}
_PAPER = {
    "backbone": "bilstm", "encoder": PAPER_ENCODER, "rank": 0, "width": 304, "dropout": 0.3, "epochs": 30,
    "optimiser": "adam", "lr": 2e-5, "head_lr": 1e-3, "weight_decay": 1e-5,
    "warmup": 0, "schedule": "constant",
}  # fmt: skip


def _recipe(name: str, graphs: str, inducer: Inducer | None, *views: type[View]) -> Recipe[GraphSettings]:
    return Recipe(
        name,
        f"Judges an aspect by convolution over the dependency tree{graphs}.",
        LatentSettings if inducer else GraphSettings,
        lambda settings, _: GraphModel(settings, inducer),
        quick=_QUICK,
        paper=_PAPER,
        views=(DependencyGraph, *views, WordWeights),
        corpus="asgcn/rest14",
        enrich=with_heads,
    )


RECIPES = (
    _recipe("dep-gcn", " alone", None),
    _recipe(
        "san-gcn",
        " and a self-attention graph",
        partial(AttentionGraph, normalise=torch.softmax),
        LatentGraph,
    ),
    _recipe(
        "sparse-gcn",
        " and a sparse attention graph",
        partial(AttentionGraph, normalise=entmax15),
        LatentGraph,
    ),
    _recipe("kuma-gcn", " and a HardKuma graph", KumaGraph, LatentGraph, KumaEdges),
)
