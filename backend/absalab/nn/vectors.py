"""Static word vectors, for the models that have no Transformer."""

import csv
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from zlib import crc32

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from absalab.errors import AbsaError, first_line
from absalab.nn.encoder.loading import load_transformer
from absalab.nn.encoder.tokenising import WordPieces

_SPREAD = 0.4  # GloVe's standard deviation, for which the papers' learning rates were chosen


class WordVectors(nn.Module):
    """Vectors from a GloVe text file if one is given, else from the encoder's input embeddings.

    The table itself is frozen and never stored. Each word in `tuned` learns an offset from it.
    """

    def __init__(self, encoder: str, glove: str | None = None, tuned: Sequence[str] = ()) -> None:
        super().__init__()
        self.source = _Glove(Path(glove)) if glove else _PieceMeans(encoder)
        self.width: int = self.source.table.shape[1]
        self._rows = {word: row for row, word in enumerate(tuned, start=1)}
        self.offsets = None
        if tuned:
            self.offsets = nn.Embedding(len(tuned) + 1, self.width, padding_idx=0)
            nn.init.zeros_(self.offsets.weight)

    def forward(self, words: Sequence[str]) -> Tensor:
        """`[words, width]`. Case is ignored."""
        lowered = [word.lower() for word in words]
        vectors: Tensor = self.source(lowered)
        if self.offsets is None:
            return vectors
        rows = torch.tensor([self._rows.get(word, 0) for word in lowered], device=vectors.device)
        return vectors + self.offsets(rows)


class _PieceMeans(nn.Module):
    table: Tensor

    def __init__(self, encoder: str) -> None:
        super().__init__()
        self._pieces = WordPieces(encoder)
        table = load_transformer(encoder).get_input_embeddings().weight.detach()
        centred = table - table.mean(0)
        self.register_buffer("table", centred * (_SPREAD / centred.std()), persistent=False)

    def forward(self, words: Sequence[str]) -> Tensor:
        spelt = [self._pieces.of(word) for word in words]
        ids = torch.tensor([piece for pieces in spelt for piece in pieces], device=self.table.device)
        starts = torch.tensor([0, *map(len, spelt[:-1])], device=self.table.device).cumsum(0)
        return nn.functional.embedding_bag(ids, self.table, starts, mode="mean")


class _Glove(nn.Module):
    table: Tensor

    def __init__(self, path: Path) -> None:
        super().__init__()
        try:
            rows = pd.read_csv(
                path, sep=" ", header=None, quoting=csv.QUOTE_NONE, na_filter=False, dtype={0: str}
            )
            table = torch.tensor(rows.iloc[:, 1:].to_numpy(np.float32))
        except (OSError, ValueError) as error:
            raise AbsaError(f"Cannot read {path} as GloVe vectors: {first_line(error)}") from error
        if not table.numel():
            raise AbsaError(f"Cannot read {path} as GloVe vectors: a line is a word and its numbers.")
        self._rows = {word: row for row, word in enumerate(rows[0])}
        self.register_buffer("table", table, persistent=False)

    def forward(self, words: Sequence[str]) -> Tensor:
        table, rows, width = self.table, self._rows, self.table.shape[1]
        return torch.stack([table[rows[w]] if w in rows else _invent(w, width).to(table) for w in words])


@lru_cache(maxsize=4096)
def _invent(word: str, width: int) -> Tensor:
    """Seeded by the word, so that a reloaded run gives it the same vector."""
    random = np.random.default_rng(crc32(word.encode(errors="replace")))
    return torch.tensor(random.uniform(-0.25, 0.25, width))
