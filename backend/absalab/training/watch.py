"""What is measured between epochs: the dev score, and the probe's gradient norms."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch

from absalab.data.example import Example
from absalab.models.core.answers import Answers, answer, scored_tasks
from absalab.models.core.model import Model
from absalab.runs.writer import RunWriter
from absalab.training.labels import Labels
from absalab.training.loop import Loop


class Check(NamedTuple):
    """With several tasks, the means over them."""

    score: float  # the headline metric
    loss: float  # plain cross-entropy whatever the run trains with, so that runs can be compared
    only_label: str | None  # the label given to every target, though the gold labels differ


def check(model: Model[Any], examples: Sequence[Example]) -> Check:
    answers = answer(model, examples)
    scores, losses, only_label = [], [], None
    for task in scored_tasks(model, examples):
        labelled = [index for index, example in enumerate(examples) if task.teaches(example)]
        scored = [examples[index] for index in labelled]
        given = [answers[index][task.name] for index in labelled]
        scores.append(task.score(scored, given)[str(task.headline)])
        gold = Labels(task, scored).truth
        probabilities = np.concatenate([answered.probabilities for answered in given])[gold >= 0]
        gold = gold[gold >= 0]
        losses.append(-np.log(probabilities[np.arange(len(gold)), gold].clip(1e-12)).mean())
        said = np.unique(np.concatenate([answered.labels for answered in given]))
        if len(said) == 1 < len(np.unique(gold)):
            only_label = task.labels[said[0]]
    return Check(float(np.mean(scores)), float(np.mean(losses)), only_label)


class Probe:
    """Sentences that are scored but never taught, and that every copy of the product has."""

    def __init__(self, loop: Loop, examples: Sequence[Example]) -> None:
        self._loop, self._examples = loop, examples
        self._labels = {name: Labels(loop.labels[name].task, examples) for name in loop.recorders}

    def record(self, step: int) -> None:
        answers: list[Answers] = answer(self._loop.model, self._examples)
        for name, labels in self._labels.items() if answers else ():
            probabilities = np.concatenate([by_task[name].probabilities for by_task in answers])
            logits = torch.as_tensor(probabilities, device=self._loop.model.device).log()
            rows = len(self._loop.labels[name].truth) + np.arange(len(logits))
            gold = torch.as_tensor(labels.truth, device=logits.device)
            self._loop.recorders[name].observe(step, rows, logits, gold, logits.new_zeros(len(rows)))

    def save_records(self, writer: RunWriter) -> None:
        """Store the loop's records, with the probe's targets after the training set's."""
        for name, recorder in self._loop.recorders.items():
            taught = self._loop.labels[name]
            targets = pd.concat(
                [taught.table().assign(probe=False), self._labels[name].table().assign(probe=True)]
            )
            # Keys are hashes, so the lowest are a fair sample.
            chosen = np.unique(targets.example[~targets.probe])[: self._loop.settings.recorded]
            recorder.save(writer, targets, (targets.probe | targets.example.isin(chosen)).to_numpy())
