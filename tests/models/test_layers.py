"""P-SUM and H-SUM: their wiring, their objectives and their probe."""

import numpy as np
import pytest
import torch

import tiny
from absalab.models.core.answers import answer
from absalab.models.core.registry import find_recipe
from absalab.models.layers.probe import probe_layers
from absalab.nn.losses import CrossEntropy, FocalLoss
from absalab.tasks.base import Target
from absalab.tasks.polarity import TermPolarity
from absalab.training.labels import Labels


def build(name, encoder, **settings):
    recipe = find_recipe(name)
    torch.manual_seed(0)
    return recipe.build(recipe.configure("quick", {"encoder": encoder, **settings}), {}).eval()


def objective(model, loss):
    examples, (task,) = tiny.examples(), model.tasks
    gold = Labels(task, examples).gold(range(len(examples)), model.device)
    scores = model(model.prepare(examples))[task.name]
    (term,) = model.objective({task.name: loss})
    return term.value(scores, gold), scores, gold.labels


@pytest.mark.parametrize(("name", "carried"), [("asc-psum", 0), ("asc-hsum", 1)])
@pytest.mark.parametrize("fresh", [False, True])
def test_branches_are_wired_as_the_method_says(encoder, name, carried, fresh):
    model = build(name, encoder, fresh_layers=fresh)
    inputs = model.prepare(tiny.examples())
    l1, l2, l3, l4 = (hidden[None] for hidden in model.encoder(inputs).states)
    h1 = model.added[0](l4, inputs.packing)
    h2 = model.added[1](l3 + carried * h1, inputs.packing)
    h3 = model.added[2](l2 + carried * h2, inputs.packing)
    h4 = model.added[3](l1 + carried * h3, inputs.packing)
    wanted = model.classifier(torch.cat([h1, h2, h3, h4])[:, inputs.starts])
    value, scores, labels = objective(model, CrossEntropy())
    torch.testing.assert_close(scores.logits, wanted.mean(0))
    torch.testing.assert_close(
        value, sum(torch.nn.functional.cross_entropy(branch, labels) for branch in wanted)
    )


def test_added_layers_train_only_adapters_of_their_own(encoder):
    model = build("asc-hsum", encoder)
    trained = {name: p for name, p in model.added.named_parameters() if p.requires_grad}
    assert {name[0] for name in trained if "lora" in name} == set("0123")
    assert all("lora" in name for name in trained)
    assert not set(trained.values()) & set(model.encoder.parameters())


def test_extraction_trains_on_the_likelihood_of_each_branch(encoder):
    model = build("ae-hsum", encoder)
    torch.nn.init.normal_(model.crf.transitions)
    value, scores, labels = objective(model, CrossEntropy())
    likelihoods = [
        model.crf(branch, scores.chains.pad(labels), scores.chains.mask) for branch in scores.emissions
    ]
    torch.testing.assert_close(value, -sum(likelihoods) / len(labels))


def test_the_g_of_a_word_comes_from_its_marginal(encoder):
    model, loss = build("ae-psum", encoder), FocalLoss(gamma=1)
    torch.nn.init.normal_(model.crf.transitions)
    _, scores, labels = objective(model, loss)
    marginals = scores.chains.flatten(model.crf.log_marginals(scores.emissions.mean(0), scores.chains.mask))
    torch.testing.assert_close(loss.weights, 1 - marginals.exp()[range(len(labels)), labels])


def test_extraction_answers_with_the_best_path_and_not_the_likeliest_tags(encoder):
    model = build("ae-bert", encoder).requires_grad_(False)
    for parameter in (*model.classifier.parameters(), *model.crf.parameters()):
        parameter.zero_()
    model.crf.transitions.copy_(torch.tensor([[0.4, 0, 0], [0, 0, 0], [0, 0.3, 0.3]]).clamp(min=1e-6).log())
    (answers,) = answer(model, [tiny.marked("two words")])
    assert answers["tags"].probabilities[0].argmax() == 2
    assert answers["tags"].labels.tolist() == [0, 0]


@torch.no_grad()
def test_two_mentions_of_one_word_are_judged_apart_and_drawn_as_judged(encoder):
    model = build("asc-hsum", encoder)
    example = tiny.marked("The [soup] at noon was lovely, but the [soup] at night was cold.")
    first, second = answer(model, [example])[0]["terms"].probabilities
    assert np.abs(first - second).max() > 1e-3
    _, branches, _ = model.views(example, Target(9, 10))
    assert branches.layers == (4, 3, 2, 1)
    np.testing.assert_allclose(branches.combined[0], second, atol=1e-5)


def test_the_probe_finds_the_one_layer_that_knows():
    examples = [tiny.marked(f"[soup] {n}", ("negative", "positive")[n % 2]) for n in range(60)]

    def states(batch):
        known = torch.tensor([[float(e.aspects[0].polarity == "positive")] for e in batch])
        return torch.stack([0 * known, known, 0 * known])

    table = probe_layers(states, TermPolarity(), examples[:40], examples[40:])["layer_probe"]
    assert table.set_index("layer").accuracy.to_dict() == {1: 0.5, 2: 1.0, 3: 0.5}
    assert not probe_layers(states, TermPolarity(), examples, [])
