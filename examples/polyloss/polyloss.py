"""Poly-1 of Leng et al., "PolyLoss" (ICLR 2022): cross-entropy plus epsilon times 1 - p."""

from torch import Tensor, nn


class PolyLoss(nn.Module):
    def __init__(self, epsilon: float = 2.0) -> None:
        super().__init__()
        self.epsilon = epsilon

    def forward(self, logits: Tensor, labels: Tensor) -> Tensor:
        cross_entropy = nn.functional.cross_entropy(logits, labels, reduction="none")  # [targets]
        p = (-cross_entropy).exp()
        return cross_entropy + self.epsilon * (1 - p)
