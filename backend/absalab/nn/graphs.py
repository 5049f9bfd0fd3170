"""Layers that induce a graph over a sentence's words, and the convolution that mixes two graphs.

A graph is `[sentences, words, words]`. Row i says which words word i reads from, and adds up to 1 at most.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from absalab.analysis.hardkuma import masses
from absalab.nn import hardkuma

HEADS = 8
REACH = 10  # words; greater distances share its bias
FAR_BELOW = -1e4  # not -inf, which entmax would square and subtract


class Induced(NamedTuple):
    weights: Tensor
    kuma: Tensor | None = None  # [sentences, 3, words, words]: a, b, and the edge before rows are divided


def divide_rows(edges: Tensor) -> Tensor:
    return edges / edges.sum(-1, keepdim=True).clamp(min=1)


class AttentionGraph(nn.Module):
    """The mean of eight attention heads, under softmax or a sparse stand-in for it."""

    def __init__(self, width: int, normalise: Callable[[Tensor, int], Tensor]) -> None:
        super().__init__()
        self.query = nn.Linear(width, width, bias=False)
        self.key = nn.Linear(width, width, bias=False)
        self.normalise = normalise

    def forward(self, words: Tensor, mask: Tensor) -> Induced:
        query, key = (f(words).unflatten(-1, (HEADS, -1)).transpose(1, 2) for f in (self.query, self.key))
        scores = (query @ key.mT).float() * query.shape[-1] ** -0.5  # [sentences, heads, words, words]
        return Induced(self.normalise(scores.masked_fill(~mask[:, None, None], FAR_BELOW), -1).mean(1))


class _Affine(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gain = nn.Parameter(torch.ones(1))
        self.shift = nn.Parameter(torch.zeros(1))

    def forward(self, scores: Tensor) -> Tensor:
        return self.gain * scores + self.shift


class KumaShape(nn.Module):
    """One of HardKuma's two shapes, for every pair of words."""

    def __init__(self, width: int, residual: bool = False, rescale: bool = False) -> None:
        super().__init__()
        self.residual = residual
        # Standardised scores have a fixed mean and spread, so without this most edges cannot move to 0.
        self.rescale = _Affine() if rescale else nn.Identity()
        self.attention = nn.MultiheadAttention(width, HEADS, batch_first=True)
        self.feed_forward = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))
        self.norm = nn.LayerNorm(width)

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        mixed, _ = self.attention(words, words, words, ~mask, need_weights=False)
        if self.residual:
            mixed = mixed + words
        mixed = self.feed_forward(mixed) + mixed
        with torch.autocast(words.device.type, enabled=False):  # the products differ in their last digits
            states = self.norm(mixed.float())
            scores = _standardise(states @ states.mT, mask[:, :, None] & mask[:, None])
        return nn.functional.softplus(self.rescale(scores)).clamp(hardkuma.SMALLEST, hardkuma.LARGEST)


class KumaGraph(nn.Module):
    def __init__(self, width: int, residual: bool = False, rescale: bool = False) -> None:
        super().__init__()
        self.a = KumaShape(width, residual, rescale)
        self.b = KumaShape(width, residual, rescale)

    def forward(self, words: Tensor, mask: Tensor) -> Induced:
        a, b = self.a(words, mask), self.b(words, mask)
        edges = hardkuma.quantile(torch.rand_like(a), a, b) if self.training else hardkuma.decide(a, b)
        return Induced(divide_rows(edges * mask[:, None]), torch.stack([a, b, edges], 1))


def expected_density(kuma: Tensor, mask: Tensor) -> Tensor:
    """`[sentences]`: the expected share of edges that are not 0, which is the L0 norm over its largest."""
    a, b, _ = kuma.unbind(1)
    zero, _ = masses(a, b)
    real = mask[:, :, None] & mask[:, None]
    return ((1 - zero) * real).sum((1, 2)) / real.sum((1, 2))


class EdgeScores(nn.Module):
    """Scores each pair of words by their states, their signed distance and their distance in the parse."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width, bias=False)
        self.by_offset = nn.Parameter(torch.zeros(2 * REACH + 1))  # from REACH words before to REACH after
        self.by_parse = nn.Parameter(torch.zeros(2))  # one step apart, two steps apart

    def forward(self, words: Tensor, dependency: Tensor) -> Tensor:
        by_state = (self.query(words) @ self.key(words).mT).float() * words.shape[-1] ** -0.5
        place = torch.arange(words.shape[1], device=words.device)
        offsets = (place - place[:, None]).clamp(-REACH, REACH)
        one_step = dependency > 0
        two_steps = (dependency @ dependency > 0) & ~one_step
        by_parse = self.by_parse[0] * one_step + self.by_parse[1] * two_steps
        return by_state + self.by_offset[offsets + REACH] + by_parse


class GatedConvolution(nn.Module):
    """A step along the dependency graph, of which a gate hands a share of up to `mix` to the latent graph."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight = nn.Linear(width, width, bias=False)
        self.bias = nn.Parameter(torch.zeros(width))

    def forward(
        self, words: Tensor, dependency: Tensor, latent: Tensor | None, mix: float
    ) -> tuple[Tensor, Tensor | None]:
        """The new word vectors, and the gate, both `[sentences, words, width]`."""
        messages = self.weight(words)
        by_parse = dependency @ messages
        if latent is None:
            return (by_parse + self.bias).relu(), None
        by_latent = latent @ messages
        gate = by_latent.sigmoid()
        return (by_parse + mix * gate * (by_latent - by_parse) + self.bias).relu(), gate


def _standardise(scores: Tensor, real: Tensor) -> Tensor:
    pairs = real.sum((1, 2), keepdim=True)
    centred = (scores - (scores * real).sum((1, 2), keepdim=True) / pairs) * real
    return centred * (centred.square().sum((1, 2), keepdim=True) / pairs + 1e-4).rsqrt()
