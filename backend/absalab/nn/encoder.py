"""A pretrained Transformer that reads packed passages and answers in whole words."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from absalab.data.example import Example
from absalab.nn.dropout import Dropout
from absalab.nn.packing import Packing
from absalab.nn.pretrained import WordPieces, load_transformer
from absalab.nn.ragged import Ragged, mean_by_group

_BLOCK = 32  # the CPU's matrix kernels are compiled for each shape, so batches come in few lengths
_ASPECT_WORDS = 20
_FIXED_PIECES, _FIXED_ROWS, _FIXED_WIDTH = 256, 16, 64  # the steps in which fixed shapes grow


class Passage(NamedTuple):
    """One sequence for the encoder. An aspect is marked in place, and repeated as a pair's second half."""

    example: Example
    words: range
    aspect: range | None = None


@dataclass(frozen=True)
class Pieces:
    """Passages end to end. `words` counts the passages' words, one passage after another."""

    ids: Tensor  # [pieces]
    positions: Tensor  # [pieces]
    segments: Tensor  # [pieces]
    word: Tensor  # [pieces], which of `words` a piece of the first half spells, else -1
    owners: Tensor  # [pieces], which word of its example a piece of either half spells, else -1
    firsts: Tensor  # [words], each word's first piece
    starts: Tensor  # [passages], each [CLS]
    words: Ragged
    packing: Packing

    def word_means(self, hidden: Tensor) -> Tensor:
        return mean_by_group(hidden[: len(self.word)], self.word, len(self.firsts))

    def in_fixed_shapes(self) -> Self:
        """Padded to one of a few shapes, with as many `firsts` and `starts` as pieces, and no `words`."""
        rows, _one, width, _width = self.packing.mask.shape
        pieces = len(self.ids) + -len(self.ids) % _FIXED_PIECES

        def filled(name: str, filler: int) -> Tensor:
            own = getattr(self, name)
            return nn.functional.pad(own, (0, pieces - len(own)), value=filler)

        return replace(
            self,
            **{name: filled(name, 0) for name in ("ids", "positions", "segments", "firsts", "starts")},
            **{name: filled(name, -1) for name in ("word", "owners")},
            words=Ragged((), self.words.mask.new_empty(0, 0), self.ids.new_empty(0)),
            packing=self.packing.padded(pieces, rows + -rows % _FIXED_ROWS, width + -width % _FIXED_WIDTH),
        )


