"""Every recipe works on encoders that take the plain path."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
import torch

import tiny
from absalab.errors import AbsaError
from absalab.models.core.answers import answer
from absalab.models.core.registry import recipes
from absalab.tasks.base import Target
from absalab.training.loop import Loop

FAMILIES = ("albert", "deberta-v2", "electra", "modernbert", "mpnet")
# Each recipe meets one family in turn. Two that lean hardest on the encoder meet them all.
CASES = {(recipe, FAMILIES[turn % len(FAMILIES)]) for turn, recipe in enumerate(sorted(recipes()))}
CASES |= {(recipe, family) for recipe in ("asc-hsum", "kuma-gcn") for family in FAMILIES}


@pytest.fixture(scope="module")
def encoder_of(tmp_path_factory):
    return cache(lambda family: tiny.save_encoder(tmp_path_factory.mktemp(family), family))


def build(name, encoder, **changes):
    recipe = recipes()[name]
    if "backbone" in recipe.settings.model_fields:
        changes["backbone"] = "transformer"
    settings = recipe.configure("quick", {"encoder": encoder, **changes})
    torch.manual_seed(0)
    return recipe.build(settings, recipe.vocabulary(settings, tiny.examples())), settings


def probabilities(model, examples):
    rows = [found.probabilities.ravel() for answers in answer(model, examples) for found in answers.values()]
    return np.concatenate(rows)


@pytest.mark.parametrize(("name", "family"), sorted(CASES))
def test_a_recipe_trains_answers_and_shows_its_views(name, family, encoder_of):
    model, settings = build(name, encoder_of(family), steps=2, warmup=0, precision="bf16")
    examples = tiny.examples()
    steps = list(Loop(model, examples, settings, seed=0).steps())
    assert all(np.isfinite(step.loss) and step.gradient_norm > 0 for step in steps)
    adapters = [weights for key, weights in model.named_parameters() if "lora_B" in key]
    assert any(weights.any() for weights in adapters) == bool(adapters)

    model.float().eval()
    alone = np.concatenate([probabilities(model, [example]) for example in examples])
    np.testing.assert_allclose(probabilities(model, examples), alone, atol=1e-4)
    with torch.no_grad():
        views = model.views(examples[0].with_targets(examples[0].aspects, ()), Target(1, 2))
    assert {type(view) for view in views} == set(recipes()[name].views)


def test_an_encoder_that_fails_in_bf16_computes_in_float32(encoder_of):
    model, settings = build("asc-hsum", encoder_of("deberta"), steps=1, precision="bf16")
    loop = Loop(model, tiny.examples(), settings, seed=0)
    assert next(loop.steps()).gradient_norm > 0
    assert not loop.bf16
    exact = probabilities(model.eval(), tiny.examples())
    with torch.autocast("cpu", torch.bfloat16):
        np.testing.assert_allclose(probabilities(model, tiny.examples()), exact, atol=0.02)


def test_an_encoder_whose_layers_cannot_be_copied_says_so(tmp_path):
    xlm = tiny.save_encoder(tmp_path, "xlm")
    with pytest.raises(AbsaError, match="This recipe copies layers"):
        build("asc-psum", xlm)
    assert probabilities(build("asc-bert", xlm)[0].eval(), tiny.examples()[:1]).sum() == pytest.approx(1)


def test_threads_that_share_a_model_keep_their_masks_and_attention_apart(encoder_of):
    model = build("asc-hsum", encoder_of("modernbert"))[0].eval()

    @torch.no_grad()
    def views(example):
        return [view.as_data() for view in model.views(example, Target(1, 2))]

    examples = tiny.examples() * 2
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(views, examples)) == list(map(views, examples))
