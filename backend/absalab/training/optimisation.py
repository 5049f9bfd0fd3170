"""From settings to the optimiser, schedule and precision that they name."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn

from absalab.models.core.model import Model
from absalab.models.core.settings import Training
from absalab.nn.devices import gains_from_bf16
from absalab.nn.encoder import Encoder


def make_optimiser(
    settings: Training, model: Model[Any], loss_parameters: Sequence[nn.Parameter] = ()
) -> torch.optim.Optimizer:
    in_encoder = {p for module in model.modules() if isinstance(module, Encoder) for p in module.parameters()}
    trained = [p for p in model.parameters() if p.requires_grad]
    head_lr = settings.head_lr or settings.lr
    groups = [
        {"params": [p for p in trained if p in in_encoder], "lr": settings.lr},
        {"params": [p for p in trained if p not in in_encoder], "lr": head_lr},
    ]
    if loss_parameters:
        groups.append({"params": loss_parameters, "lr": head_lr, "weight_decay": 0.0})
    rule = {"adamw": torch.optim.AdamW, "adam": torch.optim.Adam, "adagrad": torch.optim.Adagrad}
    fused = settings.optimiser != "adagrad" or model.device.type == "cpu"
    return rule[settings.optimiser](groups, weight_decay=settings.weight_decay, fused=fused)


def rate_factor(settings: Training, steps: int, done: int) -> float:
    """The share of the peak learning rate for the step after `done` of `steps`."""
    warmup = round(settings.warmup * steps)
    if done < warmup:
        return (done + 1) / warmup
    return (steps - done) / max(steps - warmup, 1) if settings.schedule == "linear" else 1.0


def uses_bf16(settings: Training, model: Model[Any]) -> bool:
    if not all(module.allows_bf16 for module in model.modules() if isinstance(module, Encoder)):
        return False
    return gains_from_bf16(model.device) if settings.precision == "auto" else settings.precision == "bf16"


def halve_frozen_layers(model: nn.Module) -> None:
    """Autocast would otherwise convert these weights to bf16 again at every step."""
    for module in model.modules():
        if isinstance(module, nn.Linear) and not module.weight.requires_grad:
            module.bfloat16()
