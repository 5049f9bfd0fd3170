"""What a trial measures on each test sentence. Each is `[classes, 2, sentences]`, as in `Task.tally`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from absalab.analysis.graph_statistics import attention_by_distance
from absalab.data.corpora import Corpus
from absalab.data.example import Example
from absalab.inference.graphs import all_graphs
from absalab.inference.predictor import Predictor
from absalab.models.core.answers import scored_tasks
from absalab.tasks.base import UNLABELLED, Answer, Task
from absalab.views.graphs import DependencyGraph
from absalab.views.layers import PROBE_CASES

_THIRDS = ("bottom_third", "middle_third", "top_third")


def scored_sentences(predictor: Predictor, corpus: Corpus) -> list[Example]:
    examples = predictor.enrich([example for example in corpus.examples("test") if example.words])
    task = scored_tasks(predictor.model, examples)[0]
    return list(filter(task.teaches, examples))


def measure_sentences(
    predictor: Predictor, examples: Sequence[Example], trained_on: Corpus
) -> dict[str, np.ndarray]:
    """The task's main score comes first."""
    task = scored_tasks(predictor.model, examples)[0]
    answers = [by_task[task.name] for by_task in predictor.answer(examples)]
    tallies = list(map(task.tally, examples, answers))
    found = {name: np.stack([tally[name] for tally in tallies], -1) for name in tallies[0]}
    if DependencyGraph.kind in predictor.run.info.views:
        found["attention_distance"] = _attention_distances(predictor, examples)
    if predictor.run.has_table(PROBE_CASES):
        found["loss"] = _cross_entropies(task, examples, answers)
        tested = {example.overlap_key for example in examples}
        train = [e for e in trained_on.examples("train") if task.teaches(e) and e.overlap_key not in tested]
        found |= _probe_thirds(predictor.model.reports(train, examples)[PROBE_CASES])
    return found


def _attention_distances(predictor: Predictor, examples: Sequence[Example]) -> np.ndarray:
    aspects = [len(example.aspects) for example in examples]
    distances = attention_by_distance(all_graphs(predictor, examples))["mean"]
    return np.array([[np.bincount(np.repeat(range(len(examples)), aspects), distances).round(2), aspects]])


def _cross_entropies(task: Task, examples: Sequence[Example], answers: Sequence[Answer]) -> np.ndarray:
    sums, counts = [], []
    for example, answer in zip(examples, answers, strict=True):
        gold = np.array(task.gold(example))
        labelled = np.flatnonzero(gold != UNLABELLED)
        gold_probabilities = answer.probabilities[labelled, gold[labelled]].astype(float)
        sums.append(-np.log(gold_probabilities.clip(1e-12)).sum())
        counts.append(len(labelled))
    return np.array([[np.round(sums, 2), counts]])


def _probe_thirds(cases: pd.DataFrame) -> dict[str, np.ndarray]:
    """The probes of each third of the encoder's layers, together."""
    by_layer = np.stack([layer[["right", "of"]].to_numpy().T for _, layer in cases.groupby("layer")])
    thirds = np.array_split(by_layer, len(_THIRDS))
    return {name: layers.sum(0, keepdims=True) for name, layers in zip(_THIRDS, thirds, strict=True)}
