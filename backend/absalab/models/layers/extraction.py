"""Aspect extraction: B, I or O for each word, under a CRF."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import cast

import torch
from torch import Tensor

from absalab.data.example import Example
from absalab.models.core.model import Gold, LossPart, Scores
from absalab.models.core.settings import EncoderSettings
from absalab.models.layers.aggregation import Aggregator
from absalab.nn.crf import CRF
from absalab.nn.encoder import Passage, Pieces
from absalab.nn.losses import Loss
from absalab.nn.ragged import Ragged
from absalab.tasks.base import Target
from absalab.tasks.tagging import Tagging
from absalab.tasks.windows import windows
from absalab.views.base import SelfAttention, View, WordLabels
from absalab.views.layers import Transitions, Wiring


@dataclass(frozen=True, kw_only=True)
class ChainScores(Scores):
    """`logits` are the log marginals of the branches' mean emissions."""

    emissions: Tensor  # [branches, chains, length, tags]
    chains: Ragged


class Extractor(Aggregator):
    def __init__(self, settings: EncoderSettings, wiring: Wiring) -> None:
        super().__init__(settings, wiring, Tagging("bio", with_polarity=False))
        self.crf = CRF(len(self.tasks[0].labels))

    def prepare(self, examples: Sequence[Example]) -> Pieces:
        return self.encoder.prepare([Passage(e, window) for e in examples for window in windows(e)])

    def read_at(self, inputs: Pieces) -> Tensor:
        return inputs.firsts

    def forward(self, inputs: Pieces, embeddings: Tensor | None = None) -> dict[str, Scores]:
        chains = inputs.words
        emissions = torch.stack([chains.pad(branch) for branch in self.branch_logits(inputs, embeddings)])
        mean = emissions.mean(0)
        marginals = chains.flatten(self.crf.log_marginals(mean, chains.mask))
        best = None if self.training else self.crf.best(mean, chains.mask)
        return {Tagging.name: ChainScores(marginals, best=best, emissions=emissions, chains=chains)}

    def objective(self, losses: Mapping[str, Loss]) -> list[LossPart]:
        return [LossPart(Tagging.name, partial(self._likelihood_loss, losses[Tagging.name]))]

    def _likelihood_loss(self, loss: Loss, scores: Scores, gold: Gold) -> Tensor:
        """The branches' negative log-likelihoods, word by word, weighted by the g of the word's marginal."""
        scores = cast(ChainScores, scores)
        tags = scores.chains.pad(gold.labels.clamp(min=0))
        conditionals = self.crf.log_conditionals(scores.emissions, tags, scores.chains.mask)
        return loss(scores.logits, gold.labels, torch.stack([scores.chains.flatten(c) for c in conditionals]))

    def views(self, example: Example, focus: Target) -> list[View]:
        passage = Passage(example, next(window for window in windows(example) if focus.first in window))
        words, labels = passage.words, self.tasks[0].labels
        scores = cast(ChainScores, self(self.encoder.prepare([passage]))[Tagging.name])
        alone = self.crf.log_marginals(scores.emissions, scores.chains.mask)[:, 0]
        moves = (self.crf.transitions, self.crf.start_transitions, self.crf.end_transitions)
        return [
            WordLabels("Tags", words, labels, scores.logits.exp().numpy(force=True)),
            self.branch_view(words, alone.exp(), scores.logits.exp()),
            Transitions("CRF transitions", words, labels, *(move.numpy(force=True).copy() for move in moves)),
            SelfAttention("Self-attention", words, self.encoder.attention(passage)),
        ]
