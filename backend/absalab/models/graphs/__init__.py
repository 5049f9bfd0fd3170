"""Paper 4: a graph that the model induces for each aspect, gated together with the dependency tree."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from entmax import entmax15

from absalab.data.corpora import open_corpus
from absalab.data.example import Example
from absalab.data.parsing import with_heads
from absalab.models.core.recipe import Recipe
from absalab.models.core.settings import PAPER_ENCODER
from absalab.models.graphs.gated import GatedModel, KumaModel
from absalab.models.graphs.opinions import lend_opinions
from absalab.models.graphs.routed import RoutedModel
from absalab.models.graphs.settings import GraphSettings, KumaSettings, LatentSettings, RoutedSettings
from absalab.nn.graphs import AttentionGraph
from absalab.views.base import WordWeights
from absalab.views.graphs import DependencyGraph, KumaEdges, LatentGraph, WordVotes

# The BiLSTM, unlike the encoder, learns of the aspect only through the graphs, so they matter more to it.
_QUICK = {"backbone": "bilstm", "epochs": 10, "lr": 4e-3, "dropout": 0.5, "precision": "float32"}
_PAPER = {
    "backbone": "bilstm", "encoder": PAPER_ENCODER, "rank": 0, "width": 304, "dropout": 0.3, "epochs": 30,
    "optimiser": "adam", "lr": 2e-5, "head_lr": 1e-3, "weight_decay": 1e-5,
    "warmup": 0, "schedule": "constant",
}  # fmt: skip


def _with_opinions(settings: RoutedSettings, examples: Sequence[Example]) -> list[Example]:
    lenders = open_corpus(settings.opinions).examples("train") if settings.opinions else []
    return lend_opinions(examples, lenders)


_DEPENDENCY: Recipe[Any] = Recipe(
    "dep-gcn",
    "Judges an aspect by convolution over the dependency tree alone.",
    GraphSettings,
    lambda settings, _: GatedModel(settings, None),
    quick=_QUICK,
    paper=_PAPER,
    views=(DependencyGraph, WordWeights),
    corpus="asgcn/rest14",
    enrich=with_heads,
)
_SELF_ATTENTION = replace(
    _DEPENDENCY,
    name="san-gcn",
    summary="Judges an aspect by convolution over the dependency tree and a self-attention graph.",
    settings=LatentSettings,
    build=lambda settings, _: GatedModel(settings, partial(AttentionGraph, normalise=torch.softmax)),
    views=(DependencyGraph, LatentGraph, WordWeights),
)

RECIPES = (
    _DEPENDENCY,
    _SELF_ATTENTION,
    replace(
        _SELF_ATTENTION,
        name="sparse-gcn",
        summary="Judges an aspect by convolution over the dependency tree and a sparse attention graph.",
        build=lambda settings, _: GatedModel(settings, partial(AttentionGraph, normalise=entmax15)),
    ),
    replace(
        _DEPENDENCY,
        name="kuma-gcn",
        summary="Judges an aspect by convolution over the dependency tree and a HardKuma graph.",
        settings=KumaSettings,
        build=lambda settings, _: KumaModel(settings),
        quick={**_QUICK, "residual": True, "rescale": True, "sparsity": 0.1},
        views=(DependencyGraph, LatentGraph, KumaEdges, WordWeights),
    ),
    replace(
        _DEPENDENCY,
        name="routed-gcn",
        summary="Judges an aspect only by the words that its latent edges reach. Ours, not the paper's.",
        settings=RoutedSettings,
        build=lambda settings, _: RoutedModel(settings),
        views=(DependencyGraph, LatentGraph, WordVotes, WordWeights),
        augment=_with_opinions,
    ),
)
