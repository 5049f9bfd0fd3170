"""A model's views of one aspect, as plain data."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from absalab.data.example import Aspect, Category, Example
from absalab.data.jsonl import to_record
from absalab.errors import AbsaError
from absalab.inference.pipeline import Pipeline
from absalab.inference.targets import mentions
from absalab.tasks.base import Target
from absalab.tasks.polarity import term_target


class Asked(NamedTuple):
    example: Example
    predicted: Example
    focus: Target


def ask(pipeline: Pipeline, text: str, aspect: str | None, category: str | None) -> Asked:
    """With neither an aspect nor a category, the focus is the first aspect found, or else the whole text."""
    example = Example.from_text(text)
    if not example.words:
        raise AbsaError("The text has no words to inspect.")
    if aspect and category:
        raise AbsaError("Give an aspect or a category, not both.")
    if aspect:
        example = replace(example, aspects=(locate(example, aspect),))
    if category:
        category = category.lower()
        example = replace(example, categories=(Category(category),))
    (predicted,) = pipeline.annotate([example])
    known = example.aspects or (() if category else predicted.aspects)
    focus = term_target(example, known[0]) if known else Target(0, len(example.words), category)
    return Asked(example, predicted, focus)


def inspect(pipeline: Pipeline, text: str, aspect: str | None, category: str | None) -> dict[str, Any]:
    example, predicted, focus = ask(pipeline, text, aspect, category)
    return {
        "run": pipeline.name,
        **to_record(predicted),
        "words": [{**word._asdict(), "word": example.term(word)} for word in example.words],
        "focus": {**example.span_of(focus.words)._asdict(), "category": focus.category},
        "views": [view.as_data() for view in pipeline.predictor.views(example, focus)],
    }


def explanation_table(pipeline: Pipeline, asked: Asked) -> pd.DataFrame:
    """A row for each word that the answer rests on. `attention` is left out if the model has none."""
    from absalab.inference.attribution import explain_answer

    explanation = explain_answer(pipeline.predictor, asked.example, asked.focus)
    views = zip(("attention", "integrated_gradients", "occlusion"), explanation, strict=True)
    weights = pd.DataFrame({method: pd.Series(view.weights, view.words) for method, view in views if view})
    spans = [asked.example.words[index] for index in weights.index]
    words = pd.DataFrame(spans, weights.index).assign(in_aspect=weights.index.isin(asked.focus.words))
    words.insert(0, "word", list(map(asked.example.term, spans)))
    return words.join(weights).assign(label=explanation.gradients.label)


def locate(example: Example, aspect: str) -> Aspect:
    """The span that `START:END` names, or a term's first mention in whole words."""
    if offsets := re.fullmatch(r"\s*(-?\d+)\s*:\s*(-?\d+)\s*", aspect):
        given = Aspect(int(offsets[1]), int(offsets[2]))
        term_target(example, given)
        return given
    found = mentions(example, [aspect])
    if not found:
        raise AbsaError(f"The term {aspect!r} is not in the text.")
    return found[0]
