"""Imported sequence classifiers: of a text and an aspect, or of a whole text."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from absalab.data.example import Example
from absalab.models.core.model import Scores
from absalab.models.imported.wrapper import Batch, Encoded, Wrapper
from absalab.tasks.base import Target
from absalab.tasks.polarity import TermPolarity, term_target
from absalab.tasks.sentence import SentenceSentiment
from absalab.tasks.windows import context
from absalab.views.base import View, WordWeights


class Classifier(Wrapper):
    auto_class = "AutoModelForSequenceClassification"

    def forward(self, inputs: Batch, embeddings: Tensor | None = None) -> dict[str, Scores]:
        logits, best = self.in_our_labels(torch.stack(self.checkpoint_logits(inputs, embeddings)))
        return {self.tasks[0].name: Scores(logits, best=best)}

    def views(self, example: Example, focus: Target) -> list[View]:
        (sequence,) = self.encode(example)
        maps = self.attention(sequence)
        if maps is None:
            return []
        words = context(example, focus.words)
        matrix = self.self_attention(maps, sequence, words)
        start = self._tokenizer.cls_token_id
        if sequence.fields["input_ids"][0] != start:
            return [matrix]
        from_start = maps[-1, :, 0].mean(0) @ self.spells(sequence, words)
        return [WordWeights("Attention from [CLS]", words, from_start.numpy(force=True)), matrix]


class PairClassifier(Classifier):
    """The text comes first, and the term second. Of too long a text, it reads the term's sentences."""

    def __init__(self, transformer: Any, tokenizer: Any, meanings: Sequence[str]) -> None:
        super().__init__(transformer, tokenizer, meanings)
        self.tasks = (TermPolarity(),)

    def encode(self, example: Example) -> list[Encoded]:
        text_fits = self.fits(example.text)
        sequences = []
        for aspect in example.aspects:
            words = term_target(example, aspect).words
            pair_fits = text_fits and self.fits(example.text, example.term(aspect))
            read = range(len(example.words)) if pair_fits else context(example, words)
            sequences.append(self.sequence(example, read, aspect.span))
        return sequences


class SentenceClassifier(Classifier):
    """Of a text that is too long, it reads the beginning."""

    def __init__(self, transformer: Any, tokenizer: Any, meanings: Sequence[str]) -> None:
        super().__init__(transformer, tokenizer, meanings)
        self.tasks = (SentenceSentiment(with_neutral="neutral" in meanings),)

    def encode(self, example: Example) -> list[Encoded]:
        return [self.sequence(example, range(len(example.words)))]
