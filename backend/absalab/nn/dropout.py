"""Dropout that draws a quarter of the random numbers. Torch's own takes a fifth of a step on a CPU."""

import torch
from torch import Tensor, nn


def dropout(values: Tensor, p: float) -> Tensor:
    if p == 0 or values.device.type != "cpu":
        return nn.functional.dropout(values, p)
    draws = torch.empty((values.numel() + 3) // 4, dtype=torch.int64).random_(-(2**63), None)
    uniform = draws.view(torch.int16)[: values.numel()].view(values.shape)
    # Clamping gives the same 0/1 mask as a comparison would, without the slow kernels for booleans.
    keep = uniform.clamp_(edge := round(p * 2**16) - 2**15 - 1, edge + 1).sub_(edge)
    return values * keep.to(values.dtype).mul_(1 / (1 - p))


class Dropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        return dropout(input, self.p) if self.training else input
