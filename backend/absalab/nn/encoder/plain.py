"""The plain path: any encoder's own forward pass, on passages that are padded to the longest."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from absalab.data.example import Example
from absalab.errors import AbsaError, first_line
from absalab.nn.encoder.base import Encoder, Encoding, LayerRunner
from absalab.nn.encoder.lora import merge_adapters
from absalab.nn.encoder.pieces import Pieces
from absalab.nn.encoder.tokenising import WordPieces
from absalab.nn.passages import Passage
from absalab.nn.ragged import Ragged

_TRIAL_TEXT = "The soup was cold, but we liked the bread."


@dataclass(frozen=True)
class PaddedPieces(Pieces):
    passages: Ragged  # counts each one's pieces


class _LayerCall(NamedTuple):
    """What the model gave a layer. Families differ in this: masks, rotations, biases for distance."""

    layer: nn.Module
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


_calls: ContextVar[list[_LayerCall] | None] = ContextVar("calls", default=None)  # threads share a model


class PlainEncoder(Encoder[PaddedPieces]):
    def __init__(self, name: str, transformer: Any, word_pieces: WordPieces) -> None:
        super().__init__(name, transformer, word_pieces)
        for layer in _layer_stack(transformer):
            layer.register_forward_pre_hook(_note_call, with_kwargs=True)
        self._try_out()

    @staticmethod
    def suits(transformer: Any) -> bool:
        return True

    def lay_out(self, pieces: Pieces, lengths: Sequence[int]) -> PaddedPieces:
        return PaddedPieces(**vars(pieces), passages=Ragged.of(lengths, pieces.ids.device))

    def forward(
        self, pieces: PaddedPieces, embeddings: Tensor | None = None, top_at: Tensor | None = None
    ) -> Encoding:
        embeddings = self.embed(pieces) if embeddings is None else embeddings
        with self._precision():
            states, calls = self._run_transformer(pieces, embeddings)
        if top_at is not None:
            states[-1] = states[-1].index_select(0, top_at)
        runners: list[LayerRunner] = [partial(self._run_added, call, pieces.passages) for call in calls]
        return Encoding(states, runners)

    @property
    def layers(self) -> Sequence[nn.Module]:
        if not self._layers:
            raise AbsaError(f"This recipe copies layers, and those of {self.name!r} do not run on their own.")
        return self._layers

    def fresh_layer(self, like: nn.Module) -> nn.Module:
        layer = deepcopy(like)
        merge_adapters(layer)
        for module in layer.modules():
            if isinstance(module, nn.Linear | nn.LayerNorm):
                module.reset_parameters()
        return layer.requires_grad_(True)

    def _run_transformer(
        self, pieces: PaddedPieces, embeddings: Tensor
    ) -> tuple[list[Tensor], list[_LayerCall]]:
        passages = pieces.passages
        inputs = {"inputs_embeds": passages.pad(embeddings), "attention_mask": passages.mask.long()}
        if self.has_segments:
            inputs["token_type_ids"] = passages.pad(pieces.segments)
        calls: list[_LayerCall] = []
        token = _calls.set(calls)
        try:
            output = self.transformer(**inputs, output_hidden_states=True, return_dict=True)
        finally:
            _calls.reset(token)
        top = output.last_hidden_state  # after any final normalisation
        lower = [state for state in output.hidden_states[1:-1] if state.shape == top.shape]
        return [passages.flatten(state) for state in [*lower, top]], calls

    def _run_added(
        self, call: _LayerCall, passages: Ragged, layer: nn.Module, hidden: Tensor, at: Tensor | None = None
    ) -> Tensor:
        with self._precision():
            output = _repeat_call(call, passages, layer, hidden)
        if at is not None:
            output = output.index_select(0, at)
        # Some families normalise before each layer and not after, so that states grow into the thousands.
        return nn.functional.layer_norm(output, output.shape[-1:])

    def _precision(self) -> AbstractContextManager[Any]:
        if self.allows_bf16:
            return nullcontext()
        return torch.autocast(self.transformer.device.type, enabled=False)

    @torch.no_grad()
    def _try_out(self) -> None:
        """One sentence shows whether this is a text encoder, which layers it runs, and if bf16 works."""
        example = Example.from_text(_TRIAL_TEXT)
        pieces = self.prepare([Passage(example, range(len(example.words)))])
        try:
            embeddings = self.embed(pieces)
            other_words = torch.cat([embeddings[:1], embeddings[1:2].expand_as(embeddings[1:])])
            states, calls = self._run_transformer(pieces, embeddings)
            other_states, _ = self._run_transformer(pieces, other_words)
        except Exception as error:  # a model that wants other inputs raises whatever it likes
            raise AbsaError(f"Cannot run {self.name!r} as a text encoder: {first_line(error)}") from error
        if torch.equal(states[-1][0], other_states[-1][0]):
            raise AbsaError(
                f"The model {self.name!r} is a decoder: a word sees only the words before it. "
                "Give an encoder, such as a BERT."
            )
        self.width = states[-1].shape[1]
        self.depth = len(states)
        can_copy = _layers_run_alone(calls, states, pieces.passages)
        self._layers = tuple(call.layer for call in calls) if can_copy else ()
        try:
            with torch.autocast("cpu", torch.bfloat16):
                self._run_transformer(pieces, embeddings)
        except RuntimeError:  # as in the first DeBERTa, whose mask overflows
            self.allows_bf16 = False


def _layer_stack(transformer: nn.Module) -> nn.ModuleList:
    """The list of modules that holds the most weights."""
    stacks = [module for module in transformer.modules() if isinstance(module, nn.ModuleList)]
    return max(stacks, key=lambda stack: sum(map(torch.numel, stack.parameters())), default=nn.ModuleList())


def _note_call(layer: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    calls = _calls.get()
    if calls is not None:
        calls.append(_LayerCall(layer, args, kwargs))


def _repeat_call(call: _LayerCall, passages: Ragged, layer: nn.Module, hidden: Tensor) -> Tensor:
    padded = passages.pad(hidden)
    if call.args:
        output = layer(padded, *call.args[1:], **call.kwargs)
    else:
        output = layer(**call.kwargs | {"hidden_states": padded})
    return passages.flatten(output if isinstance(output, Tensor) else output[0])


def _layers_run_alone(calls: list[_LayerCall], states: list[Tensor], passages: Ragged) -> bool:
    """Whether the second layer, called again on the first one's states, gives what it gave in the model."""
    if len(calls) != len(states):
        return False
    if len(calls) < 3:  # too few to tell, and too few for any recipe that copies them
        return True
    try:
        again = _repeat_call(calls[1], passages, calls[1].layer, states[0])
    except (RuntimeError, ValueError, TypeError, IndexError, AssertionError):
        return False
    return torch.allclose(again, states[1], atol=1e-4)
