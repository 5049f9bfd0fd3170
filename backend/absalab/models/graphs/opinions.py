"""Gold opinion words as a side task, which teaches an aspect's edges where to go."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from absalab.data.example import Aspect, Example, Opinion
from absalab.data.words import Span
from absalab.models.core.model import Gold, Scores
from absalab.nn.graphs import FAR_BELOW
from absalab.tasks.base import UNLABELLED, Answer, Target, Task
from absalab.tasks.polarity import TermPolarity
from absalab.tasks.windows import LONGEST, context

_SHARPNESS = 2


class OpinionWords(Task):
    """A row for each aspect, and a label for each place in the passage that is read to judge it."""

    name = "opinions"
    unit = "term"
    headline = None
    multi_label = True
    labels = tuple(map(str, range(LONGEST)))
    requirement = "aspect terms with their opinion words"

    def targets(self, example: Example) -> list[Target]:
        return TermPolarity().targets(example)

    def gold(self, example: Example) -> list[int]:
        return [UNLABELLED] * len(example.aspects)

    def soft(self, example: Example) -> np.ndarray | None:
        marked = np.zeros((len(example.aspects), LONGEST), np.float32)
        for row, (aspect, target) in enumerate(zip(example.aspects, self.targets(example), strict=True)):
            passage = context(example, target.words)
            words = [word for span in aspect.opinion_words for word in example.words_in(span)]
            marked[row, [word - passage.start for word in words if word in passage]] = 1
        return marked if marked.any() else None

    def annotate(self, example: Example, answer: Answer) -> Example:
        return example


def opinion_loss(scores: Scores, gold: Gold) -> Tensor:
    """Minus the log of the mass on the opinion words, over the aspects that can reach one.

    A sharp softmax stands in for entmax, which gives no gradient to an edge that is 0.
    """
    logits = scores.logits
    if gold.soft is None:
        return logits.new_zeros(())
    is_opinion = (gold.soft == 1) & (logits > FAR_BELOW)
    log_mass = (_SHARPNESS * logits).log_softmax(-1).masked_fill(~is_opinion, FAR_BELOW).logsumexp(-1)
    is_taught = is_opinion.any(-1)
    return -torch.where(is_taught, log_mass, 0).sum() / is_taught.sum().clamp(min=1)


def lend_opinions(examples: Sequence[Example], lenders: Sequence[Example]) -> list[Example]:
    """The examples, with the opinion words that the same aspect of the same sentence has in `lenders`."""
    by_sentence = {lender.overlap_key: lender for lender in lenders}
    return [
        _borrow(example, by_sentence[example.overlap_key]) if example.overlap_key in by_sentence else example
        for example in examples
    ]


def _borrow(example: Example, lender: Example) -> Example:
    """Corpora space and punctuate a sentence differently, so places are matched by counting letters."""
    here, there = example.letters, lender.letters
    if len(here) != len(there):
        return example

    def moved(span: Span) -> Span | None:
        letters = here[np.searchsorted(there, span.start) : np.searchsorted(there, span.end)]
        return Span(letters[0], letters[-1] + 1) if letters else None

    def words_of(span: Span | None) -> range | None:
        return span and example.words_in(span)

    lent = {words_of(moved(aspect.span)): aspect.opinion_words for aspect in lender.aspects}

    def with_opinions(aspect: Aspect) -> Aspect:
        spans = map(moved, lent.get(words_of(aspect.span), ()))
        borrowed = tuple(Opinion(words=span) for span in spans if span)
        return aspect if aspect.opinion_words else replace(aspect, opinions=aspect.opinions + borrowed)

    return replace(example, aspects=tuple(map(with_opinions, example.aspects)))
