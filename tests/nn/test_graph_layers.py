from functools import partial

import numpy as np
import pytest
import torch
from entmax import entmax15
from scipy.optimize import brentq
from scipy.special import softmax

from absalab.nn.graphs import HEADS, AttentionGraph, KumaGraph, KumaShape

WIDTH = 16
MASK = torch.arange(7) < torch.tensor([[7], [4], [1]])
INDUCERS = {
    "softmax": partial(AttentionGraph, normalise=torch.softmax),
    "entmax": partial(AttentionGraph, normalise=entmax15),
    "kuma": KumaGraph,
}


def entmax_by_definition(scores):
    """p = max(score / 2 - tau, 0)^2, with the tau for which p adds up to 1."""
    half = scores.astype(float) / 2
    tau = brentq(lambda tau: np.sum((half - tau).clip(0) ** 2) - 1, half.max() - 1.5, half.max())
    return (half - tau).clip(0) ** 2


@pytest.fixture
def words():
    torch.manual_seed(0)
    return 3 * torch.randn(3, 7, WIDTH)


@torch.no_grad()
@pytest.mark.parametrize(("name", "oracle"), [("softmax", softmax), ("entmax", entmax_by_definition)])
def test_attention_graphs_follow_their_definition_and_ignore_padding(words, name, oracle):
    layer = INDUCERS[name](WIDTH)
    graphs = layer(words, MASK).weights
    for graph, own, length in zip(graphs, words, MASK.sum(1), strict=True):
        queries, keys = (np.split(f(own[:length]).numpy(), HEADS, 1) for f in (layer.query, layer.key))
        heads = [
            [oracle(row) for row in q @ k.T / np.sqrt(WIDTH / HEADS)]
            for q, k in zip(queries, keys, strict=True)
        ]
        np.testing.assert_allclose(graph[:length, :length], np.mean(heads, 0), atol=1e-5)
        assert not graph[:length, length:].any()


@torch.no_grad()
def test_only_entmax_gives_exact_zeros():
    torch.manual_seed(0)
    words, mask = 4 * torch.randn(1, 30, WIDTH), torch.ones(1, 30, dtype=torch.bool)
    assert (INDUCERS["entmax"](WIDTH)(words, mask).weights == 0).any()
    assert (INDUCERS["softmax"](WIDTH)(words, mask).weights > 0).all()


@torch.no_grad()
def test_kuma_shapes_are_standardised_over_real_words_alone(words):
    scores = KumaShape(WIDTH)(words, MASK)[1, :4, :4].expm1().log()
    assert [scores.mean(), scores.std(correction=0)] == pytest.approx([0, 1], abs=1e-3)


@torch.no_grad()
def test_kuma_samples_in_training_and_decides_in_evaluation(words):
    layer = KumaGraph(WIDTH)
    assert not torch.equal(layer(words, MASK).weights, layer(words, MASK).weights)
    assert torch.equal(layer.eval()(words, MASK).weights, layer(words, MASK).weights)


@pytest.mark.parametrize("bf16", [False, True])
@pytest.mark.parametrize("scale", [0, 1, 1e3])
@pytest.mark.parametrize("name", INDUCERS)
def test_graphs_and_gradients_stay_finite(words, name, scale, bf16):
    words = (scale * words).requires_grad_()
    with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
        graphs = INDUCERS[name](WIDTH)(words, MASK).weights
    (graphs * torch.randn_like(graphs)).sum().backward()
    assert graphs.min() >= 0
    assert graphs.sum(-1).max() < 1.001
    assert words.grad.isfinite().all()
