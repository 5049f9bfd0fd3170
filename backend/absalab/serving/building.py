"""Making the files of a served encoder. This is the one part that needs torch and transformers."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from absalab.errors import AbsaError
from absalab.nn.encoder import Encoder, load_encoder
from absalab.nn.encoder.lora import merge_adapters
from absalab.nn.pretrained import pinned
from absalab.serving.bert import Bert, Dense, Layer, Norm, side_by_side
from absalab.serving.graph import Graph
from absalab.serving.int8 import Int8Graph, measure_inputs
from absalab.serving.source import SETTINGS, TOKENIZER, Source

_ENCODER = "encoder."  # begins the names of the encoder's weights
# A layer's modules, in the order in which they are used.
_BERT_MODULES = (
    *("attention.self.query", "attention.self.key", "attention.self.value"),
    *("attention.output.dense", "attention.output.LayerNorm"),
    *("intermediate.dense", "output.dense", "output.LayerNorm"),
)
_DISTILBERT_MODULES = (
    *("attention.q_lin", "attention.k_lin", "attention.v_lin"),
    *("attention.out_lin", "sa_layer_norm"),
    *("ffn.lin1", "ffn.lin2", "output_layer_norm"),
)


def build(source: Source, int8: bool) -> dict[str, bytes]:
    trained = source.arrays()
    encoder = _trained_encoder(source, trained)
    bert = _as_arrays(encoder, _top(source, trained, encoder.width))
    speller = encoder.word_pieces
    graph = Int8Graph(bert, measure_inputs(bert, speller, encoder.most_pieces)) if int8 else Graph(bert)
    settings = {
        "special_pieces": [speller.start, speller.separator, speller.unknown],
        "most_pieces": encoder.most_pieces,
        "attention_heads": bert.attention_heads,
        "width": bert.width,
        "outputs": len(bert.top.bias) if bert.top else encoder.width,
    }
    texts = {TOKENIZER: speller.backend.to_str(), SETTINGS: json.dumps(settings)}
    return graph.files() | {name: text.encode() for name, text in texts.items()}


def _trained_encoder(source: Source, trained: Mapping[str, np.ndarray]) -> Encoder[Any]:
    stored = {
        name.removeprefix(_ENCODER): array for name, array in trained.items() if name.startswith(_ENCODER)
    }
    rank = next((len(array) for name, array in stored.items() if ".lora_A." in name), 0)
    with pinned(source.encoder, source.revision), torch.random.fork_rng(devices=[]):
        encoder = load_encoder(source.encoder, rank)
    wanted = {
        name: tuple(weights.shape) for name, weights in encoder.named_parameters() if weights.requires_grad
    }
    misfits = wanted.items() ^ {name: array.shape for name, array in stored.items()}.items()
    if misfits:
        raise _misfit(source, _ENCODER + min(misfits)[0])
    encoder.load_state_dict({name: torch.tensor(array) for name, array in stored.items()}, strict=False)
    merge_adapters(encoder)
    return encoder


def _top(source: Source, trained: Mapping[str, np.ndarray], width: int) -> Dense | None:
    layers = []
    for name, outputs in source.top:
        weight, bias = trained.get(f"{name}.weight"), trained.get(f"{name}.bias")
        if weight is None or bias is None or (weight.shape, bias.shape) != ((outputs, width), (outputs,)):
            raise _misfit(source, name)
        layers.append(Dense(weight.T.astype(np.float32), bias.astype(np.float32)))
    return side_by_side(layers) if layers else None


def _misfit(source: Source, name: str) -> AbsaError:
    return AbsaError(f"The weights of {source.owner} do not fit this model, first at {name}.")


def _as_arrays(encoder: Encoder[Any], top: Dense | None) -> Bert:
    config, embeddings = encoder.transformer.config, encoder.transformer.embeddings
    segments = np.zeros((2, encoder.width), np.float32)
    if hasattr(embeddings, "token_type_embeddings"):
        segments[:] = _array(embeddings.token_type_embeddings.weight)[:2]  # RoBERTa has one for both halves
    modules = _DISTILBERT_MODULES if config.model_type == "distilbert" else _BERT_MODULES
    return Bert(
        piece_vectors=_array(embeddings.word_embeddings.weight),
        position_vectors=_array(embeddings.position_embeddings.weight)[encoder.first_position :],
        segment_vectors=segments,
        embedding_norm=_norm(embeddings.LayerNorm),
        layers=[_layer(layer, modules) for layer in encoder.layers],
        attention_heads=config.num_attention_heads,
        top=top,
    )


def _layer(layer: nn.Module, modules: Sequence[str]) -> Layer:
    query, key, value, output, first_norm, widening, narrowing, last_norm = map(layer.get_submodule, modules)
    return Layer(
        query_key_value=side_by_side([_dense(query), _dense(key), _dense(value)]),
        attention_output=_dense(output),
        attention_norm=_norm(first_norm),
        widening=_dense(widening),
        narrowing=_dense(narrowing),
        output_norm=_norm(last_norm),
    )


def _dense(linear: Any) -> Dense:
    return Dense(_array(linear.weight).T, _array(linear.bias))


def _norm(norm: Any) -> Norm:
    return Norm(_array(norm.weight), _array(norm.bias), norm.eps)


def _array(weights: torch.Tensor) -> np.ndarray:
    return weights.numpy(force=True)
