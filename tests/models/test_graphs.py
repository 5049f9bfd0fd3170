from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.special import expit, softmax

import tiny
from absalab.models.core.answers import answer
from absalab.models.core.registry import find_recipe
from absalab.training.loop import Loop
from absalab.views.graphs import AS_TRAINED, EdgeEdit, Intervention

TWO = tiny.with_structure(tiny.marked("Great [wine list] but our [waiter] was slow and rude."))


def built(name, encoder, **changes):
    recipe = find_recipe(name)
    settings = recipe.configure("quick", {"encoder": encoder, "width": 16, **changes})
    torch.manual_seed(0)
    return recipe.build(settings, {}).eval(), settings


@pytest.fixture(scope="module", params=["bilstm", "transformer"])
def model(request, encoder):
    return built("kuma-gcn", encoder, backbone=request.param, mix=0.7)[0]


def graphs(model, change=AS_TRAINED, example=TWO):
    return model.graphs([example], [change])[0]


@torch.no_grad()
def test_follows_the_papers_formulas(model):
    inputs, shown, n = model.prepare([TWO]), graphs(model), len(TWO.words)
    read = model.backbone(inputs.text, model.embed(inputs))[0].numpy()
    hidden = read * np.array([1 - 1 / n, 0, 0, *(1 - (i - 2) / n for i in range(3, n))])[:, None]
    chain = np.abs(np.subtract.outer(range(n), range(n))) <= 1
    tree, edges = chain / chain.sum(1, keepdims=True), shown.kuma.values
    latent = edges / edges.sum(1, keepdims=True).clip(1)
    for block, gates in zip(model.blocks, shown.latent.gates, strict=True):
        by_tree, by_latent = (graph @ hidden @ block.weight.weight.numpy().T for graph in (tree, latent))
        gate = expit(by_latent)
        hidden = np.maximum((1 - 0.7 * gate) * by_tree + 0.7 * gate * by_latent + block.bias.numpy(), 0)
        np.testing.assert_allclose(gates, gate.mean(1), atol=1e-6)
    attention = softmax(read @ hidden[1] + read @ hidden[2])
    logits = model.classifier(torch.tensor(attention @ read).float())
    np.testing.assert_allclose(shown.attention.weights, attention, atol=1e-6)
    np.testing.assert_allclose(shown.probabilities, softmax(logits.numpy()), atol=1e-6)
    np.testing.assert_allclose(
        answer(model, [TWO])[0]["terms"].probabilities[0], shown.probabilities, atol=1e-6
    )


@pytest.mark.parametrize("name", ["san-gcn", "sparse-gcn", "kuma-gcn"])
def test_each_aspect_gets_its_own_latent_graph(encoder, name):
    model, settings = built(name, encoder, steps=40, lr=0.02)  # untrained, all three are nearly even
    list(Loop(model, tiny.examples(), settings, 0).steps())
    first, second = model.eval().graphs([TWO], [AS_TRAINED])
    np.testing.assert_array_equal(first.dependency.weights, second.dependency.weights)
    assert not np.allclose(first.latent.weights, second.latent.weights, atol=1e-3)


def test_editing_the_tree_equals_giving_another_parse(model):
    moved = Intervention((EdgeEdit(False, 2, 3, False), EdgeEdit(False, 1, 3, True)))
    reparsed = replace(TWO, heads=(*TWO.heads[:3], 1, *TWO.heads[4:]))
    attention = graphs(model, moved).attention.weights
    np.testing.assert_allclose(attention, graphs(model, example=reparsed).attention.weights, atol=1e-7)
    assert not np.allclose(attention, graphs(model).attention.weights, atol=1e-7, rtol=0)


def test_a_latent_edit_matters_unless_lambda_is_0(model):
    edits = tuple(EdgeEdit(True, 1, word, word == 8) for word in range(2, len(TWO.words)))
    for mix in (0.0, 1.0):
        before, after = (graphs(model, Intervention(made, mix)).attention.weights for made in ((), edits))
        assert np.array_equal(before, after) == (mix == 0)


def test_at_lambda_0_it_is_the_dependency_model(encoder):
    latent, plain = (built(name, encoder)[0] for name in ("san-gcn", "dep-gcn"))
    without = graphs(latent, Intervention(mix=0.0))
    np.testing.assert_array_equal(without.attention.weights, graphs(plain).attention.weights)


def test_interventions_leave_no_trace_for_other_threads(model):
    changes = [AS_TRAINED, Intervention(mix=1.0), Intervention((EdgeEdit(False, 0, 1, False),))]
    alone = [graphs(model, change).attention.weights for change in changes]
    with ThreadPoolExecutor(3) as threads:
        together = [shown.attention.weights for shown in threads.map(lambda c: graphs(model, c), changes * 5)]
    np.testing.assert_allclose(together, alone * 5, atol=1e-7)


@pytest.mark.parametrize("markup", ["[Soup]", "[The soup was cold]", "so " * 300 + "[good] " + "soup " * 199])
def test_awkward_text_gets_a_graph_with_a_node_for_each_word_read(model, markup):
    example = tiny.with_structure(tiny.marked(markup))
    shown = graphs(model, example=example)
    words = min(len(example.words), 100)
    assert shown.latent.weights.shape == shown.dependency.weights.shape == (words, words)
    assert shown.latent.words[shown.aspect[0]] == example.words_in(example.aspects[0].span)[0]
    assert np.isfinite(shown.latent.weights).all()
    assert shown.probabilities.sum() == pytest.approx(1)


@pytest.mark.parametrize("backbone", ["bilstm", "transformer"])
@pytest.mark.parametrize("name", ["dep-gcn", "san-gcn", "sparse-gcn", "kuma-gcn"])
def test_every_weight_learns_on_either_backbone_in_bf16(encoder, name, backbone):
    model, settings = built(name, encoder, backbone=backbone, precision="bf16", steps=3, warmup=0)
    before = {key: p.detach().clone() for key, p in model.named_parameters() if p.requires_grad}
    assert all(np.isfinite(step.gradient_norm) for step in Loop(model, tiny.examples(), settings, 0).steps())
    assert [key for key, old in before.items() if torch.equal(old, model.get_parameter(key))] == []
