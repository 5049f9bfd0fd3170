"""What every encoder gives a model: the states of each layer, attention, and layers to build on."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from absalab.nn.dropout import Dropout
from absalab.nn.encoder.attention import recorded_attention
from absalab.nn.encoder.pieces import Pieces
from absalab.nn.encoder.tokenising import WordPieces, tokenise
from absalab.nn.passages import Passage

_MOST_PIECES = 512
Prepared = TypeVar("Prepared", bound=Pieces)


class LayerRunner(Protocol):
    def __call__(self, layer: nn.Module, hidden: Tensor, at: Tensor | None = None) -> Tensor:
        """The layer's output for `hidden`, `[pieces, width]`, or only its rows `at` some pieces."""


class Encoding(NamedTuple):
    """One pass through an encoder. Both lists have an item for each layer, from the bottom up."""

    states: list[Tensor]  # [pieces and any filler, width]
    runners: list[LayerRunner]  # run a copy of the layer, under the mask and positions that it had


class Encoder(nn.Module, ABC, Generic[Prepared]):
    """A way to run a pretrained `transformer`. Every way gives the answers of that model's forward pass."""

    width: int  # of a state
    depth: int  # the number of layers
    allows_bf16 = True

    def __init__(self, name: str, transformer: Any, word_pieces: WordPieces) -> None:
        super().__init__()
        self.name = name
        self.transformer = transformer
        self.word_pieces = word_pieces
        self.embedding_width: int = transformer.get_input_embeddings().weight.shape[1]
        self.has_segments: bool = getattr(transformer.config, "type_vocab_size", 0) > 1
        # RoBERTa and its kin keep the positions up to the padding's id for padding.
        self.first_position: int = getattr(getattr(transformer, "embeddings", None), "padding_idx", -1) + 1
        positions = getattr(transformer.config, "max_position_embeddings", 0) - self.first_position
        self.most_pieces: int = min(positions, _MOST_PIECES) if positions > 0 else _MOST_PIECES
        for module in transformer.modules():
            if type(module) is nn.Dropout:
                module.__class__ = Dropout

    @staticmethod
    @abstractmethod
    def suits(transformer: Any) -> bool:
        """Whether this way of running the model gives its own answers."""

    @abstractmethod
    def lay_out(self, pieces: Pieces, lengths: Sequence[int]) -> Prepared:
        """Adds what `forward` needs to keep passages of these lengths apart."""

    @abstractmethod
    def forward(
        self, pieces: Prepared, embeddings: Tensor | None = None, top_at: Tensor | None = None
    ) -> Encoding:
        """`embeddings` stand in for `embed(pieces)`. With `top_at`, the top layer has only those pieces."""

    @property
    @abstractmethod
    def layers(self) -> Sequence[nn.Module]:
        """From the bottom up. A layer that the model runs several times is there as often."""

    @abstractmethod
    def fresh_layer(self, like: nn.Module) -> nn.Module:
        """A layer of the same kind, with random weights that all train."""

    def in_fixed_shapes(self, pieces: Prepared) -> Prepared | None:
        """For CUDA graphs: padded to one of a few shapes, with as many `firsts` and `starts` as pieces."""
        return None

    def prepare(self, passages: Sequence[Passage]) -> Prepared:
        device = self.transformer.device
        pieces, lengths = tokenise(passages, self.word_pieces, self.most_pieces, self.has_segments, device)
        return self.lay_out(pieces, lengths)

    def embed(self, pieces: Pieces) -> Tensor:
        """`[pieces, embedding_width]`."""
        return self.transformer.get_input_embeddings()(pieces.ids)

    def attention(self, passage: Passage) -> np.ndarray:
        """`[layers, heads, words, words]`: a word's row is its pieces' mean, and its column their sum."""
        pieces = self.prepare([passage])
        with recorded_attention(len(pieces.ids)) as maps:
            self(pieces)
        words = torch.arange(len(passage.words)).to(pieces.word)
        spells = (pieces.word[:, None] == words).float()  # [pieces, words]
        means = spells / spells.sum(0)
        return (means.T @ torch.stack(maps) @ spells).numpy(force=True)
