"""Labellers leave many terms out, so a tagger marks too few. Dev says how far to lean against that."""

from collections.abc import Sequence

import numpy as np

from absalab.data.example import Example
from absalab.inference.predictor import Predictor
from absalab.tasks.base import Answer
from absalab.tasks.tagging import OUTSIDE

_LEANS = (0.0, 0.25, 0.5, 0.75, 1.0)


def best_lean(predictor: Predictor, dev: Sequence[Example]) -> float:
    """What to take off the logit of O for the best F1 on terms. It changes no probability of a polarity."""
    task = predictor.model.tasks[0]
    labelled = [example for example in dev if task.teaches(example)]
    with predictor.fast_precision():
        tags = [answers[task.name].probabilities for answers in predictor.answer(labelled)]
    return max(_LEANS, key=lambda lean: task.score(labelled, [_leaning(rows, lean) for rows in tags])["f1"])


def _leaning(probabilities: np.ndarray, lean: float) -> Answer:
    weights = probabilities.copy()
    weights[:, OUTSIDE] *= np.exp(-lean)
    return Answer(weights / weights.sum(1, keepdims=True))
