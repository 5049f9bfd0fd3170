"""Scores for links between words that are near each other, in memory that grows with the words alone."""

import torch
from torch import Tensor, nn

from absalab.nn.ragged import Ragged
from absalab.tasks.opinions import LINK_WIDTH, UNLINKABLE


class LinkScorer(nn.Module):
    """A link's logit is how well the two words match, plus what the first expects at that distance."""

    def __init__(self, width: int, reach: int, size: int = LINK_WIDTH) -> None:
        super().__init__()
        self.reach = reach
        self.query, self.key = nn.Linear(width, size), nn.Linear(width, size)
        self.by_offset = nn.Linear(width, 2 * reach + 2)

    def forward(self, words: Tensor, windows: Ragged) -> Tensor:
        """`[words, 2 * reach + 2]`: a column for each offset from `-reach`, and last one for no link."""
        queries, keys = windows.pad(self.query(words)), windows.pad(self.key(words))
        matches = queries @ keys.mT / queries.shape[-1] ** 0.5  # [windows, longest, longest]
        matches = matches.masked_fill(~windows.mask[:, None], UNLINKABLE)
        rows = nn.functional.pad(windows.flatten(matches), (self.reach, self.reach), value=UNLINKABLE)
        places = windows.slots % windows.mask.shape[1]
        band = rows.gather(1, places[:, None] + torch.arange(2 * self.reach + 1, device=words.device))
        return nn.functional.pad(band, (0, 1)) + self.by_offset(words)


def link_loss(logits: Tensor, wanted: Tensor | None) -> Tensor:
    """Binary cross-entropy on the cells of `wanted` that are not NaN, summed for a word and then averaged."""
    if wanted is None:
        return logits.float().sum() * 0
    is_known = ~wanted.isnan()
    losses = nn.functional.binary_cross_entropy_with_logits(
        logits.float(), wanted.nan_to_num(), reduction="none"
    )
    return (losses * is_known).sum() / is_known.any(1).sum().clamp(min=1)
