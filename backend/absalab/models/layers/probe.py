"""How well a linear classifier does from each layer of a trained encoder."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from torch import Tensor

from absalab.data.example import Example
from absalab.tasks.base import UNLABELLED, Answer, Task
from absalab.views.layers import PROBE, PROBE_CASES

States = Callable[[Sequence[Example]], Tensor]  # [layers, targets, width]
_SENTENCES = 800
_BATCH = 16
_INVERSE_PENALTY = 0.01  # on standardised states, of which there can be fewer than they are wide


def probe_layers(
    states: States, task: Task, train: Sequence[Example], dev: Sequence[Example]
) -> dict[str, pd.DataFrame]:
    """For each layer a logistic regression, fitted on part of train and scored on dev."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    train = sorted(train, key=lambda example: example.key)[:_SENTENCES]
    gold = np.array([label for example in train for label in task.gold(example)])
    labelled = gold != UNLABELLED
    if not dev or len(set(gold[labelled])) < 2:
        return {}
    ends = np.cumsum([len(task.targets(example)) for example in dev])
    rows, cases = [], []
    for layer, (taught, asked) in enumerate(zip(_read(states, train), _read(states, dev), strict=True), 1):
        probe = make_pipeline(StandardScaler(), LogisticRegression(C=_INVERSE_PENALTY, max_iter=1000))
        probe.fit(taught[labelled], gold[labelled])
        probabilities = np.zeros((len(asked), len(task.labels)))
        probabilities[:, probe.classes_] = probe.predict_proba(asked)
        answers = [Answer(rows) for rows in np.split(probabilities, ends[:-1])]
        rows.append({"layer": layer, **task.score(dev, answers), "dev_targets": len(asked)})
        cases += [(layer, *tally[str(task.headline)][0]) for tally in map(task.tally, dev, answers)]
    return {PROBE: pd.DataFrame(rows), PROBE_CASES: pd.DataFrame(cases, columns=["layer", "right", "of"])}


def _read(states: States, examples: Sequence[Example]) -> np.ndarray:
    batches = [examples[first : first + _BATCH] for first in range(0, len(examples), _BATCH)]
    return np.concatenate([states(batch).numpy(force=True) for batch in batches], axis=1)
