"""Float32 dense layers through oneDNN. Torch would use MKL, which has half the speed on AMD's processors."""

import torch
from torch import Tensor, nn

_FEWEST_WEIGHTS, _FEWEST_ROWS = 100_000, 32  # below these, the conversions cost more than is gained


class Dense(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        gains = input.is_cpu and input.numel() >= _FEWEST_ROWS * self.in_features
        if not gains or input.dtype != torch.float32 or torch.is_autocast_enabled("cpu"):
            return super().forward(input)
        rows = input.flatten(0, -2).to_mkldnn()
        return super().forward(rows).to_dense().unflatten(0, input.shape[:-1])


def use_onednn(model: nn.Module) -> None:
    if torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available():
        for module in model.modules():
            if type(module) is nn.Linear and module.weight.numel() >= _FEWEST_WEIGHTS:
                module.__class__ = Dense
