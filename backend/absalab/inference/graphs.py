"""A loaded run's graphs: for one aspect, with or without an intervention, and for a whole test set."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from absalab.analysis.graph_statistics import Case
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


def all_graphs(predictor: Predictor, examples: Sequence[Example]) -> list[Case]:
    """A case for each of the examples' aspect terms, in order."""
    examples = predictor.enrich([example for example in examples if example.aspects])
    graphs = [
        one
        for start in range(0, len(examples), _BATCH)
        for one in _model(predictor).graphs(examples[start : start + _BATCH], [AS_TRAINED])
    ]
    aspects = [(example, aspect) for example in examples for aspect in example.aspects]
    return [Case(example, aspect, own) for (example, aspect), own in zip(aspects, graphs, strict=True)]


def _model(predictor: Predictor) -> _ShowsGraphs:
    if not isinstance(predictor.model, _ShowsGraphs):
        raise AbsaError(f"Run {predictor.run.name!r} has no graphs.")
    return predictor.model
