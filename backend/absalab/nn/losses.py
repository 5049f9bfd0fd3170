"""Cross-entropy, and three ways to weight it. p is the gold label's probability, and g = 1 - p."""

from typing import Literal

import torch
from torch import Tensor, nn

Normalisation = Literal["all", "occupied"]


class CrossEntropy(nn.Module):
    """The mean of weight x -log p over the targets whose label is not negative.

    Takes logits `[..., labels]` and labels `[...]`. After a call, `weights` holds each target's weight.
    """

    class_weights: Tensor | None

    def __init__(self, class_weights: Tensor | None = None) -> None:
        super().__init__()
        self.register_buffer("class_weights", class_weights)
        self.weights: Tensor | None = None

    def forward(self, logits: Tensor, labels: Tensor, branches: Tensor | None = None) -> Tensor:
        """With `branches [branches, targets, labels]`, sums their losses under the weights of `logits`."""
        labels = labels.flatten()
        labelled = labels >= 0
        log_p = gold_log_probability(logits.flatten(0, -2), labels)
        weights = self.weigh(-log_p.expm1(), labelled) * labelled
        if self.class_weights is not None:
            weights = weights * self.class_weights[labels.clamp(min=0)]
        self.weights = weights.detach()
        if branches is not None:
            log_p = gold_log_probability(branches, labels).sum(0)
        return -(weights * log_p).sum() / labelled.sum().clamp(min=1)

    def weigh(self, g: Tensor, labelled: Tensor) -> Tensor:
        return torch.ones_like(g)


class FocalLoss(CrossEntropy):
    def __init__(self, gamma: float = 2.0, class_weights: Tensor | None = None) -> None:
        super().__init__(class_weights)
        self.gamma = gamma

    def weigh(self, g: Tensor, labelled: Tensor) -> Tensor:
        return g.clamp(min=1e-12) ** self.gamma  # at g = 0, a gamma under 1 has no finite slope


class GHMLoss(CrossEntropy):
    """Gradient harmonising: a target's weight is N / (M x the running count of its bin of g).

    With `normalise="occupied"`, M counts only the bins that the batch occupies.
    """

    density: Tensor

    def __init__(self, bins: int = 10, momentum: float = 0.75, normalise: Normalisation = "all") -> None:
        super().__init__()
        if bins < 1 or not 0 <= momentum < 1 or normalise not in ("all", "occupied"):
            raise ValueError("GHM needs bins >= 1, 0 <= momentum < 1, and normalise 'all' or 'occupied'.")
        self.bins, self.momentum, self.normalise = bins, momentum, normalise
        self.register_buffer("density", torch.zeros(bins))

    @torch.no_grad()
    def weigh(self, g: Tensor, labelled: Tensor) -> Tensor:
        bin_of = (g.nan_to_num(1.0) * self.bins).long().clamp(0, self.bins - 1)
        counts = g.new_zeros(self.bins).index_add(0, bin_of, labelled.to(g.dtype))
        running = self.density.to(counts)
        density = torch.where(counts > 0, self.momentum * running + (1 - self.momentum) * counts, running)
        if self.training:
            self.density = running.copy_(density)  # in place, or a CUDA graph would not carry it on
        divisor = self.bins if self.normalise == "all" else (counts > 0).sum()
        return torch.where(labelled, counts.sum() / (divisor * density[bin_of]), 0.0)


def gold_log_probability(logits: Tensor, labels: Tensor) -> Tensor:
    """From `logits [..., targets, labels]`, in float32 at least. Negative labels count as 0."""
    log_probabilities = logits.to(torch.promote_types(logits.dtype, torch.float32)).log_softmax(-1)
    return log_probabilities.gather(-1, labels.clamp(min=0).expand(logits.shape[:-1])[..., None])[..., 0]


def inverse_frequencies(counts: Tensor) -> Tensor:
    """Class weights whose mean over the counted targets is 1."""
    return counts.sum() / ((counts > 0).sum() * counts.clamp(min=1))
