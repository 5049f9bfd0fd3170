"""The fast path: BERT's layers on passages that lie end to end, so that no dense layer works on padding."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from absalab.nn.encoder.base import Encoder, Encoding, LayerRunner
from absalab.nn.encoder.packing import Packing, packed_attention
from absalab.nn.encoder.pieces import Pieces
from absalab.nn.encoder.tokenising import WordPieces
from absalab.nn.ragged import Ragged

# Those whose forward pass is embeddings and then layers that know no positions. Tests hold each to it.
FAMILIES = ("bert", "camembert", "distilbert", "roberta", "xlm-roberta")
_BLOCK = 32  # the CPU's matrix kernels are compiled for each shape, so batches come in few lengths
_FIXED_PIECES, _FIXED_ROWS, _FIXED_WIDTH = 256, 16, 64  # the steps in which fixed shapes grow


@dataclass(frozen=True)
class PackedPieces(Pieces):
    positions: Tensor  # [pieces], counted afresh in each passage
    packing: Packing


class PackedEncoder(Encoder[PackedPieces]):
    def __init__(self, name: str, transformer: Any, word_pieces: WordPieces) -> None:
        from transformers import AttentionInterface

        super().__init__(name, transformer, word_pieces)
        self.width = transformer.config.hidden_size
        self.depth = len(self.layers)
        self._takes_segments = hasattr(transformer.config, "type_vocab_size")
        AttentionInterface.register("packed", packed_attention)
        transformer.set_attn_implementation("packed")

    @staticmethod
    def suits(transformer: Any) -> bool:
        config = transformer.config
        return config.model_type in FAMILIES and not getattr(config, "is_decoder", False)

    def lay_out(self, pieces: Pieces, lengths: Sequence[int]) -> PackedPieces:
        device = pieces.ids.device
        positions = np.concatenate([np.arange(length) for length in lengths]) + self.first_position
        packing = Packing.of(lengths, _round_up(len(positions), _BLOCK), device)
        return PackedPieces(
            **vars(pieces), positions=torch.as_tensor(positions, device=device), packing=packing
        )

    def in_fixed_shapes(self, pieces: PackedPieces) -> PackedPieces:
        length = _round_up(len(pieces.ids), _FIXED_PIECES)
        rows = _round_up(pieces.packing.rows, _FIXED_ROWS)
        width = _round_up(pieces.packing.width, _FIXED_WIDTH)

        def filled(column: Tensor, filler: int = 0) -> Tensor:
            return nn.functional.pad(column, (0, length - len(column)), value=filler)

        return PackedPieces(
            ids=filled(pieces.ids),
            segments=filled(pieces.segments),
            word=filled(pieces.word, -1),
            owners=filled(pieces.owners, -1),
            firsts=filled(pieces.firsts),
            starts=filled(pieces.starts),
            words=Ragged((), pieces.words.mask.new_empty(0, 0), pieces.ids.new_empty(0)),
            positions=filled(pieces.positions),
            packing=pieces.packing.padded(length, rows, width),
        )

    def forward(
        self, pieces: PackedPieces, embeddings: Tensor | None = None, top_at: Tensor | None = None
    ) -> Encoding:
        embeddings = self.embed(pieces) if embeddings is None else embeddings
        hidden = self._first_states(pieces, embeddings)
        run: LayerRunner = partial(_run_layer, pieces.packing)
        *lower, top = self.layers
        states = []
        for layer in lower:
            hidden = run(layer, hidden)
            states.append(hidden)
        states.append(run(top, hidden, top_at))
        return Encoding(states, [run] * len(states))

    @property
    def layers(self) -> Sequence[nn.Module]:
        stack = getattr(self.transformer, "encoder", None) or self.transformer.transformer
        return tuple(stack.layer)

    def fresh_layer(self, like: nn.Module) -> nn.Module:
        return type(like)(self.transformer.config)

    def _first_states(self, pieces: PackedPieces, embeddings: Tensor) -> Tensor:
        """`[pieces and filler, width]`, for the bottom layer."""
        segments = {"token_type_ids": pieces.segments[None]} if self._takes_segments else {}
        hidden = self.transformer.embeddings(
            None, inputs_embeds=embeddings[None], position_ids=pieces.positions[None], **segments
        )
        filler = len(pieces.packing.slots) - len(embeddings)
        hidden = nn.functional.pad(hidden, (0, 0, 0, filler))
        if torch.is_autocast_enabled(hidden.device.type):  # or every dense layer would convert its input
            hidden = hidden.to(torch.get_autocast_dtype(hidden.device.type))
        return hidden.squeeze(0)


def _run_layer(packing: Packing, layer: Any, hidden: Tensor, at: Tensor | None = None) -> Tensor:
    comes_apart = hasattr(layer, "feed_forward_chunk")  # DistilBERT's does not
    if at is None or len(at) > len(hidden) // 4 or not comes_apart:
        output: Tensor = layer(hidden[None], packing).squeeze(0)
        return output if at is None else output.index_select(0, at)
    # Three quarters of a layer's work come after attention, where no piece needs another.
    mixed = layer.attention.self(hidden[None], packing)[0].squeeze(0)
    attended = layer.attention.output(mixed.index_select(0, at), hidden.index_select(0, at))
    return layer.feed_forward_chunk(attended)


def _round_up(number: int, step: int) -> int:
    return number + -number % step
