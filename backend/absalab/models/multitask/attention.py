"""Aspect attention: a weighted sum of a sentence's states, and the polarity that follows from it."""

import torch
from torch import Tensor, nn

from absalab.data.example import POLARITIES
from absalab.models.multitask.reading import last_states
from absalab.models.multitask.settings import AttentionSettings
from absalab.nn.dropout import Dropout
from absalab.nn.ragged import Ragged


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

    def forward(self, states: Tensor, aspects: Tensor, words: Ragged) -> tuple[Tensor, Tensor]:
        """Logits, and weights `[targets, longest]`, from `states [targets, longest, width]`."""
        state, aspect = torch.broadcast_tensors(self.from_state(states), self.from_aspect(aspects)[:, None])
        joined = state + aspect if self.joining == "sum" else torch.cat([state, aspect], dim=-1)
        weights = self.score(joined.tanh())[..., 0].masked_fill(~words.mask, -torch.inf).softmax(-1)
        summary = torch.cat([(weights[..., None] * states).sum(1), last_states(states, words)], dim=-1)
        return self.classifier(self.dropout(self.mix(summary).tanh())), weights
