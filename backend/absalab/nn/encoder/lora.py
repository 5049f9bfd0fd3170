"""LoRA adapters: adding them for training, and folding them in afterwards."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from absalab.errors import AbsaError


def add_adapters(module: nn.Module, rank: int) -> None:
    """Freeze the module and give each of its dense layers a LoRA adapter."""
    from peft import LoraConfig, inject_adapter_in_model

    dense = [name for name, child in module.named_modules() if isinstance(child, nn.Linear)]
    if not dense:
        raise AbsaError(
            "This encoder has no dense layer for LoRA to adapt. Train all its weights, with rank=0."
        )
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=rank, target_modules=dense), module)
    for child in module.modules():
        if hasattr(child, "lora_A"):
            child.__dict__["forward"] = partial(_adapted_forward, child)


def merge_adapters(module: nn.Module) -> None:
    """Fold the adapters into their layers, for a model that is done with training."""
    for parent in list(module.modules()):
        for name, child in parent.named_children():
            if hasattr(child, "lora_A"):
                adapted: Any = child
                adapted.merge()
                setattr(parent, name, adapted.get_base_layer())


def _adapted_forward(layer: Any, inputs: Tensor) -> Tensor:
    """peft's sum for a scale of 1, less its three further passes over the output and its casts to float32."""
    rows = inputs.flatten(0, -2)
    # [rank, outputs]. Without the copy, the backward pass takes one of MKL's slow paths on AMD processors.
    up = layer.lora_B.default.weight.T.contiguous()
    outputs = torch.addmm(layer.base_layer(rows), layer.lora_A.default(rows), up)
    return outputs.unflatten(0, inputs.shape[:-1])
