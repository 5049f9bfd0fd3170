"""An imported token classifier. A word takes the likeliest label of its first piece."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from absalab.data.example import POLARITIES, Example
from absalab.data.words import Span
from absalab.models.core.model import Scores
from absalab.models.imported.wrapper import IMPOSSIBLE, Batch, Encoded, Wrapper, stretch
from absalab.tasks.base import Answer, Target
from absalab.tasks.tagging import Tagging
from absalab.tasks.windows import windows
from absalab.views.base import View, WordLabels

_POLARITY_OF = {polarity[:3].upper(): polarity for polarity in POLARITIES}


class GreedyTagging(Tagging):
    """As transformers tags: a text at once if it fits, and each term with the polarity that its tags name."""

    def __init__(self, tags: Sequence[str], fits: Callable[[str], bool]) -> None:
        marks_ends = any(tag[0] in "ES" for tag in tags)
        super().__init__("bioes" if marks_ends else "bio", with_polarity=any("-" in tag for tag in tags))
        self._fits = fits

    def windows(self, example: Example) -> list[range]:
        whole = range(len(example.words))
        return [whole] if self._fits(example.term(stretch(example, whole))) else windows(example)

    def annotate(self, example: Example, answer: Answer) -> Example:
        annotated = super().annotate(example, answer)
        if not self.with_polarity:
            return annotated
        tags = answer.labels.tolist()
        first_tags = [self.labels[tags[words.start]] for words in self.terms(tags)]
        aspects = [
            replace(aspect, polarity=_POLARITY_OF[tag[2:]])
            for aspect, tag in zip(annotated.aspects, first_tags, strict=True)
        ]
        return replace(annotated, aspects=tuple(aspects))


class Tagger(Wrapper):
    auto_class = "AutoModelForTokenClassification"

    def __init__(self, transformer: Any, tokenizer: Any, meanings: Sequence[str]) -> None:
        super().__init__(transformer, tokenizer, meanings)
        self._task = GreedyTagging(meanings, self.fits)
        self.tasks = (self._task,)

    def in_own_words(self, example: Example) -> Example:
        """Its tokenizer's words. Where those run on into punctuation, they are parted from it."""
        encoding = self.tokenize(example.text, add_special_tokens=False)
        words: list[Span] = []
        before = None
        for word_id, (start, end) in zip(encoding.word_ids(), encoding["offset_mapping"], strict=True):
            piece = example.text[start:end]
            start += len(piece) - len(piece.lstrip())
            if start == end:
                continue
            kind = (word_id, any(map(str.isalnum, piece)))
            if words and (kind == before or start < words[-1].end):  # bytes of one letter have its offsets
                words[-1] = Span(words[-1].start, end)
            else:
                words.append(Span(start, end))
            before = kind
        return replace(example, words=tuple(words))

    def encode(self, example: Example) -> list[Encoded]:
        return [self.sequence(example, window) for window in self._task.windows(example)]

    def forward(self, inputs: Batch, embeddings: Tensor | None = None) -> dict[str, Scores]:
        by_piece = self.checkpoint_logits(inputs, embeddings)
        by_word = [self._by_word(*pair) for pair in zip(inputs.sequences, by_piece, strict=True)]
        logits, best = self.in_our_labels(torch.cat(by_word))
        return {Tagging.name: Scores(logits, best=best)}

    def views(self, example: Example, focus: Target) -> list[View]:
        read = next(window for window in self._task.windows(example) if focus.first in window)
        shown = next(window for window in windows(example) if focus.first in window)
        sequence = self.sequence(example, read)
        logits = self(Batch([sequence], torch.empty(0)))[Tagging.name].logits
        tags = logits[shown.start - read.start : shown.stop - read.start].softmax(-1).numpy(force=True)
        maps = self.attention(sequence)
        matrix = [] if maps is None else [self.self_attention(maps, sequence, shown)]
        return [WordLabels("Tags", shown, self._task.labels, tags), *matrix]

    def _by_word(self, sequence: Encoded, logits: Tensor) -> Tensor:
        """`[words, its labels]` from `[pieces, its labels]`. A word that has no piece is outside any term."""
        first_piece: dict[int, int] = {}
        for piece, words in enumerate(sequence.spelt):
            for word in words:
                first_piece.setdefault(word, piece)
        outside = logits.new_tensor([[0 if tag == "O" else IMPOSSIBLE for tag in self._meanings]])
        return torch.cat([logits, outside])[[first_piece.get(word, -1) for word in sequence.words]]
