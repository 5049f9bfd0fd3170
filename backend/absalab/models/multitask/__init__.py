"""Paper 3: multi-task learning on static word vectors, with its LSTM baselines and its term extractor."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from absalab.data.example import Example
from absalab.models.core.recipe import Recipe, Vocabulary
from absalab.models.multitask.asa import Asa
from absalab.models.multitask.extractor import CnnExtractor
from absalab.models.multitask.lstms import AttentionLstm, PlainLstm, TargetLstm
from absalab.models.multitask.reading import StaticModel, word_lists
from absalab.models.multitask.settings import (
    AttentionLstmSettings,
    AttentionSettings,
    DualSettings,
    ExtractorSettings,
    MultiSettings,
    OneTaskSettings,
    StaticSettings,
)
from absalab.views.base import SelfAttention, View, WordLabels, WordWeights
from absalab.views.multitask import RecoveredTerms

_QUICK = {"epochs": 8, "dropout": 0.3, "lr": 3e-3, "precision": "float32"}
_PAPER = {
    "hidden": 300, "tune_vectors": True, "dropout": 0.5, "optimiser": "adagrad", "lr": 0.01, "warmup": 0,
    "schedule": "constant", "epochs": 25, "precision": "float32",
}  # fmt: skip


def _vocabulary(settings: StaticSettings, examples: Sequence[Example]) -> Vocabulary:
    """Only the lists that size the model. It judges categories if it is given any."""
    lists = dict(word_lists(settings, examples))
    if isinstance(settings, DualSettings):
        return lists if settings.category_weight else lists | {"categories": []}
    task = settings.task if isinstance(settings, OneTaskSettings) else "terms"
    by_category = task == "categories" or (task == "auto" and not lists["terms"])
    return {"tuned": lists["tuned"], "categories": lists["categories"] if by_category else []}


def _recipe(
    name: str,
    summary: str,
    settings: type[StaticSettings],
    build: Callable[..., StaticModel],
    *views: type[View],
) -> Recipe[Any]:
    paper = _PAPER | ({"joining": "concat"} if issubclass(settings, AttentionSettings) else {})
    quick = _QUICK | ({"residual": True, "distance": True} if issubclass(settings, DualSettings) else {})
    corpus = "semeval/2014/restaurant"
    return Recipe(name, summary, settings, build, quick, paper, views, corpus, vocabulary=_vocabulary)


RECIPES = (
    _recipe("lstm", "Judges an aspect with an LSTM that is never told which.", OneTaskSettings, PlainLstm),
    _recipe(
        "td-lstm",
        "Judges a term with one LSTM from each side.",
        StaticSettings,
        partial(TargetLstm, connected=False),
    ),
    _recipe(
        "tc-lstm",
        "Judges a term with one LSTM from each side, and the term's vector on every word.",
        StaticSettings,
        partial(TargetLstm, connected=True),
    ),
    _recipe(
        "at-lstm",
        "Judges a term or a category with attention over an LSTM.",
        AttentionLstmSettings,
        partial(AttentionLstm, connected=False),
        WordWeights,
    ),
    _recipe(
        "atae-lstm",
        "Judges a term or a category with attention over an LSTM, and its vector on every word.",
        AttentionLstmSettings,
        partial(AttentionLstm, connected=True),
        WordWeights,
    ),
    _recipe(
        "asa-dtl",
        "Judges terms and categories on one shared BiGRU with self-attention.",
        DualSettings,
        Asa,
        WordWeights,
        SelfAttention,
    ),
    _recipe(
        "asa-mtl",
        "Judges terms and categories on one shared BiGRU, which also learns to reconstruct the terms.",
        MultiSettings,
        Asa,
        WordWeights,
        SelfAttention,
        RecoveredTerms,
    ),
    _recipe(
        "cnn-extractor",
        "Finds aspects with a convolution over the window around each word.",
        ExtractorSettings,
        CnnExtractor,
        WordLabels,
    ),
)
