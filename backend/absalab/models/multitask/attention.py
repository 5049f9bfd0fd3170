"""Aspect attention: a weighted sum of a sentence's states, and the polarity that follows from it."""

import torch
from torch import Tensor, nn

from absalab.data.example import POLARITIES
from absalab.models.multitask.reading import last_states
from absalab.models.multitask.settings import AttentionSettings
from absalab.nn.dropout import Dropout
from absalab.nn.ragged import Ragged

_FARTHEST = 12  # words; beyond it, all distances are alike


class TermDistance(nn.Module):
    """A learned vector for how far a word lies to the left or the right of the term."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.vectors = nn.Embedding(2 * _FARTHEST + 1, width)
        nn.init.zeros_(self.vectors.weight)

    def forward(self, marked: Tensor) -> Tensor:
        """`[targets, longest, width]` from `[targets, longest]`, which is true on the term's words."""
        places = torch.arange(marked.shape[1], device=marked.device)
        first = marked.int().argmax(1, keepdim=True)
        last = first + marked.sum(1, keepdim=True) - 1
        offsets = places - places.clamp(first, last)
        return self.vectors(offsets.clamp(-_FARTHEST, _FARTHEST) + _FARTHEST)


class AspectAttention(nn.Module):
    """The paper's scores, w tanh([W_h H ; W_a v]), give every word the same share of the aspect v.

    The softmax takes that share out again, so the weights are the same for every aspect.
    `joining="sum"` scores w tanh(W_h H + W_a v), in which word and aspect do meet.
    """

    def __init__(self, settings: AttentionSettings, aspect_width: int) -> None:
        super().__init__()
        width, self.joining = settings.hidden, settings.joining
        self.from_state = nn.Linear(width, width, bias=False)
        self.from_aspect = nn.Linear(aspect_width, width)
        self.score = nn.Linear(width if self.joining == "sum" else 2 * width, 1, bias=False)
        self.mix = nn.Linear(2 * width, width, bias=False)  # W_r and W_n, side by side
        self.dropout = Dropout(settings.dropout)
        self.classifier = nn.Linear(width, len(POLARITIES))

    def forward(
        self, states: Tensor, aspects: Tensor, words: Ragged, distances: Tensor | float = 0.0
    ) -> tuple[Tensor, Tensor]:
        """Logits, and weights `[targets, longest]`, from `states [targets, longest, width]`."""
        keys = self.from_state(states) + distances
        state, aspect = torch.broadcast_tensors(keys, self.from_aspect(aspects)[:, None])
        joined = state + aspect if self.joining == "sum" else torch.cat([state, aspect], dim=-1)
        weights = self.score(joined.tanh())[..., 0].masked_fill(~words.mask, -torch.inf).softmax(-1)
        summary = torch.cat([(weights[..., None] * states).sum(1), last_states(states, words)], dim=-1)
        return self.classifier(self.dropout(self.mix(summary).tanh())), weights
