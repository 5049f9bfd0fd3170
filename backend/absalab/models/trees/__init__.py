"""Paper 5: a Tree-LSTM labels the phrases of a sentence, and a BERT learns from them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import Field

from absalab.data.corpora import open_corpus
from absalab.data.example import Example
from absalab.data.phrases import TEACHER, THRESHOLD
from absalab.data.trees import with_trees
from absalab.models.core.recipe import Recipe
from absalab.models.core.settings import PAPER_ENCODER, EncoderSettings
from absalab.models.core.weights import restore
from absalab.models.trees.distillation import distil, open_teacher
from absalab.models.trees.student import Student
from absalab.models.trees.teacher import Teacher, TeacherSettings, tuned_words
from absalab.nn.devices import choose_device
from absalab.views.base import SelfAttention
from absalab.views.trees import LabelledTree

_BERT_TEACHER = "bert-sst"
# All five BERTs make the same passes over the labelled sentences. Those that read more besides take
# larger batches, so that they also take about the same number of steps.
_QUICK_BERT = {"epochs": 4, "select": "last"}


class DistilledSettings(EncoderSettings):
    teacher: str = Field(TEACHER, description="The run whose probabilities become the phrases' labels.")
    threshold: int = Field(
        THRESHOLD,
        ge=1,
        description="The shortest phrase to train on, in words. Whole sentences are always kept.",
    )


class MergedSettings(EncoderSettings):
    source: str = Field("sst", description="The corpus whose training sentences are added.")


def _distilled(settings: DistilledSettings, examples: Sequence[Example]) -> list[Example]:
    return distil(restore(open_teacher(settings.teacher), choose_device()), examples, settings.threshold)


def _merged(settings: MergedSettings, examples: Sequence[Example]) -> list[Example]:
    return [*examples, *open_corpus(settings.source).examples("train")]


_TREE_LSTM = Recipe(
    "tree-lstm",
    "Labels every node of a sentence's binary tree, in five classes.",
    TeacherSettings,
    Teacher,
    quick={
        "epochs": 10,
        "batch": 64,
        "lr": 5e-3,
        "dropout": 0.2,
        "warmup": 0.05,
        "weight_decay": 0.01,
        "precision": "float32",
    },
    paper={
        "encoder": PAPER_ENCODER,
        "tuned": 100_000,
        "optimiser": "adagrad",
        "lr": 0.05,
        "batch": 25,
        "epochs": 10,
        "warmup": 0,
        "schedule": "constant",
        "dropout": 0.5,
        "precision": "float32",
    },
    views=(LabelledTree,),
    corpus="sst",
    vocabulary=tuned_words,
    enrich=with_trees,
)
_TARGET: Recipe[Any] = Recipe(
    "bert-target",
    "Judges whole texts, from their labels alone.",
    EncoderSettings,
    lambda settings, _: Student(settings),
    quick=_QUICK_BERT,
    paper={"encoder": PAPER_ENCODER, "rank": 0, "lr": 2e-5, "epochs": 3},
    views=(SelfAttention,),
    corpus="yu-jiang/restaurant",
)
_STUDENT = replace(
    _TARGET,
    name="tree-bert",
    summary="Judges whole texts, and also learns from a Tree-LSTM's soft labels on their phrases.",
    settings=DistilledSettings,
    quick={**_QUICK_BERT, "batch": 256},
    augment=_distilled,
)

RECIPES = (
    _TREE_LSTM,
    _STUDENT,
    _TARGET,
    replace(
        _TARGET,
        name="bert-merged",
        summary="Judges whole texts, from their labels and the treebank's sentences together.",
        settings=MergedSettings,
        quick={**_QUICK_BERT, "batch": 192},
        augment=_merged,
    ),
    replace(
        _TARGET,
        name="bert-twice",
        summary="Judges whole texts, starting from a BERT that was tuned on the treebank's sentences.",
        parent=_BERT_TEACHER,
    ),
    replace(
        _STUDENT,
        name="bert-bert",
        summary="Judges whole texts, and also learns from another BERT's soft labels on their phrases.",
        quick={**_STUDENT.quick, "teacher": _BERT_TEACHER},
        paper={**_STUDENT.paper, "teacher": _BERT_TEACHER},
    ),
)
