"""A user's torch module as the loss. Its formula is unknown, so autograd tells where its gradient goes."""

import torch
from torch import Tensor, nn

from absalab.errors import AbsaError, first_line
from absalab.nn.losses import Loss, gold_log_probability

_ROUNDING = 1e-6  # of a gradient in float32


class LossError(AbsaError):
    """A fault in a user's loss."""


class ModuleLoss(Loss):
    """The module sees only labelled targets, in float32, and returns one number or one for each target.

    A target's gradient is its size on the gold logit, times the number of targets: g, under cross-entropy.
    Its weight is that gradient over cross-entropy's.
    """

    def __init__(self, module: nn.Module, title: str) -> None:
        super().__init__()
        self.module, self._title = module, title

    def forward(self, logits: Tensor, labels: Tensor, branches: Tensor | None = None) -> Tensor:
        """With `branches [branches, targets, labels]`, sums the module's loss on each of them."""
        labelled = labels >= 0
        self.gradients = torch.zeros(len(labels), device=labels.device)
        self.weights = torch.zeros_like(self.gradients)
        if not labelled.any():
            return logits[labelled].float().sum()  # 0, but part of the graph

        branches = logits[None] if branches is None else branches
        branches, labels = branches[:, labelled].float(), labels[labelled]
        losses, gradients = zip(*(self._measure(branch, labels) for branch in branches), strict=True)
        gradient = torch.stack(gradients).mean(0)  # [labelled targets]
        g = -gold_log_probability(branches.detach(), labels).expm1().mean(0)
        self.gradients[labelled] = gradient
        self.weights[labelled] = _weights(gradient, g)
        return torch.stack(losses).sum()

    def _measure(self, logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """The loss, and each target's gradient."""
        loss = self._reduce(self._call(logits, labels), len(labels))
        gradient = self._differentiate(loss, logits)  # [targets, labels]
        if logits.isfinite().all():  # otherwise the model has diverged, and the loss is not to blame
            if not loss.isfinite():
                raise self._fault(f"returned {loss.item()} for finite logits. Does it take the log of 0?")
            if not gradient.isfinite().all():
                raise self._fault("has a gradient that is NaN or infinite. Does it take a root or log of 0?")
        on_gold = gradient.gather(1, labels[:, None])[:, 0]
        return loss, len(labels) * on_gold.abs()

    def _call(self, logits: Tensor, labels: Tensor) -> object:
        try:
            return self.module(logits.clone(), labels.clone())  # it may change its arguments in place
        except Exception as error:
            given = f"logits {list(logits.shape)} and labels {list(labels.shape)}"
            raise self._fault(f"failed on {given}: {first_line(error)}") from error

    def _reduce(self, returned: object, targets: int) -> Tensor:
        if not isinstance(returned, Tensor):
            raise self._fault(f"must return a tensor, not {type(returned).__name__}.")
        if returned.shape not in ((), (1,), (targets,)):
            wanted = f"one number, or one for each of the {targets} targets"
            raise self._fault(f"returned the shape {list(returned.shape)}. It must return {wanted}.")
        return returned.float().mean()

    def _differentiate(self, loss: Tensor, logits: Tensor) -> Tensor:
        gradient = None
        if loss.requires_grad:
            try:
                (gradient,) = torch.autograd.grad(loss, logits, retain_graph=True, allow_unused=True)
            except RuntimeError as error:
                raise self._fault(f"cannot be differentiated: {first_line(error)}") from error
        if gradient is None:
            raise self._fault(
                "has no gradient in the logits. Look for detach, item, argmax or no_grad in it."
            )
        return gradient

    def _fault(self, what: str) -> LossError:
        return LossError(f"The loss {self._title} {what}")


def _weights(gradient: Tensor, g: Tensor) -> Tensor:
    is_cross_entropy = torch.allclose(gradient, g, atol=_ROUNDING)
    return torch.ones_like(g) if is_cross_entropy else gradient / g.clamp(min=_ROUNDING)
