"""From spelt passages to the arrays that the graph reads.

Passages lie end to end, so no dense layer works on padding. For attention alone each has a padded row.
A row's length depends on its own passage only, so not even the rounding of an answer depends on its batch.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from absalab.nn.passages import NO_WORD, Group

_ROW_STEP = 8  # a row's length is a multiple of this
# Padding repeats its passage's first piece, with this added to its attention score. That leaves it a weight
# below 1e-13. A larger number would make subnormal weights, on which softmax takes five times as long.
_APART = np.float32(-30)


class Spelt(NamedTuple):
    """One passage."""

    ids: list[int]
    second_half: int  # where it begins, or the passage's length
    firsts: list[int]  # each word's first piece
    counts: list[int]  # each word's number of pieces

    @classmethod
    def of(cls, groups: list[Group]) -> Self:
        ids: list[int] = []
        firsts, counts = [], []
        second_half = 0
        for pieces, word, segment in groups:
            if word != NO_WORD and segment == 0:
                firsts.append(len(ids))
                counts.append(len(pieces))
            ids += pieces
            if segment == 0:
                second_half = len(ids)
        return cls(ids, second_half, firsts, counts)

    @property
    def row_length(self) -> int:
        return -(-len(self.ids) // _ROW_STEP) * _ROW_STEP


def batched(passages: Sequence[Spelt], width: int) -> Iterator[list[int]]:
    """The passages' indices, in batches of even size whose rows are equally long."""
    # More pieces would not stay in the processor's cache; with fewer, fetching a wide layer's weights tells.
    most_pieces = max(256, 2 * width // 3)
    by_length: dict[int, list[int]] = defaultdict(list)
    for index, passage in enumerate(passages):
        by_length[passage.row_length].append(index)
    for _, indices in sorted(by_length.items(), reverse=True):
        pieces = sum(len(passages[index].ids) for index in indices)
        count = min(-(-pieces // most_pieces), len(indices))
        yield from (indices[first::count] for first in range(count))


def feeds(batch: Sequence[Spelt], heads: int, every_piece: bool) -> dict[str, np.ndarray]:
    """The graph's inputs. It answers for each word's first piece, or for `every_piece` of the words."""
    lengths = np.array([len(passage.ids) for passage in batch])
    starts = lengths.cumsum() - lengths
    row_length = batch[0].row_length
    is_piece = np.arange(row_length) < lengths[:, None]  # [passages, row]
    rows, positions = is_piece.nonzero()  # [pieces]
    second_halves = np.array([passage.second_half for passage in batch])

    wanted = np.concatenate(
        [start + np.array(passage.firsts) for start, passage in zip(starts, batch, strict=True)]
    )
    if every_piece:
        counts = np.concatenate([passage.counts for passage in batch])
        wanted = np.repeat(wanted - (counts.cumsum() - counts), counts) + np.arange(counts.sum())

    in_rows = starts[:, None] + np.arange(row_length) * is_piece  # [passages, row]
    head = np.arange(heads)
    queries = in_rows[:, None] * 3 * heads + head[:, None]
    mixed = (rows[:, None] * heads + head) * row_length + positions[:, None]
    inputs = {
        "ids": np.array(list(chain.from_iterable(passage.ids for passage in batch))),
        "positions": positions,
        "segments": positions >= second_halves[rows],
        "wanted": wanted,
        "queries": queries,
        "keys": queries + heads,
        "values": queries + 2 * heads,
        "mixed": mixed,
    }
    mask = np.where(is_piece, np.float32(0), _APART)[:, None, None]
    return {name: indices.astype(np.int64, copy=False) for name, indices in inputs.items()} | {"mask": mask}
