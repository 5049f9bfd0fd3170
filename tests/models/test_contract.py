"""What every recipe promises. A new recipe is tested here with no edit."""

import json
from copy import deepcopy
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import tiny
from absalab.data.example import Aspect, Category, Example
from absalab.models.core.answers import answer
from absalab.models.core.recipe import PRESETS
from absalab.models.core.registry import recipes
from absalab.models.core.weights import restore, trained_weights
from absalab.runs.info import RunInfo
from absalab.runs.run import Run
from absalab.runs.writer import RunWriter
from absalab.tasks.base import Target
from absalab.training.loop import Loop
from absalab.training.watch import check


@pytest.fixture(scope="module", params=sorted(recipes()))
def trained(request, encoder):
    recipe, examples = recipes()[request.param], tiny.examples()
    changes = {"encoder": encoder, "steps": 300, "warmup": 0, "schedule": "constant", "precision": "float32"}
    settings = recipe.configure("quick", changes)
    torch.manual_seed(0)
    vocabulary = recipe.vocabulary(settings, examples)
    model = recipe.build(settings, vocabulary)
    loop = Loop(model, examples, settings, seed=0)
    for step in loop.steps():
        if step.step % 10 == 0 and check(model.eval(), examples).score == 1:
            break
    return SimpleNamespace(
        recipe=recipe, settings=settings, vocabulary=vocabulary, model=model.eval(), loop=loop
    )


def probabilities(model, examples):
    return [
        np.concatenate([one.probabilities.ravel() for one in answers.values()])
        for answers in answer(model, examples)
    ]


def unlabelled(example):
    return replace(
        example,
        aspects=tuple(Aspect(a.start, a.end) for a in example.aspects),
        categories=tuple(Category(c.name) for c in example.categories),
        tree=tuple(replace(node, label=None) for node in example.tree),
        sentiment=None,
        exhaustive=False,
    )


def asked_about(text, words):
    example = Example.from_text(text, categories=(Category("food"),))
    return tiny.with_structure(replace(example, aspects=(Aspect(*example.span_of(words)),)))


def test_learns_a_tiny_set(trained):
    assert check(trained.model, tiny.examples()).score == 1


def test_reloads_to_the_same_predictions(trained, home):
    info = RunInfo(
        recipe=trained.recipe.name,
        settings=trained.settings.model_dump(),
        vocabulary=trained.vocabulary,
        selected_step=1,
    )
    with RunWriter("stored", info) as writer:
        writer.write_weights(trained_weights(trained.model))
    first, second = (probabilities(restore(Run.read(writer.folder)), tiny.examples()) for _ in range(2))
    np.testing.assert_array_equal(np.concatenate(first), np.concatenate(second))
    before = np.concatenate(probabilities(trained.model, tiny.examples()))
    np.testing.assert_allclose(np.concatenate(first), before, atol=5e-3)  # weights are stored in float16


def test_answers_the_same_alone_and_in_a_batch(trained):
    short, long = (
        asked_about("Nice keyboard.", range(1, 2)),
        asked_about("the soup is so good " * 20, range(6, 7)),
    )
    together = probabilities(trained.model, [long, short, *tiny.examples()])
    np.testing.assert_allclose(together[0], probabilities(trained.model, [long])[0], atol=1e-4)
    np.testing.assert_allclose(together[1], probabilities(trained.model, [short])[0], atol=1e-4)


def test_answers_much_the_same_in_bf16(trained):
    if trained.recipe.configure("quick").precision == "float32":
        pytest.skip("This recipe keeps to float32.")
    exact = np.concatenate(probabilities(trained.model, tiny.examples()))
    with torch.autocast("cpu", torch.bfloat16):
        fast = np.concatenate(probabilities(trained.model, tiny.examples()))
    np.testing.assert_allclose(fast, exact, atol=0.1)


def test_reads_no_gold_label(trained):
    told = probabilities(trained.model, tiny.examples())
    untold = probabilities(trained.model, [unlabelled(example) for example in tiny.examples()])
    np.testing.assert_array_equal(np.concatenate(told), np.concatenate(untold))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Soup", range(1)),
        ("?!", range(2)),
        ("Pixel 8 🔥 屏幕 is crème", range(2, 5)),
        ("We walked on. " * 200 + "The pasta was awful.", range(801, 802)),
        ("qzxjkvwpqzxjkvwp " * 150, range(150)),
    ],
    ids=["one word", "punctuation", "other scripts", "many sentences", "one endless term"],
)
def test_answers_on_awkward_text(trained, text, words):
    example = asked_about(text, words)
    (answers,) = answer(trained.model, [example])
    for task in trained.model.tasks:
        assert answers[task.name].probabilities.shape == (len(task.targets(example)), len(task.labels))
        assert np.isfinite(answers[task.name].probabilities).all()


def test_given_embeddings_stand_in_for_its_own(trained):
    model, example = trained.model, asked_about("The soup was cold.", range(1, 2))
    inputs, task = model.prepare([example]), model.tasks[0].name
    embeddings = model.embed(inputs).detach()
    assert len(inputs.owners) == len(embeddings)
    assert set(inputs.owners.tolist()) - {-1} == set(range(len(example.words)))
    torch.testing.assert_close(model(inputs, embeddings)[task].logits, model(inputs)[task].logits)
    assert not torch.allclose(model(inputs, embeddings.flip(1))[task].logits, model(inputs)[task].logits)


@torch.no_grad()
def test_gives_the_views_that_its_recipe_offers(trained):
    example = replace(asked_about("The soup was cold.", range(1, 2)), categories=())
    views = trained.model.views(example, Target(1, 2))
    assert {type(view) for view in views} == set(trained.recipe.views)
    json.dumps([view.as_data() for view in views], allow_nan=False)


@pytest.mark.parametrize("loss", ["weighted", "focal", "ghm"])
def test_every_loss_takes_a_step_in_bf16_and_is_recorded(trained, loss):
    settings = trained.settings.model_copy(update={"loss": loss, "precision": "bf16"})
    loop = Loop(deepcopy(trained.model), tiny.examples(), settings, seed=0)
    step = next(loop.steps())
    assert np.isfinite([step.loss, step.gradient_norm]).all()
    assert step.gradient_norm > 0
    assert all(used.weights is not None for used in loop.losses.values())


@pytest.mark.parametrize("preset", PRESETS)
def test_presets_name_only_its_settings(trained, preset):
    assert trained.recipe.configure(preset).lr > 0
