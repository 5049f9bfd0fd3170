"""Reading attention weights from any layer, whether or not it hands them out."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from absalab.errors import AbsaError

_SOFTMAXES = (torch.softmax, Tensor.softmax, nn.functional.softmax)


@contextmanager
def recorded_attention(pieces: int) -> Iterator[list[Tensor]]:
    """For one passage: a list that gains `[heads, pieces, pieces]` for each layer that this thread runs."""
    recorder = _SoftmaxRecorder(pieces)
    with recorder:
        yield recorder.maps
    if not recorder.maps:
        raise AbsaError("This encoder has no attention from each word to every other, so none can be shown.")


class _SoftmaxRecorder(TorchFunctionMode):
    """`output_attentions` would miss the layers that a model adds on top of its encoder."""

    def __init__(self, pieces: int) -> None:
        super().__init__()
        self.pieces = pieces
        self.maps: list[Tensor] = []

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        if func in _SOFTMAXES and self._is_attention(result):
            self.maps.append(result.detach()[0, :, : self.pieces, : self.pieces].float())
        return result

    def _is_attention(self, weights: Tensor) -> bool:
        return weights.dim() == 4 and weights.shape[2] == weights.shape[3] >= self.pieces
