"""The polarity of given terms, from any run that can give one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from absalab.data.example import POLARITIES, Aspect, Example
from absalab.errors import AbsaError
from absalab.tasks.polarity import term_target
from absalab.tasks.tagging import Tagging

if TYPE_CHECKING:
    from absalab.inference.predictor import Predictor


def judge_terms(predictor: "Predictor", examples: Sequence[Example], fast: bool = False) -> list[Example]:
    """The examples, with the run's answer for each of their terms."""
    abilities = predictor.run.abilities
    if not abilities.answers_for_a_term:
        raise AbsaError(f"Run {predictor.run.name!r} does not judge the polarity of aspect terms.")
    if abilities.needs_terms:
        return predictor.annotate(examples, fast)
    if abilities.judges_terms:
        return _by_tags(predictor, examples, fast)
    return [_by_whole_text(example) for example in predictor.annotate(examples, fast)]


def judge(predictor: "Predictor", examples: Sequence[Example]) -> list[Aspect]:
    """Every aspect of the examples, in order, with the run's answer."""
    return [aspect for example in judge_terms(predictor, examples) for aspect in example.aspects]


def _by_tags(predictor: "Predictor", examples: Sequence[Example], fast: bool) -> list[Example]:
    """A tagger is told that the words are a term: its tags over them are added up by polarity, without O."""
    judged = []
    for example, answers in zip(examples, predictor.answer(examples, fast), strict=True):
        tags = answers[Tagging.name].probabilities  # [words, tags]
        aspects = [_pooled(aspect, tags[term_target(example, aspect).words]) for aspect in example.aspects]
        example = replace(example, aspects=tuple(aspects))
        for task in predictor.tasks[1:] if example.words else ():  # opinion words, if it finds them
            example = task.annotate(example, answers[task.name])
        judged.append(example)
    return judged


def _pooled(aspect: Aspect, tags: np.ndarray) -> Aspect:
    by_tag = tags[:, 1:].sum(0, dtype=float)
    by_polarity = by_tag.reshape(len(POLARITIES), -1).sum(1).clip(1e-300)
    shares = dict(zip(POLARITIES, (by_polarity / by_polarity.sum()).tolist(), strict=True))
    return replace(aspect, polarity=POLARITIES[by_polarity.argmax()], probabilities=shares)


def _by_whole_text(answered: Example) -> Example:
    aspects = [
        replace(aspect, polarity=answered.sentiment, probabilities=answered.soft_sentiment)
        for aspect in answered.aspects
    ]
    return replace(answered, aspects=tuple(aspects))
