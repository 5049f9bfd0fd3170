"""The temperature at which a tagger is as sure of a term's polarity as it is often right."""

from collections.abc import Sequence

import numpy as np

from absalab.data.example import Example
from absalab.tasks.base import Answer
from absalab.tasks.tagging import Tagging

_RANGE = (0.25, 4.0)
_FEWEST_TERMS = 50  # fewer would fit their own noise


def fit_temperature(task: Tagging, examples: Sequence[Example], answers: Sequence[Answer]) -> float:
    """By the likelihood of the gold polarity, over the gold terms whose bounds were found."""
    from scipy.optimize import minimize_scalar  # here, since every command imports every task

    def loss(temperature: float) -> float:
        return float(-np.log(gold_shares(task, examples, answers, temperature)).mean())

    if len(gold_shares(task, examples, answers)) < _FEWEST_TERMS:
        return 1.0
    return float(minimize_scalar(loss, bounds=_RANGE, options={"xatol": 0.005}).x)


def gold_shares(
    task: Tagging, examples: Sequence[Example], answers: Sequence[Answer], temperature: float = 1.0
) -> np.ndarray:
    """A temperature changes no term's bounds, so it changes only the values here, and not their number."""
    from scipy.special import softmax

    shares = []
    for example, answer in zip(examples, answers, strict=True):
        gold = {aspect.span: str(aspect.polarity) for aspect in example.aspects}
        cooled = softmax(np.log(answer.probabilities.clip(1e-30), dtype=float) / temperature, axis=1)
        for found in task.annotate(example, Answer(cooled)).aspects:
            if found.probabilities and found.span in gold:
                shares.append(found.probabilities[gold[found.span]])
    return np.array(shares)
