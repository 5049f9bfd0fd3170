"""Paper 5 from end to end, on trees that come with the data, so that no parser is needed."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from typer.testing import CliRunner

import absalab
import tiny
from absalab.analysis.trees import kept_count
from absalab.cli import app
from absalab.data.example import Example
from absalab.data.readers import read_file
from absalab.data.writers import write_file
from absalab.errors import AbsaError
from absalab.inference.predictor import Predictor
from absalab.models.core.model import Gold, Scores
from absalab.models.trees.distillation import distil
from absalab.nn.losses import CrossEntropy
from absalab.runs.store import open_run
from absalab.training import plan
from absalab.views.trees import PHRASE_LENGTHS

pytestmark = pytest.mark.filterwarnings("ignore:The run collapsed")  # they take two steps


@pytest.fixture(scope="module")
def data(tmp_path_factory, encoder):
    """A corpus, in a home that has a teacher of each kind."""
    folder = tmp_path_factory.mktemp("trees")
    write_file(tiny.examples()[:6], folder / "train.jsonl")
    write_file(tiny.examples()[6:], folder / "dev.jsonl")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ABSALAB_HOME", str(folder / "home"))
        patch.setattr(plan, "_probe", lambda vocabulary: [])
        absalab.train("tree-lstm", folder, name="of-trees", encoder=encoder, steps=30)
        absalab.train("bert-target", folder, name="of-texts", encoder=encoder, steps=2)
        yield folder


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_phrases_carry_the_soft_label_of_their_node_and_only_sentences_a_hard_one(data):
    teacher, sentence = Predictor(open_run("of-trees")), tiny.examples()[0]
    taught = distil(teacher.model, [sentence], threshold=3)
    assert [(example.text, example.sentiment) for example in taught] == [
        ("The soup was", None),
        ("The soup was lovely", None),
        ("The soup was lovely.", "positive"),
    ]
    nodes = [
        node.probabilities for node in teacher.annotate([sentence])[0].tree if node.stop - node.first >= 3
    ]
    expected = np.array(nodes) @ [0, 0, 0.5, 1, 1]
    np.testing.assert_allclose(
        [example.soft_sentiment["positive"] for example in taught], expected, atol=1e-6
    )


def test_a_bert_labels_the_same_phrases_each_by_itself(data):
    trees, bert = (Predictor(open_run(name)) for name in ("of-trees", "of-texts"))
    taught = distil(bert.model, tiny.examples(), threshold=2)
    assert [example.text for example in taught] == [
        example.text for example in distil(trees.model, tiny.examples(), 2)
    ]
    (alone,) = bert.annotate([Example.from_text(taught[1].text)])
    assert taught[1].soft_sentiment == pytest.approx(alone.soft_sentiment, abs=1e-5)


def test_the_students_objective_is_the_batch_mean_of_hard_plus_soft_cross_entropy(data):
    logits, soft = torch.tensor([[1.0, -1], [0.5, 2], [0, 3]]), torch.tensor([[0.7, 0.3], [0.5, 0.5], [0, 0]])
    gold = Gold(torch.tensor([0, -1, 1]), soft.index_fill(0, torch.tensor(2), torch.nan), [1, 1, 1])
    terms = Predictor(open_run("of-texts")).model.objective({"sentences": CrossEntropy()})
    total = sum(term.weight * term.value(Scores(logits), gold) for term in terms)
    hard = torch.tensor([[1.0, 0], [0, 0], [0, 1]])
    torch.testing.assert_close(total, torch.nn.functional.cross_entropy(logits, hard + soft))


@pytest.mark.parametrize(("recipe", "teacher"), [("tree-bert", "of-trees"), ("bert-bert", "of-texts")])
def test_a_student_stores_how_many_phrases_each_threshold_keeps(data, encoder, recipe, teacher):
    run = open_run(absalab.train(recipe, data, encoder=encoder, teacher=teacher, threshold=4, steps=2).name)
    lengths = run.table(PHRASE_LENGTHS)
    assert kept_count(lengths, 1) == sum(2 * len(example.words) - 2 for example in tiny.examples()[:6])
    assert run.info.sentences["train"] == 6 + kept_count(lengths, 4)


def test_merging_adds_the_sources_sentences_but_none_from_dev(data, encoder, tmp_path):
    extra = Example.from_text("A dull film.", sentiment="negative")
    for split in ("train", "dev"):
        write_file([extra, tiny.examples()[7]], tmp_path / f"{split}.jsonl")
    request = plan.Request("bert-merged", [str(data)], settings={"encoder": encoder, "source": str(tmp_path)})
    texts = [example.text for example in plan.make_plan(request).splits.train]
    assert texts == [example.text for example in (*tiny.examples()[:6], extra)]


def test_exported_phrases_read_back_with_their_soft_labels(data, tmp_path):
    arguments = ("phrases", "--data", data, "--teacher", "of-trees", "--threshold", 4)
    printed = [json.loads(line) for line in command(*arguments).splitlines()]
    for name in ("phrases.jsonl", "phrases.csv"):
        command(*arguments, "--out", tmp_path / name)
    read = read_file(tmp_path / "phrases.jsonl").examples
    assert len(read) > sum(example.sentiment is not None for example in read) == 6
    assert [example.soft_sentiment for example in read] == [record["soft_sentiment"] for record in printed]
    shares = [example.soft_sentiment["positive"] for example in read]
    np.testing.assert_allclose(pd.read_csv(tmp_path / "phrases.csv").positive_share, shares, atol=1e-4)


def test_export_refuses_what_it_cannot_do(data, encoder):
    absalab.train("tagger-linear", data, name="of-words", encoder=encoder, steps=1)
    with pytest.raises(AbsaError, match="cannot be the teacher"):
        command("phrases", "--data", data, "--teacher", "of-words")
    with pytest.raises(AbsaError, match="at least 1"):
        command("phrases", "--data", data, "--threshold", 0)
    with pytest.raises(AbsaError, match="being read"):
        command("phrases", "--data", data, "--teacher", "of-trees", "--out", data / "train.jsonl")


def test_users_own_brackets_are_labelled_even_a_thousand_deep(data, tmp_path):
    (file := tmp_path / "deep.txt").write_text("(2 (2 cold) " * 1000 + "(2 soup)" + ")" * 1000 + "\n")
    record = json.loads(command("predict", "--run", "of-trees", "--file", file, "--json"))
    assert record["tree"].count("(") == 2001
    assert record["tree"].endswith("soup" + ")" * 1001)
    scores = json.loads(command("evaluate", "of-trees", "--data", data, "--split", "dev", "--json"))
    assert set(scores) == {"accuracy", "macro_f1", "binary_accuracy", "node_accuracy"}


def test_the_view_gives_each_child_the_gate_that_its_parent_puts_on_it(data):
    teacher, example = Predictor(open_run("of-trees")), replace(tiny.examples()[0], aspects=())
    memory = teacher.model.cell.memory
    teacher.model.cell.inner.bias[3 * memory :] = torch.tensor([-50.0, 50]).repeat_interleave(memory)
    (view,) = teacher.views(example, teacher.model.tasks[0].targets(example)[-1])
    left, right = view.children[view.children[:, 0] >= 0].T
    np.testing.assert_allclose([view.forget[left], 1 - view.forget[right]], 0, atol=1e-6)
    assert (view.forget_cells[left, 0] == memory).all()
    assert (view.forget_cells[right, -1] == memory).all()
