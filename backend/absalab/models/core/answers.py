"""Running a model over examples, and scoring what it says."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import Any

import numpy as np
import torch

from absalab.data.example import Example
from absalab.errors import AbsaError
from absalab.models.core.model import Model
from absalab.tasks.base import Answer, Answers, Task, annotated
from absalab.tasks.opinions import Linking, OpinionTagging
from absalab.tasks.polarity import TermPolarity
from absalab.tasks.tagging import Tagging
from absalab.tasks.triplets import triplet_scores
from absalab.tasks.windows import windows

_WORDS_A_BATCH, _TERMS_A_PART = 1200, 40


def answer(model: Model[Any], examples: Sequence[Example]) -> list[Answers]:
    parts = [_parts(model, example) for example in examples]
    found = iter(_answer(model, [part for of_example in parts for part in of_example]))
    return [_joined(list(islice(found, len(of_example)))) for of_example in parts]


def _parts(model: Model[Any], example: Example) -> list[Example]:
    """A long text in parts that are read apart anyway, so that no batch grows with it."""
    tasks = {task.name for task in model.tasks}
    if TermPolarity.name in tasks and len(example.aspects) > _TERMS_A_PART:
        return [
            example.with_targets(
                example.aspects[first : first + _TERMS_A_PART], () if first else example.categories
            )
            for first in range(0, len(example.aspects), _TERMS_A_PART)
        ]
    if tasks <= {Tagging.name, OpinionTagging.name, Linking.name} and len(example.words) > _WORDS_A_BATCH:
        starts = [0]
        for window in windows(example):
            if window.stop - starts[-1] > _WORDS_A_BATCH:
                starts.append(window.start)
        edges = pairwise([*starts, len(example.words)])
        return [Example(example.id, example.text, example.words[first:stop]) for first, stop in edges]
    return [example]


def _joined(parts: list[Answers]) -> Answers:
    if len(parts) == 1:
        return parts[0]
    joined = {}
    for task in parts[0]:
        rows = np.concatenate([part[task].probabilities for part in parts])
        best = [labels for part in parts if (labels := part[task].best) is not None]
        joined[task] = Answer(rows, np.concatenate(best) if best else None)
    return joined


@torch.no_grad()
def _answer(model: Model[Any], examples: Sequence[Example]) -> list[Answers]:
    counts = [[len(task.targets(e)) if e.words else 0 for task in model.tasks] for e in examples]
    nothing = {task.name: Answer(np.zeros((0, len(task.labels)), np.float32)) for task in model.tasks}
    found = [dict(nothing) for _ in examples]
    for batch in _batches(model, examples, [index for index, row in enumerate(counts) if any(row)]):
        outputs = model(model.prepare([examples[index] for index in batch]))
        for column, task in enumerate(model.tasks):
            scores = outputs[task.name]
            logits = scores.logits.float()
            rows = (logits.sigmoid() if task.multi_label else logits.softmax(-1)).numpy(force=True)
            best = None if scores.best is None else scores.best.numpy(force=True)
            start = 0
            for index in batch:
                stop = start + counts[index][column]
                found[index][task.name] = Answer(rows[start:stop], None if best is None else best[start:stop])
                start = stop
    return found


def annotate(model: Model[Any], examples: Sequence[Example]) -> list[Example]:
    """The examples with the model's annotations in place of any that they had."""
    return [annotated(model.tasks, *pair) for pair in zip(examples, answer(model, examples), strict=True)]


def scored_tasks(model: Model[Any], examples: Sequence[Example]) -> list[Task]:
    return [task for task in model.tasks if task.headline and any(map(task.teaches, examples))]


def require_labels(model: Model[Any], examples: Sequence[Example], data: str) -> None:
    if not scored_tasks(model, examples):
        needs = " or ".join(task.requirement for task in model.tasks if task.headline)
        raise AbsaError(f"{data} has no labels for this model, which needs {needs}.")


def score(model: Model[Any], examples: Sequence[Example], answers: Sequence[Answers]) -> dict[str, float]:
    """The first labelled task's metrics under their own names, and the others' after their task's."""
    metrics: dict[str, float] = {}
    for task in scored_tasks(model, examples):
        labelled = [index for index, example in enumerate(examples) if task.teaches(example)]
        scores = task.score([examples[i] for i in labelled], [answers[i][task.name] for i in labelled])
        prefix = f"{task.name}_" if metrics else ""
        metrics |= {prefix + name: value for name, value in scores.items()}
    if any(task.name == Linking.name for task in model.tasks):
        metrics |= _triplet_metrics(model, examples, answers)
    return metrics


def _triplet_metrics(
    model: Model[Any], examples: Sequence[Example], answers: Sequence[Answers]
) -> dict[str, float]:
    task = OpinionTagging()
    labelled = [
        (example, given) for example, given in zip(examples, answers, strict=True) if task.teaches(example)
    ]
    predicted = [annotated(model.tasks, example.unlabelled(), given) for example, given in labelled]
    scores = triplet_scores([example for example, _ in labelled], predicted) if labelled else {}
    return {f"triplets_{name}": value for name, value in scores.items()}


def _batches(model: Model[Any], examples: Sequence[Example], indices: list[int]) -> Iterator[list[int]]:
    batch: list[int] = []
    words = 0
    for index in sorted(indices, key=lambda index: len(examples[index].words)):
        batch.append(index)
        words += len(examples[index].words) * max(task.batch_share(examples[index]) for task in model.tasks)
        if words >= _WORDS_A_BATCH:
            yield batch
            batch, words = [], 0
    if batch:
        yield batch
