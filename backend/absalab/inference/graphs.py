"""A loaded run's graphs: for one aspect, with or without an intervention, and for a whole test set."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol, runtime_checkable

import numpy as np
import pandas as pd

from absalab.analysis import graph_statistics as statistics
from absalab.analysis.graph_pointing import cutting, hits, strongest_word
from absalab.analysis.graph_statistics import AspectGraphs, GraphMeasures
from absalab.data.example import Example
from absalab.errors import AbsaError
from absalab.inference.predictor import Predictor
from absalab.tasks.base import Target
from absalab.views.graphs import AS_TRAINED, Graphs, Intervention

_BATCH = 16  # texts


@runtime_checkable
class _ShowsGraphs(Protocol):
    def graphs(self, examples: Sequence[Example], changes: Sequence[Intervention]) -> list[Graphs]: ...


def graphs_of(
    predictor: Predictor, example: Example, focus: Target, changes: Sequence[Intervention]
) -> list[Graphs]:
    """One aspect's graphs and prediction under each change. The model itself is left as it is."""
    return _model(predictor).graphs([predictor.focused(example, focus)], changes)


def all_graphs(
    predictor: Predictor, examples: Sequence[Example], change: Intervention = AS_TRAINED
) -> list[AspectGraphs]:
    """A case for each of the examples' aspect terms, in order."""
    examples = predictor.enrich([example for example in examples if example.aspects])
    graphs = [
        shown
        for start in range(0, len(examples), _BATCH)
        for shown in _model(predictor).graphs(examples[start : start + _BATCH], [change])
    ]
    aspects = [(example, aspect) for example in examples for aspect in example.aspects]
    return [
        AspectGraphs(example, aspect, shown) for (example, aspect), shown in zip(aspects, graphs, strict=True)
    ]


def measure_graphs(predictor: Predictor, examples: Sequence[Example], data: str) -> GraphMeasures:
    cases = all_graphs(predictor, examples)
    if not cases:
        raise AbsaError(f"{data} marks no aspect terms. Choose another test set.")
    return GraphMeasures(
        aspects=[(case.example, case.aspect) for case in cases],
        hits=hits(cases),
        cuts=cut_strongest_edges(predictor, cases),
        shapes=statistics.shapes(cases),
        changes=statistics.aspect_changes(cases),
        attention=statistics.attention_by_distance(cases),
        even_attention=statistics.attention_by_distance(cases, even=True),
        paths=statistics.opinion_paths(cases),
    )


def cut_strongest_edges(predictor: Predictor, cases: Sequence[AspectGraphs]) -> pd.DataFrame:
    """A row for each case: whether its answer `changed`, and whether the aspect was left with no edge."""
    after = []
    for start in range(0, len(cases), _BATCH):
        batch = cases[start : start + _BATCH]
        examples = [replace(case.example, aspects=(case.aspect,)) for case in batch]
        cuts = tuple(cutting(case.graphs, strongest_word(case)) for case in batch)
        after += _model(predictor).graphs(examples, [Intervention(edits_by_aspect=cuts)])
    rows = [
        (cut.probabilities.argmax() != case.graphs.probabilities.argmax(), not cut.aspect_rows().any())
        for case, cut in zip(cases, after, strict=True)
    ]
    return pd.DataFrame(np.array(rows), columns=["changed", "emptied"])


def _model(predictor: Predictor) -> _ShowsGraphs:
    if not isinstance(predictor.model, _ShowsGraphs):
        raise AbsaError(f"Run {predictor.run.name!r} has no graphs.")
    return predictor.model
