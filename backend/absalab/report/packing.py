"""An analyser's answers as arrays of offsets, which hold no text. Only what a report needs is kept."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from absalab.data.example import CONFLICT, POLARITIES, Aspect, Example, Opinion
from absalab.data.words import Span
from absalab.report.cache import Arrays

_LABELS = (None, *POLARITIES, CONFLICT)
_NO_SPAN = (-1, -1)


def pack(answers: Sequence[Example]) -> Arrays:
    aspects, chances, opinions = [], [], []
    for text, answer in enumerate(answers):
        for aspect in answer.aspects:
            aspects.append((text, *aspect.span, _LABELS.index(aspect.polarity)))
            chances.append([(aspect.probabilities or {}).get(polarity, np.nan) for polarity in POLARITIES])
        stated = [opinion for aspect in answer.aspects for opinion in aspect.opinions]
        for opinion in (*stated, *answer.opinions_without_term):
            spans = (*(opinion.aspect or _NO_SPAN), *(opinion.words or _NO_SPAN))
            opinions.append((text, *spans, _LABELS.index(opinion.polarity)))
    return {
        "aspects": np.array(aspects, np.int32),
        "probabilities": np.array(chances, np.float32),
        "opinions": np.array(opinions, np.int32),
        "sentiments": np.array([_LABELS.index(answer.sentiment) for answer in answers], np.int8),
    }


def unpack(texts: Sequence[str], arrays: Arrays) -> list[Example]:
    opinions: defaultdict[tuple[int, Span | None], list[Opinion]] = defaultdict(list)
    for text, *offsets, label in arrays["opinions"].tolist():
        term, words = _span(*offsets[:2]), _span(*offsets[2:])
        opinions[text, term].append(Opinion(term, words, polarity=_LABELS[label]))
    aspects: defaultdict[int, list[Aspect]] = defaultdict(list)
    rows = zip(arrays["aspects"].tolist(), arrays["probabilities"].tolist(), strict=True)
    for (text, start, end, label), chances in rows:
        known = {
            polarity: chance for polarity, chance in zip(POLARITIES, chances, strict=True) if chance >= 0
        }
        stated = tuple(opinions[text, Span(start, end)])
        aspects[text].append(Aspect(start, end, _LABELS[label], opinions=stated, probabilities=known or None))
    return [
        Example.from_text(
            text,
            aspects=tuple(aspects[place]),
            opinions_without_term=tuple(opinions[place, None]),
            sentiment=_LABELS[label],
        )
        for place, (text, label) in enumerate(zip(texts, arrays["sentiments"].tolist(), strict=True))
    ]


def _span(start: int, end: int) -> Span | None:
    return None if start < 0 else Span(start, end)
