"""Sentences that praise one thing and blame another, made by joining two labelled ones with "but"."""

import random
from collections.abc import Sequence
from dataclasses import replace

from absalab.data.example import Aspect, Example, Opinion
from absalab.data.words import Span
from absalab.tasks.opinions import has_opinion_words

_LONGEST = 12  # words
_JOINTS = (", but ", " but ", ", although ", ", and ")


def contrasts(examples: Sequence[Example], count: int) -> list[Example]:
    chooser = random.Random(0)
    short = [example for example in examples if len(example.words) <= _LONGEST and has_opinion_words(example)]
    sides = [[example for example in short if _is_wholly(example, side)] for side in ("positive", "negative")]
    pairs = [chooser.sample([chooser.choice(side) for side in sides], 2) for _ in range(count)]
    return [_joined(first, chooser.choice(_JOINTS), second) for first, second in pairs]


def _is_wholly(example: Example, polarity: str) -> bool:
    return bool(example.aspects) and all(opinion.polarity == polarity for opinion in example.opinions)


def _joined(first: Example, joint: str, second: Example) -> Example:
    last_labelled = max(
        span.end for opinion in first.opinions for span in (opinion.aspect, opinion.words) if span
    )
    opening = first.text[:last_labelled] + first.text[last_labelled:].rstrip(" .!") + joint
    keeps_capital = second.forms[0] == "I" or not second.text[0].isascii()
    ending = second.text if keeps_capital else second.text[0].lower() + second.text[1:]

    def moved(opinion: Opinion) -> Opinion:
        words = opinion.words and Span(*(edge + len(opening) for edge in opinion.words))
        return replace(opinion, words=words)

    aspects = [
        Aspect(
            aspect.start + len(opening),
            aspect.end + len(opening),
            aspect.polarity,
            None,
            tuple(map(moved, aspect.opinions)),
        )
        for aspect in second.aspects
    ]
    return Example.from_text(
        opening + ending,
        aspects=(*first.aspects, *aspects),
        opinions_without_term=(*first.opinions_without_term, *map(moved, second.opinions_without_term)),
        exhaustive=True,
    )
