"""Distillation as a data step: a frozen teacher turns sentences into soft-labelled phrases."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from absalab.data.example import POLARITIES, Example
from absalab.data.phrases import kept_nodes, phrase
from absalab.data.trees import with_trees
from absalab.errors import AbsaError
from absalab.models.core.answers import answer
from absalab.models.core.model import Model
from absalab.runs.run import Run
from absalab.runs.store import open_run
from absalab.tasks.nodes import NodeSentiment, polarity_masses, tree_of
from absalab.tasks.sentence import SIDES, SentenceSentiment, positive_share


def open_teacher(name: str) -> Run:
    run = open_run(name)
    run.require_weights()
    if not run.abilities.judges_texts:
        raise AbsaError(f"Run {name!r} labels neither trees nor whole texts, so it cannot be the teacher.")
    return run


def distil(teacher: Model[Any], examples: Sequence[Example], threshold: int) -> list[Example]:
    """Each sentence's phrases of at least `threshold` words, then the sentence with its own hard label."""
    sentences = [example for example in with_trees(examples) if example.words]
    kept = [kept_nodes(sentence, threshold) for sentence in sentences]
    return [
        replace(text, soft_sentiment=dict(zip(SIDES, (1 - share, share), strict=True)))
        for text, share in zip(
            _texts(sentences, kept), positive_shares(teacher, sentences, kept), strict=True
        )
    ]


def positive_shares(
    model: Model[Any], sentences: Sequence[Example], nodes: Sequence[Sequence[int]]
) -> list[float]:
    """The soft label of each sentence's `nodes`. A model of whole texts reads each phrase by itself."""
    if not isinstance(model.tasks[0], NodeSentiment):
        found = answer(model, _texts(sentences, nodes))
        return [float(answers[SentenceSentiment.name].probabilities[0, 1]) for answers in found]
    return [
        positive_share(dict(zip(POLARITIES, masses, strict=True)))
        for answers, chosen in zip(answer(model, sentences), nodes, strict=True)
        for masses in polarity_masses(answers[NodeSentiment.name].probabilities[list(chosen)]).tolist()
    ]


def _texts(sentences: Sequence[Example], nodes: Sequence[Sequence[int]]) -> list[Example]:
    return [
        sentence if node == len(tree) - 1 else phrase(sentence, tree[node])
        for sentence, tree, chosen in zip(sentences, map(tree_of, sentences), nodes, strict=True)
        for node in chosen
    ]
