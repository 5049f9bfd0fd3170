"""BERT's weights as plain arrays. RoBERTa, XLM-R, CamemBERT and DistilBERT have the same form."""

from typing import NamedTuple

import numpy as np


class Dense(NamedTuple):
    weight: np.ndarray  # [inputs, outputs]
    bias: np.ndarray  # [outputs]


class Norm(NamedTuple):
    gain: np.ndarray  # [width]
    bias: np.ndarray  # [width]
    epsilon: float


class Layer(NamedTuple):
    query_key_value: Dense  # side by side
    attention_output: Dense
    attention_norm: Norm
    widening: Dense
    narrowing: Dense
    output_norm: Norm


class Bert(NamedTuple):
    piece_vectors: np.ndarray  # [vocabulary, width]
    position_vectors: np.ndarray  # [positions, width], from a passage's first piece on
    segment_vectors: np.ndarray  # [2, width], for the halves of a pair
    embedding_norm: Norm
    layers: list[Layer]
    attention_heads: int
    top: Dense | None  # a task's own linear layers, side by side

    @property
    def width(self) -> int:
        return self.piece_vectors.shape[1]


def side_by_side(layers: list[Dense]) -> Dense:
    return Dense(np.hstack([layer.weight for layer in layers]), np.hstack([layer.bias for layer in layers]))
