"""Aspect polarity: the sentence and its marked aspect as a pair, read at [CLS]."""

from collections.abc import Sequence

import torch
from torch import Tensor

from absalab.data.example import Example
from absalab.models.core.model import Scores
from absalab.models.core.portable import PortableForm
from absalab.models.core.settings import EncoderSettings
from absalab.models.layers.aggregation import Aggregator
from absalab.nn.encoder import Passage, Pieces, recorded_attention
from absalab.tasks.base import Target
from absalab.tasks.polarity import TermPolarity
from absalab.tasks.windows import context
from absalab.views.base import SelfAttention, View, WordWeights
from absalab.views.layers import Wiring


class Classifier(Aggregator):
    def __init__(self, settings: EncoderSettings, wiring: Wiring) -> None:
        super().__init__(settings, wiring, TermPolarity())

    def prepare(self, examples: Sequence[Example]) -> Pieces:
        return self.encoder.prepare(
            [_passage(e, term) for e in examples for term in self.tasks[0].targets(e)]
        )

    def in_fixed_shapes(self, inputs: Pieces) -> Pieces | None:
        return self.encoder.in_fixed_shapes(inputs)

    def read_at(self, inputs: Pieces) -> Tensor:
        return inputs.starts

    def forward(self, inputs: Pieces, embeddings: Tensor | None = None) -> dict[str, Scores]:
        branches = self.branch_logits(inputs, embeddings)
        return {TermPolarity.name: Scores(branches.mean(0), branches)}

    def portable_form(self) -> PortableForm | None:
        return None if self.added else PortableForm(self.encoder, self.classifier)

    def views(self, example: Example, focus: Target) -> list[View]:
        passage = _passage(example, focus)
        pieces = self.encoder.prepare([passage])
        with recorded_attention(len(pieces.ids)) as maps:
            branches = self.branch_logits(pieces)
        from_start = torch.stack(maps[-len(branches) :])[:, :, 0].mean((0, 1))  # the classifier's own layers
        spelt = pieces.word >= 0
        weights = from_start.new_zeros(len(passage.words)).index_add(0, pieces.word[spelt], from_start[spelt])
        return [
            WordWeights("Attention from [CLS]", passage.words, weights.numpy(force=True)),
            self.branch_view(passage.words, branches.softmax(-1), branches.mean(0).softmax(-1)),
            SelfAttention("Self-attention", passage.words, self.encoder.attention(passage)),
        ]


def _passage(example: Example, term: Target) -> Passage:
    words = context(example, term.words)
    return Passage(example, words, range(term.first, min(term.stop, words.stop)))
