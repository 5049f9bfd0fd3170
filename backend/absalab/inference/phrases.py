"""Several runs' opinions of the same phrases."""

from collections.abc import Sequence

import pandas as pd

from absalab.data.example import Example
from absalab.inference.predictor import Predictor
from absalab.models.trees.distillation import positive_shares
from absalab.tasks.nodes import tree_of


def compare(
    predictors: Sequence[Predictor], sentences: Sequence[Example], nodes: Sequence[Sequence[int]]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Two tables with a row for each of `nodes`: where it is, and each run's positive share."""
    chosen = [(e, tree_of(e)[node]) for e, own in zip(sentences, nodes, strict=True) for node in own]
    places = pd.DataFrame(
        [
            (e.text, *span, e.term(span), node.stop - node.first, node is tree_of(e)[-1])
            for e, node in chosen
            for span in [e.span_of(range(node.first, node.stop))]
        ],
        columns=["sentence", "start", "end", "phrase", "words", "whole"],
    )
    shares = {one.run.name: positive_shares(one.model, sentences, nodes) for one in predictors}
    return places, pd.DataFrame(shares)
