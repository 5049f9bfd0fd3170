"""Integrated gradients, occlusion and editing, for every recipe."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event, current_thread, main_thread

import numpy as np
import pytest
import torch

import tiny
from absalab.data.example import Example
from absalab.errors import AbsaError
from absalab.inference.attribution import TOLERANCE, attention, integrated_gradients, occlusion
from absalab.inference.differentiable import DifferentiableAnswer
from absalab.inference.editing import edit
from absalab.inference.predictor import Predictor
from absalab.models.core.model import Scores
from absalab.models.core.registry import recipes
from absalab.models.core.weights import trained_weights
from absalab.runs.info import RunInfo, TaskInfo
from absalab.runs.run import Run
from absalab.runs.store import free_name
from absalab.runs.writer import RunWriter
from absalab.tasks.base import Target

TEXT = tiny.with_structure(Example.from_text("The soup was cold but the staff were zestful."))
SOUP = Target(1, 2)
pytestmark = pytest.mark.usefixtures("home")


def untrained(name, encoder, **changes):
    recipe = recipes()[name]
    settings = recipe.configure("quick", {"encoder": encoder, **changes})
    vocabulary = recipe.vocabulary(settings, tiny.examples())
    torch.manual_seed(0)
    model = recipe.build(settings, vocabulary)
    tasks = [TaskInfo(name=task.name, unit=task.unit, labels=task.labels) for task in model.tasks]
    info = RunInfo(
        recipe=name, settings=settings.model_dump(), vocabulary=vocabulary, tasks=tasks, selected_step=1
    )
    with RunWriter(free_name("untrained"), info) as writer:
        writer.write_weights(trained_weights(model))
    return Predictor(Run.read(writer.folder), "cpu")


@pytest.mark.parametrize("name", sorted(recipes()))
def test_every_model_is_explained_and_its_gradients_add_up(encoder, name):
    predictor = untrained(name, encoder)
    gradients, occluded = (method(predictor, TEXT, SOUP) for method in (integrated_gradients, occlusion))
    for view in (gradients, occluded):
        assert view.words == range(len(view.weights)) == range(len(TEXT.words))
        assert np.isfinite(view.weights).all()
        assert view.weights.any()
    assert gradients.weights.sum() - gradients.change == pytest.approx(gradients.error, abs=1e-4)
    assert abs(gradients.error) <= TOLERANCE * max(abs(gradients.change), 1)
    if attended := attention(predictor, TEXT, SOUP):
        assert 0 < attended.weights.sum() <= 1 + 1e-5


def test_both_methods_give_a_linear_model_its_own_terms(encoder):
    predictor = untrained("asc-bert", encoder, precision="float32")
    model, slope = predictor.model, torch.randn(predictor.model.encoder.width)

    def linear(inputs, embeddings):  # the log-odds of the first label are the sum of its pieces' scores
        total = (embeddings @ slope).view(len(inputs.starts), -1).sum(1, keepdim=True)
        return {"terms": Scores(torch.cat([total, total.new_zeros(len(total), 2)], dim=1))}

    model.forward = linear
    table = model.encoder.transformer.get_input_embeddings().weight
    wanted = np.array([(table[model.encoder.word_pieces.of(form)] @ slope).sum() for form in TEXT.forms])
    wanted[1] *= 2  # the aspect is read twice
    for method in (integrated_gradients, occlusion):
        np.testing.assert_allclose(method(predictor, TEXT, SOUP, "negative").weights, wanted, atol=1e-4)


@pytest.mark.parametrize("name", ["asc-hsum", "asa-mtl", "tagger-gru"])
def test_the_tail_of_a_long_text_is_explained_as_it_is_answered(encoder, name):
    predictor, pasta = untrained(name, encoder), Target(801, 802)
    long = Example.from_text("We walked on. " * 200 + "The pasta was awful.")
    (answers,) = predictor.answer([predictor.focused(long, pasta)])
    if "tags" in answers:
        outside, *tags = answers["tags"].probabilities[pasta.first]
        wanted = [*np.reshape(tags, (3, -1)).sum(1), outside]
    else:
        wanted = answers["terms"].probabilities[0]
    np.testing.assert_allclose(
        [*DifferentiableAnswer(predictor, long, pasta).probabilities().values()], wanted, atol=1e-5
    )
    words = occlusion(predictor, long, pasta).words
    assert (words.stop, len(words) <= 40) == (805, True)


def test_categories_are_explained_and_refusals_name_their_cause(encoder):
    multi, single = untrained("asa-mtl", encoder), untrained("td-lstm", encoder)
    food, service = (Target(0, len(TEXT.words), name) for name in ("food", "service"))
    assert (
        occlusion(multi, TEXT, food, "neutral").weights != occlusion(multi, TEXT, service, "neutral").weights
    ).any()
    with pytest.raises(AbsaError, match="no categories, such as 'food'"):
        occlusion(single, TEXT, food)
    with pytest.raises(AbsaError, match="Unknown label 'angry'"):
        occlusion(single, TEXT, SOUP, "angry")
    with pytest.raises(AbsaError, match="201 words; the limit for explaining one is 200"):
        occlusion(multi, Example.from_text("good " * 201), Target(0, 201, "food"))


@pytest.mark.parametrize("name", ["asc-hsum", "atae-lstm"])
@pytest.mark.parametrize("method", [integrated_gradients, occlusion])
def test_attribution_in_one_thread_changes_no_prediction_in_another(encoder, name, method):
    predictor = untrained(name, encoder)
    asked = [predictor.focused(TEXT, SOUP)]
    before, alone = predictor.answer(asked)[0]["terms"].probabilities, method(predictor, TEXT, SOUP)
    meanwhile, paused, resumed = [], Event(), Event()

    def pause(*_):  # holds the other thread in the middle of each of its passes
        if current_thread() is not main_thread():
            paused.set()
            resumed.wait()
            resumed.clear()

    predictor.model.dropout.register_forward_hook(pause)
    with ThreadPoolExecutor(1) as pool:
        explaining = pool.submit(method, predictor, TEXT, SOUP)
        explaining.add_done_callback(lambda _: paused.set())
        while paused.wait() and not explaining.done():
            paused.clear()
            try:
                meanwhile.append(predictor.answer(asked)[0]["terms"].probabilities)
            finally:
                resumed.set()
    assert len(meanwhile) > 1
    np.testing.assert_array_equal(meanwhile, [before] * len(meanwhile))
    np.testing.assert_array_equal(explaining.result().weights, alone.weights)


@pytest.mark.parametrize(
    ("text", "changes", "words", "term"),
    [
        (
            "The soup was bad, but the [soup] is hot.",
            {0: "", 3: "not so bad"},
            "soup was not so bad , but",
            "soup",
        ),
        ("The [wine list] isn't long.", {1: "", 4: ""}, "The list is long .", "list"),
        ("value([battery],screen)but", {1: "", 3: "and"}, "value battery and screen ) but", "battery"),
        ("😍 The [soup] was cold.", {2: "green curry"}, "😍 The green curry was", "green curry"),
    ],
)
def test_an_edit_keeps_hold_of_the_aspect(text, changes, words, term):
    example = tiny.marked(text)
    before = example.words_in(example.aspects[0].span)
    edited, focus = edit(example, changes, Target(before.start, before.stop))
    assert " ".join(edited.forms).startswith(words)
    assert edited.term(edited.span_of(focus.words)) == term
    assert edited.forms[focus.first :].count(edited.forms[focus.first]) == 1  # the later of two mentions


def test_striking_out_the_whole_aspect_is_refused():
    with pytest.raises(AbsaError, match="struck out"):
        edit(TEXT, {1: ""}, SOUP)
