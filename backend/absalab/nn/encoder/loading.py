"""From an encoder's name to the fastest path that gives its own answers."""

from typing import Any

from torch import nn

from absalab.errors import AbsaError
from absalab.nn.encoder.base import Encoder
from absalab.nn.encoder.lora import add_adapters
from absalab.nn.encoder.packed import PackedEncoder
from absalab.nn.encoder.plain import PlainEncoder
from absalab.nn.encoder.tokenising import WordPieces
from absalab.nn.pretrained import load_model

PATHS: tuple[type[Encoder[Any]], ...] = (PackedEncoder, PlainEncoder)  # the fastest first


def load_encoder(name: str, rank: int = 0) -> Encoder[Any]:
    """With a `rank`, training changes LoRA adapters on every dense layer; with 0, all weights."""
    transformer = load_transformer(name)
    word_pieces = WordPieces(name)
    if word_pieces.count > len(transformer.get_input_embeddings().weight):
        raise AbsaError(f"The tokenizer of {name!r} has more pieces than the model has vectors for.")
    path = next(path for path in PATHS if path.suits(transformer))
    encoder = path(name, transformer, word_pieces)
    if rank:
        add_adapters(transformer, rank)
    return encoder


def load_transformer(name: str) -> Any:
    """The stock model without its pooler; of a model that also has a decoder, the encoder alone."""
    from transformers import AutoModel

    model = load_model(AutoModel, name, unused=("pooler", "decoder"))
    if getattr(model, "pooler", None) is not None:
        model.pooler = nn.Identity()
    if model.main_input_name != "input_ids":
        raise AbsaError(f"The model {name!r} is a {type(model).__name__}, which does not read text.")
    return model.get_encoder() if hasattr(model, "decoder") else model