class Encoder(nn.Module):
    """With a `rank`, trains LoRA adapters on every dense layer; with 0, all weights."""

    def __init__(self, name: str, rank: int) -> None:
        super().__init__()
        self.transformer = load_transformer(name)
        self.pieces = WordPieces(name)
        config = self.transformer.config
        self.width: int = config.hidden_size
        self._first_position = getattr(self.transformer.embeddings, "padding_idx", -1) + 1
        self._limit = min(config.max_position_embeddings - self._first_position, 512)
        self._segments = getattr(config, "type_vocab_size", 0)
        for module in self.transformer.modules():
            if isinstance(module, nn.Dropout):
                module.__class__ = Dropout
        if rank:
            add_adapters(self.transformer, rank)

    @property
    def layers(self) -> nn.ModuleList:
        stack: Any = getattr(self.transformer, "encoder", None) or self.transformer.transformer
        return stack.layer

    def prepare(self, passages: Sequence[Passage]) -> Pieces:
        columns: dict[str, list[int]] = defaultdict(list)
        ids, firsts, starts = columns["ids"], columns["firsts"], columns["starts"]
        for passage in passages:
            starts.append(len(ids))
            for pieces, owner, segment in self._spell(passage):
                in_text = owner >= 0 and segment == 0
                columns["word"] += [len(firsts) if in_text else -1] * len(pieces)
                if in_text:
                    firsts.append(len(ids))
                ids += pieces
                columns["owners"] += [owner] * len(pieces)
                columns["segments"] += [segment if self._segments > 1 else 0] * len(pieces)
            columns["positions"] += range(self._first_position, self._first_position + len(ids) - starts[-1])
        device = self.transformer.device
        return Pieces(
            **{name: torch.as_tensor(np.array(column), device=device) for name, column in columns.items()},
            words=Ragged.of([len(passage.words) for passage in passages], device),
            packing=Packing.of(np.diff([*starts, len(ids)]).tolist(), len(ids) + -len(ids) % _BLOCK, device),
        )

    def embed(self, pieces: Pieces) -> Tensor:
        return self.transformer.get_input_embeddings()(pieces.ids)

    def forward(
        self, pieces: Pieces, embeddings: Tensor | None = None, top_at: Tensor | None = None
    ) -> list[Tensor]:
        """Each layer's output, `[pieces and filler, width]`, from the bottom up.

        With `top_at`, the last has only the rows of those pieces.
        """
        embeddings = self.embed(pieces) if embeddings is None else embeddings
        segments = {"token_type_ids": pieces.segments[None]} if self._segments else {}
        hidden = self.transformer.embeddings(
            None, inputs_embeds=embeddings[None], position_ids=pieces.positions[None], **segments
        )
        hidden = nn.functional.pad(hidden, (0, 0, 0, len(pieces.packing.slots) - len(embeddings)))
        if torch.is_autocast_enabled(hidden.device.type):  # or every dense layer would convert its input
            hidden = hidden.to(torch.get_autocast_dtype(hidden.device.type))
        *lower, top = self.layers
        outputs = [hidden.squeeze(0)]
        for layer in lower:
            outputs.append(run_layer(layer, outputs[-1], pieces.packing))
        return [*outputs[1:], run_layer(top, outputs[-1], pieces.packing, top_at)]

    def attention(self, passage: Passage) -> np.ndarray:
        """`[layers, heads, words, words]`: a word's row is its pieces' mean, and its column their sum."""
        pieces = self.prepare([passage])
        maps: list[Tensor] = []
        self(replace(pieces, packing=replace(pieces.packing, maps=maps)))
        spells = (pieces.word[:, None] == torch.arange(len(passage.words)).to(pieces.word)).float()
        return ((spells / spells.sum(0)).T @ torch.cat(maps) @ spells).numpy(force=True)

    def _spell(self, passage: Passage) -> list[tuple[list[int], int, int]]:
        """Groups of pieces, each with the word that it spells (or -1) and its half of the pair."""
        forms, aspect, of = passage.example.forms, passage.aspect, self.pieces.of
        groups = [(of(forms[index]), index, 0) for index in passage.words]
        if aspect:
            groups.insert(aspect.stop - passage.words.start, (of("]"), -1, 0))
            groups.insert(aspect.start - passage.words.start, (of("["), -1, 0))
        groups = [([self.pieces.start], -1, 0), *groups, ([self.pieces.separator], -1, 0)]
        if aspect:
            groups += [(of(forms[index]), index, 1) for index in aspect[:_ASPECT_WORDS]]
            groups.append(([self.pieces.separator], -1, 1))
        if sum(len(pieces) for pieces, _, _ in groups) > self._limit:
            share = self._limit // len(groups)
            groups = [(pieces[:share], owner, segment) for pieces, owner, segment in groups]
        return groups


def run_layer(layer: Any, hidden: Tensor, packing: Packing, at: Tensor | None = None) -> Tensor:
    """A stock layer's output, `[pieces, width]`, or only its rows `at` some pieces."""
    comes_apart = hasattr(layer, "feed_forward_chunk")  # DistilBERT's does not
    if at is None or len(at) > len(hidden) // 4 or not comes_apart:
        output: Tensor = layer(hidden[None], packing).squeeze(0)
        return output if at is None else output.index_select(0, at)
    # Three quarters of a layer's work come after attention, where no piece needs another.
    mixed = layer.attention.self(hidden[None], packing)[0].squeeze(0)
    return layer.feed_forward_chunk(
        layer.attention.output(mixed.index_select(0, at), hidden.index_select(0, at))
    )


def add_adapters(module: nn.Module, rank: int) -> None:
    """Freeze the module and give each of its dense layers a LoRA adapter."""
    from peft import LoraConfig, inject_adapter_in_model

    dense = [name for name, child in module.named_modules() if isinstance(child, nn.Linear)]
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=rank, target_modules=dense), module)
    for child in module.modules():
        if hasattr(child, "lora_A"):
            child.__dict__["forward"] = partial(_adapted_forward, child)


def _adapted_forward(layer: Any, inputs: Tensor) -> Tensor:
    """peft's sum for a scale of 1, less its three further passes over the output and its casts to float32."""
    rows = inputs.flatten(0, -2)
    outputs = torch.addmm(layer.base_layer(rows), layer.lora_A.default(rows), layer.lora_B.default.weight.T)
    return outputs.unflatten(0, inputs.shape[:-1])


def merge_adapters(module: nn.Module) -> None:
    """Fold the adapters into their layers, for a model that is done with training."""
    for parent in list(module.modules()):
        for name, child in parent.named_children():
            if hasattr(child, "lora_A"):
                adapted: Any = child
                adapted.merge()
                setattr(parent, name, adapted.get_base_layer())
