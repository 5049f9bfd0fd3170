"""Sequences of unequal length, kept as one flat tensor."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


@dataclass(frozen=True)
class Ragged:
    """Moves values between flat `[items, ...]` and padded `[sequences, longest, ...]`."""

    lengths: tuple[int, ...]
    mask: Tensor  # [sequences, longest], true on real items
    slots: Tensor  # [items], each item's place in the flattened mask

    @classmethod
    def of(cls, lengths: Sequence[int], device: torch.device) -> Self:
        mask = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
        return cls(tuple(lengths), mask.to(device), mask.flatten().nonzero()[:, 0].to(device))

    def pad(self, flat: Tensor) -> Tensor:
        padded = flat.new_zeros(self.mask.numel(), *flat.shape[1:]).index_copy(0, self.slots, flat)
        return padded.view(*self.mask.shape, *flat.shape[1:])

    def flatten(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self.slots)

    def recur(self, rnn: nn.RNNBase, padded: Tensor) -> Tensor:
        """A batch-first RNN's outputs, padded with zeros. Neither direction reads the padding."""
        packed = pack_padded_sequence(padded.float(), list(self.lengths), True, enforce_sorted=False)
        with torch.autocast(padded.device.type, enabled=False):  # rounding builds up along a sequence
            return pad_packed_sequence(rnn(packed)[0], batch_first=True)[0]


def mean_by_group(values: Tensor, group: Tensor, groups: int) -> Tensor:
    """`[groups, width]` means of `values [items, width]`. Items of group -1 are left out."""
    sums = values.new_zeros(groups + 1, values.shape[1]).index_add(0, group + 1, values)
    counts = values.new_zeros(groups + 1).index_add(0, group + 1, values.new_ones(len(group)))
    return (sums / counts.clamp(min=1)[:, None])[1:]
