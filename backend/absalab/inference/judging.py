"""The polarity of given terms, from a run that judges terms or from one that tags them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from absalab.data.example import POLARITIES, Aspect, Example
from absalab.errors import AbsaError
from absalab.inference.predictor import Predictor
from absalab.tasks.polarity import term_target
from absalab.tasks.tagging import Tagging


def judge(predictor: Predictor, examples: Sequence[Example]) -> list[Aspect]:
    """Every aspect of the examples, in order, with the run's answer.

    A tagger is told that the words are an aspect: its tags over them are added up by polarity, leaving O out.
    """
    if predictor.judges_terms:
        return [aspect for example in predictor.annotate(examples) for aspect in example.aspects]
    if not any(isinstance(task, Tagging) and task.with_polarity for task in predictor.model.tasks):
        raise AbsaError(f"Run {predictor.run.name!r} does not judge the polarity of aspect terms.")
    judged = []
    for example, answers in zip(examples, predictor.answer(examples), strict=True):
        for aspect in example.aspects:
            tags = answers[Tagging.name].probabilities[term_target(example, aspect).words, 1:]
            sums = tags.sum(0, dtype=float).reshape(len(POLARITIES), -1).sum(1).clip(1e-300)
            shares = dict(zip(POLARITIES, (sums / sums.sum()).tolist(), strict=True))
            judged.append(replace(aspect, polarity=POLARITIES[np.argmax(sums)], probabilities=shares))
    return judged
