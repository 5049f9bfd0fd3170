"""A model's views of one aspect, as plain data."""

import re
from dataclasses import replace
from typing import Any

from absalab.data.example import Aspect, Category, Example
from absalab.data.jsonl import to_record
from absalab.errors import AbsaError
from absalab.inference.pipeline import Pipeline
from absalab.tasks.base import Target
from absalab.tasks.polarity import term_target


def inspect(pipeline: Pipeline, text: str, aspect: str | None, category: str | None) -> dict[str, Any]:
    """With neither an aspect nor a category, looks at the first aspect found, or else at the whole text."""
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
    predicted = pipeline.analyse([example])[0]
    known = example.aspects or (() if category else predicted.aspects)
    focus = term_target(example, known[0]) if known else Target(0, len(example.words), category)
    return {
        "run": pipeline.predictor.run.name,
        **to_record(predicted),
        "words": [{"start": w.start, "end": w.end, "word": example.term(w)} for w in example.words],
        "focus": {**example.span_of(focus.words)._asdict(), "category": category},
        "views": [view.as_data() for view in pipeline.predictor.views(example, focus)],
    }


def locate(example: Example, aspect: str) -> Aspect:
    """The span that `START:END` names, or a term's first mention in whole words."""
    if offsets := re.fullmatch(r"\s*(-?\d+)\s*:\s*(-?\d+)\s*", aspect):
        given = Aspect(int(offsets[1]), int(offsets[2]))
        term_target(example, given)
        return given
    words, term = ([form.lower() for form in e.forms] for e in (example, Example.from_text(aspect)))
    for first in range(len(words) if term else 0):
        if words[first : first + len(term)] == term:
            return Aspect(*example.span_of(range(first, first + len(term))))
    raise AbsaError(f"The term {aspect!r} is not in the text.")
