"""Attention over sentences that lie end to end, so that no dense layer spends time on padding."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from absalab.nn.dropout import dropout as drop

_LANES = 16  # softmax is several times slower on rows that do not fill the CPU's vector registers
_APART = -1e9


@dataclass(frozen=True)
class Packing:
    """Where each piece goes when, for attention alone, the sequences are fitted into rows of equal width."""

    sources: Tensor  # [rows * width], the piece in each slot
    slots: Tensor  # [pieces], the slot of each piece
    mask: Tensor  # [rows, 1, width, width], additive: 0 within a sequence

    @property
    def rows(self) -> int:
        return self.mask.shape[0]

    @property
    def width(self) -> int:
        return self.mask.shape[-1]

    @classmethod
    def of(cls, lengths: Sequence[int], pieces: int, device: torch.device) -> Self:
        """First fit, longest first. Pieces past `sum(lengths)` are filler, to which nothing attends."""
        width = max(lengths) + -max(lengths) % _LANES
        used: list[int] = []
        starts = [0] * len(lengths)
        for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
            row = next((row for row, n in enumerate(used) if n + lengths[index] <= width), len(used))
            if row == len(used):
                used.append(0)
            starts[index] = row * width + used[row]
            used[row] += lengths[index]

        slots = np.concatenate([np.arange(a, a + n) for a, n in zip(starts, lengths, strict=True)])
        sources = np.zeros(len(used) * width, np.int64)
        sources[slots] = np.arange(len(slots))
        sequences = np.full(len(used) * width, -1)
        sequences[slots] = np.repeat(np.arange(len(lengths)), lengths)
        sequence = torch.as_tensor(sequences, device=device).view(-1, 1, width, 1)
        return cls(
            torch.as_tensor(sources, device=device),
            torch.as_tensor(np.pad(slots, (0, pieces - len(slots))), device=device),
            torch.where(sequence == sequence.mT, 0.0, _APART),
        )

    def padded(self, pieces: int, rows: int, width: int) -> Self:
        """The same sequences among more filler."""
        more_rows, wider = rows - self.rows, width - self.width
        return type(self)(
            pad(self.sources.view(self.rows, self.width), (0, wider, 0, more_rows)).flatten(),
            pad(self.slots + self.slots // self.width * wider, (0, pieces - len(self.slots))),
            pad(self.mask, (0, wider, 0, wider, 0, 0, 0, more_rows), value=_APART),
        )


def packed_attention(
    module: nn.Module,
    query: Tensor,  # [1, heads, pieces, head width], like key and value
    key: Tensor,
    value: Tensor,
    packing: Packing,
    scaling: float,
    dropout: float = 0.0,
    **_: Any,
) -> tuple[Tensor, None]:
    """For transformers' attention interface. The stock layers hand `packing` on as their mask."""

    def to_rows(flat: Tensor) -> Tensor:  # [rows, heads, width, head width]
        in_slots = flat.squeeze(0).transpose(0, 1).index_select(0, packing.sources)
        return in_slots.unflatten(0, (packing.rows, packing.width)).transpose(1, 2)

    scores = to_rows(query) @ to_rows(key).mT
    weights = torch.add(packing.mask, scores, alpha=scaling).softmax(-1)  # in float32, as the mask is
    mixed = drop(weights.to(value.dtype), dropout) @ to_rows(value)
    return mixed.transpose(1, 2).flatten(0, 1).index_select(0, packing.slots).unsqueeze(0), None
