"""Cross-entropy, and three ways to weight it. p is the gold label's probability, and g = 1 - p."""

from collections.abc import Callable
from typing import Literal, get_args

import torch
from torch import Tensor, nn

from absalab.nn.class_axis import ClassAxis

Normalisation = Literal["all", "occupied"]
Reduction = Literal["mean", "sum", "none"]


class Loss(nn.Module):
    """What a model's objective calls, with `logits [targets, labels]`, `labels [targets]` and any `branches`.

    A target whose label is negative is left out. After a call, the recorder reads the two attributes.
    """

    weights: Tensor | None = None  # [targets]
    gradients: Tensor | None = None  # [targets], on the gold logit; None where it follows from the weight


class CrossEntropy(Loss):
    """The mean of weight x -log p."""

    class_weights: Tensor | None

    def __init__(self, class_weights: Tensor | None = None) -> None:
        super().__init__()
        self.register_buffer("class_weights", class_weights)

    def forward(self, logits: Tensor, labels: Tensor, branches: Tensor | None = None) -> Tensor:
        return mean_over_labelled(self.target_losses(logits, labels, branches), labels)

    def target_losses(self, logits: Tensor, labels: Tensor, branches: Tensor | None) -> Tensor:
        """With `branches [branches, targets, labels]`, sums their losses under the weights of `logits`."""
        labelled = labels >= 0
        log_p = gold_log_probability(logits, labels)
        g = -log_p.expm1()
        weights = self.weigh(g, labelled) * labelled
        if self.class_weights is not None:
            weights = weights * self.class_weights[labels.clamp(min=0)]
        self.weights = weights.detach()
        if branches is not None:
            log_p = gold_log_probability(branches, labels).sum(0)
        return -(weights * log_p)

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

    With `normalise="occupied"`, M counts only the bins that the batch occupies. Logits are
    `[..., classes]`, or `[batch, classes, ...]` as for torch's losses; `class_dim` says which.
    """

    density: Tensor

    def __init__(
        self,
        bins: int = 10,
        momentum: float = 0.75,
        normalise: Normalisation = "all",
        *,
        ignore_index: int = -100,
        reduction: Reduction = "mean",
        class_dim: int | None = None,
    ) -> None:
        super().__init__()
        if bins < 1 or not 0 <= momentum < 1 or normalise not in ("all", "occupied"):
            raise ValueError("GHM needs bins >= 1, 0 <= momentum < 1, and normalise 'all' or 'occupied'.")
        if reduction not in get_args(Reduction):
            raise ValueError(f"reduction must be 'mean', 'sum' or 'none', not {reduction!r}.")
        self.bins, self.momentum, self.normalise = bins, momentum, normalise
        self.ignore_index, self.reduction, self.class_dim = ignore_index, reduction, class_dim
        self._class_axis = ClassAxis(class_dim)
        self.register_buffer("density", torch.zeros(bins))

    def forward(self, logits: Tensor, labels: Tensor, branches: Tensor | None = None) -> Tensor:
        logits = self._class_axis.flatten(logits, labels)  # [targets, classes]
        if self.ignore_index >= 0:  # a negative label is left out in any case
            labels = labels.long().masked_fill(labels == self.ignore_index, -1)
        losses = self.target_losses(logits, labels.flatten(), branches)
        if self.reduction == "none":
            return losses.view(labels.shape)
        return losses.sum() if self.reduction == "sum" else mean_over_labelled(losses, labels)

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


# By the `loss` setting. A parameter gets the setting of its name, or the training set's `class_counts`.
# Any torch module will do: one that is not a `Loss` is treated as a user's is.
BUILT_IN: dict[str, Callable[..., nn.Module]] = {
    "ce": lambda: CrossEntropy(),
    "weighted": lambda class_counts: CrossEntropy(inverse_frequencies(class_counts)),
    "focal": lambda gamma, balance, class_counts: FocalLoss(
        gamma, inverse_frequencies(class_counts) if balance else None
    ),
    "ghm": lambda bins, momentum, normalise: GHMLoss(bins, momentum, normalise),
}


def mean_over_labelled(losses: Tensor, labels: Tensor) -> Tensor:
    return losses.sum() / (labels >= 0).sum().clamp(min=1)


def gold_log_probability(logits: Tensor, labels: Tensor) -> Tensor:
    """From `logits [..., targets, labels]`, in float32 at least. Negative labels count as 0."""
    log_probabilities = logits.to(torch.promote_types(logits.dtype, torch.float32)).log_softmax(-1)
    gold = labels.clamp(min=0).expand(logits.shape[:-1])
    return log_probabilities.gather(-1, gold[..., None])[..., 0]


def inverse_frequencies(counts: Tensor) -> Tensor:
    """Class weights whose mean over the counted targets is 1."""
    return counts.sum() / ((counts > 0).sum().clamp(min=1) * counts.clamp(min=1))
