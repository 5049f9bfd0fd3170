"""Edges drawn from HardKuma (Bastings et al. 2019). All in float32: bf16 would round 1 - u to 1."""

import torch
from torch import Tensor

from absalab.analysis.hardkuma import LEFT, RIGHT, masses

SMALLEST, LARGEST = 0.01, 100.0  # of the shapes a and b
_MARGIN = 1e-6


def quantile(u: Tensor, a: Tensor, b: Tensor) -> Tensor:
    """A sample if `u` is uniform, and differentiable in `a` and `b`."""
    u = u.float().clamp(_MARGIN, 1 - _MARGIN)
    # (1 - (1 - u)^(1/b))^(1/a), by logarithms, so that it and its gradient are finite for extreme shapes.
    k = ((-((-u).log1p() / b.float()).expm1()).log() / a.float()).exp()
    return (LEFT + (RIGHT - LEFT) * k).clamp(0, 1)


def mean(a: Tensor, b: Tensor) -> Tensor:
    """b Beta(1 + 1/a, b), the mean before stretching."""
    first, b = 1 + 1 / a.float(), b.float()
    return b * (first.lgamma() + b.lgamma() - (first + b).lgamma()).exp()


def decide(a: Tensor, b: Tensor) -> Tensor:
    """The value at evaluation: the likelier of 0 and 1 where those two pass a half, else the mean."""
    zero, one = masses(a.float(), b.float())
    return torch.where(zero + one > 0.5, (one > zero).float(), mean(a, b))
