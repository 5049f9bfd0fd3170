"""The LSTM family, the multi-task models and the CNN extractor."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch

import absalab
import tiny
from absalab.data.example import Category, Example
from absalab.data.jsonl import to_record
from absalab.errors import AbsaError
from absalab.models.core.answers import answer
from absalab.models.core.registry import find_recipe
from absalab.models.multitask.attention import TermDistance
from absalab.nn.losses import CrossEntropy
from absalab.runs.records import recorded_tasks
from absalab.runs.store import open_run
from absalab.tasks.reconstruction import Reconstruction
from absalab.training.labels import Labels

TWO_TERMS = tiny.marked("The [soup] was lovely but our [wine list] was slow.")
TERMS = [replace(example, categories=()) for example in tiny.examples()]
CATEGORIES = [replace(example, aspects=(), exhaustive=False) for example in tiny.examples()]


def build(name, encoder, examples=None, **settings):
    recipe = find_recipe(name)
    chosen = recipe.configure("quick", {"encoder": encoder, "hidden": 16, **settings})
    torch.manual_seed(0)
    return recipe.build(chosen, recipe.vocabulary(chosen, examples or tiny.examples())).eval()


def folder_of(path, **splits):
    path.mkdir()
    for split, examples in splits.items():
        (path / f"{split}.jsonl").write_text("\n".join(json.dumps(to_record(e)) for e in examples))
    return str(path)


@pytest.mark.parametrize(
    ("name", "settings", "aware"),
    [
        ("lstm", {}, False),
        ("td-lstm", {}, True),
        ("tc-lstm", {}, True),
        ("at-lstm", {}, True),
        ("at-lstm", {"joining": "concat"}, False),
        ("atae-lstm", {"joining": "concat"}, True),
        ("asa-mtl", {}, True),
        ("asa-mtl", {"joining": "concat", "distance": False}, False),
        ("asa-mtl", {"joining": "concat"}, True),
    ],
)
def test_which_models_can_tell_two_aspects_apart(encoder, name, settings, aware):
    model = build(name, encoder, **settings).requires_grad_(False)
    for parameter in model.parameters():
        parameter.normal_(std=0.3)
    first, second = answer(model, [TWO_TERMS])[0]["terms"].probabilities
    assert (np.abs(first - second).max() > 1e-5) == aware


@pytest.mark.parametrize("name", ["td-lstm", "tc-lstm"])
def test_each_side_is_read_up_to_and_including_the_term(encoder, name):
    model = build(name, encoder)
    words = model.vectors(TWO_TERMS.forms)
    if name == "tc-lstm":
        words = torch.cat([words, words[6:8].mean(0).expand_as(words)], dim=1)
    ends = [model.from_left(words[:8])[0][-1], model.from_right(words[6:].flip(0))[0][-1]]
    found = model(model.prepare([TWO_TERMS, tiny.marked("[soup] " + "good " * 20)]))["terms"].logits[1]
    torch.testing.assert_close(found, model.classifier(torch.cat(ends)))


def test_a_words_distance_is_counted_from_the_nearer_end_of_the_term():
    distance = TermDistance(width=1).requires_grad_(False)
    distance.vectors.weight.copy_(torch.arange(-12, 13)[:, None])
    marked = torch.tensor([[word in (2, 3) for word in range(18)]])
    assert distance(marked).flatten().tolist() == [-2, -1, 0, 0, *range(1, 13), 12, 12]


def test_the_shown_self_attention_is_the_one_that_mixes_the_states(encoder):
    model = build("asa-dtl", encoder, residual=False)
    inputs = model.prepare([TWO_TERMS])
    vectors = model.padded_vectors(inputs, None)
    _, _, values = model.query_key_value(model.gru(vectors)[0]).chunk(3, dim=-1)
    torch.testing.assert_close(model._self_attention(inputs, vectors) @ values, model._share(inputs, vectors))


def test_a_word_is_tagged_from_its_window_alone(encoder):
    model = build("cnn-extractor", encoder, reach=2)
    inputs = model.prepare([TWO_TERMS])
    vectors = model.embed(inputs).requires_grad_()
    (slope,) = torch.autograd.grad(model(inputs, vectors)["tags"].logits[5].sum(), vectors)
    assert slope.any(1).nonzero()[:, 0].tolist() == [3, 4, 5, 6, 7]


def test_reconstruction_marks_the_known_words_of_the_terms():
    task = Reconstruction(["list", "lovely", "soup", "staff"])
    assert task.soft(TWO_TERMS).tolist() == [[1, 0, 1, 0]]
    assert not task.teaches(CATEGORIES[0])


def test_the_loss_weighs_each_task_on_the_examples_that_have_its_labels(encoder):
    model = build("asa-mtl", encoder, term_weight=5, category_weight=3, reconstruction_weight=2)
    batch = [TERMS[0], CATEGORIES[1]]  # positive soup, and negative food
    scores = model(model.prepare(batch))
    gold = {task.name: Labels(task, batch).gold([0, 1], model.device) for task in model.tasks}
    terms = model.objective({"terms": CrossEntropy(), "categories": CrossEntropy()})
    recovered = scores["reconstruction"].logits[0].sigmoid()
    is_soup = torch.tensor([word == "soup" for word in model.tasks[-1].labels])
    wanted = -(
        0.5 * scores["terms"].logits.log_softmax(1)[0, 2]
        + 0.3 * scores["categories"].logits.log_softmax(1)[0, 0]
        + 0.2 * torch.where(is_soup, recovered, 1 - recovered).log().sum()
    )
    torch.testing.assert_close(sum(t.weight * t.value(scores[t.task], gold[t.task]) for t in terms), wanted)


@pytest.mark.parametrize(
    ("name", "examples", "settings", "tasks"),
    [
        ("atae-lstm", TERMS + CATEGORIES, {}, ["terms"]),
        ("atae-lstm", TERMS + CATEGORIES, {"task": "categories"}, ["categories"]),
        ("lstm", CATEGORIES, {}, ["categories"]),
        ("asa-dtl", TERMS + CATEGORIES, {"category_weight": 0}, ["terms"]),
        ("asa-mtl", TERMS, {}, ["terms", "reconstruction"]),
        ("asa-mtl", CATEGORIES, {}, ["categories"]),
    ],
)
def test_a_model_has_only_the_tasks_that_it_is_taught(encoder, name, examples, settings, tasks):
    assert [task.name for task in build(name, encoder, examples, **settings).tasks] == tasks


def test_two_sets_train_one_model_that_any_extractor_feeds(encoder, home, tmp_path):
    unseen = Example.from_text("Lovely view.", categories=(Category("view", "positive"),))
    terms = folder_of(tmp_path / "terms", train=TERMS, dev=[TWO_TERMS])
    categories = folder_of(tmp_path / "categories", train=CATEGORIES[1:], dev=[unseen], test=CATEGORIES[:1])
    absalab.train("asa-mtl", [terms, categories], name="both", encoder=encoder, steps=30, select="last")
    absalab.train("cnn-extractor", terms, name="finder", encoder=encoder, steps=60, select="last", lr=0.01)
    run = open_run("both")
    assert recorded_tasks(run) == ["terms", "categories"]
    assert run.info.sentences["train_also_in_test"] == 1  # a term sentence, and the other task's test
    assert run.info.sentences["with_a_category_not_in_train"] == 1

    loaded = absalab.load("both", extractor="finder")
    (aspect,) = loaded.predict("The soup was cold.")[0]["aspects"]
    assert (aspect["term"], len(aspect["probabilities"])) == ("soup", 3)
    for asked, named in [
        ({"aspect": "4:90"}, "4:90 is not inside the text"),
        ({"aspect": "pasta"}, "'pasta' is not in the text"),
        ({"category": "view"}, "Unknown category 'view'.*food, price, service"),
    ]:
        with pytest.raises(AbsaError, match=named):
            loaded.inspect("The soup was cold.", **asked)
    with pytest.raises(AbsaError, match="limit for judging a category"):
        loaded.inspect("so good " * 501, category="food")


@pytest.mark.parametrize(
    ("name", "examples", "settings", "named"),
    [
        ("td-lstm", CATEGORIES, {}, "needs aspect terms with a polarity"),
        ("lstm", TERMS, {"task": "categories"}, "needs aspect categories with a polarity"),
        ("asa-mtl", [Example.from_text("No labels.")], {}, "terms with a polarity or aspect categories"),
        ("ae-hsum", CATEGORIES, {}, "needs sentences in which every aspect term is marked"),
        ("asa-dtl", TERMS, {"term_weight": 0, "category_weight": 0}, "cannot both be 0"),
    ],
)
def test_a_refusal_names_the_missing_labels(encoder, home, tmp_path, name, examples, settings, named):
    data = folder_of(tmp_path / "data", train=examples, dev=[Example.from_text("Unlabelled.")])
    with pytest.raises(AbsaError, match=named):
        absalab.train(name, data, encoder=encoder, **settings)
