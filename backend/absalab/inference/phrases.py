"""Several runs' opinions of the same phrases."""

from collections.abc import Sequence

import pandas as pd

from absalab.data.example import Example
from absalab.inference.predictor import Predictor
from absalab.models.trees.distillation import positive_shares
from absalab.tasks.nodes import tree_of

_PLACE = ["sentence", "start", "end", "phrase", "words", "whole"]


def compare(
    predictors: Sequence[Predictor], sentences: Sequence[Example], nodes: Sequence[Sequence[int]]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Two tables with a row for each of `nodes`: where it is, and each run's positive share."""
    places = [
        _place(sentence, node) for sentence, chosen in zip(sentences, nodes, strict=True) for node in chosen
    ]
    shares = {
        predictor.run.name: positive_shares(predictor.model, sentences, nodes) for predictor in predictors
    }
    return pd.DataFrame(places, columns=_PLACE), pd.DataFrame(shares)


def _place(sentence: Example, node: int) -> tuple[object, ...]:
    tree = tree_of(sentence)
    words = range(tree[node].first, tree[node].stop)
    span = sentence.span_of(words)
    return sentence.text, *span, sentence.term(span), len(words), tree[node] is tree[-1]
