import numpy as np
import pandas as pd
import pytest

import absalab
import tiny
from absalab.analysis import gradients
from absalab.data.corpora import open_corpus
from absalab.errors import AbsaError
from absalab.inference.predictor import Predictor
from absalab.runs import records
from absalab.runs.store import cancel_run, list_runs
from absalab.tasks.tagging import Tagging
from absalab.training import session
from absalab.training.labels import Labels
from absalab.training.loop import Loop
from absalab.training.plan import Request, make_plan
from absalab.training.splits import Splits


def train(encoder, name=None, progress=lambda step, total: None, **settings):
    settings = {"encoder": encoder, "precision": "float32", "steps": 3, **settings}
    return session.train(make_plan(Request("tagger-linear", ["sample"], name, settings=settings)), progress)


@pytest.fixture(scope="module")
def noisy(encoder):
    return train(encoder, "noisy", epochs=2, steps=None, loss="ghm", bins=15, noise=0.2, lr=0.01)


def test_dropout_is_on_in_every_layer_from_the_first_step(encoder):
    plan = make_plan(Request("tagger-linear", ["sample"], settings={"encoder": encoder}))
    next(Loop(plan.model, plan.splits.train, plan.settings, seed=0).steps())
    assert all(module.training for module in plan.model.modules())


def test_every_word_is_recorded_in_every_epoch(noisy):
    targets, visits = records.read_targets(noisy, "tags"), records.read_visits(noisy, "tags")
    words = sum(len(example.words) for example in open_corpus("sample").examples("train"))
    assert (~targets.probe).sum() == words
    assert targets.probe.any()
    assert (visits.target.value_counts().reindex(targets.index) == 2).all()
    assert records.read_histograms(noisy, "tags")["count"].sum() == 2 * words


def test_replaying_ghm_gives_the_weights_that_the_loss_used(noisy):
    cells = records.read_histograms(noisy, "tags")
    replayed = gradients.ghm_weights(cells, bins=15, momentum=0.75, normalise="all")
    assert (
        np.isclose(replayed, cells.weight, rtol=2e-3).mean() > 0.99
    )  # a g on a bin's edge may round either way


def test_the_probes_g_is_one_less_the_models_probability(noisy):
    targets, visits = records.read_targets(noisy, "tags"), records.read_visits(noisy, "tags")
    example = next(e for e in open_corpus("sample").examples("test") if e.key in set(targets.example))
    recorded = visits[visits.target.isin(targets.index[targets.example == example.key])]
    (answers,) = Predictor(noisy).answer([example])
    gold = answers["tags"].probabilities[range(len(example.words)), Tagging().gold(example)]
    np.testing.assert_allclose(recorded.g[recorded.step == noisy.info.selected_step], 1 - gold, atol=5e-3)


def test_the_run_remembers_its_planted_labels_and_holds_no_text(noisy):
    targets = records.read_targets(noisy, "tags")
    assert (targets.gold != targets.truth).any()
    assert not (targets.gold != targets.truth)[targets.probe].any()
    stored = "".join(pd.read_parquet(file).to_csv() for file in noisy.folder.glob("*.parquet"))
    assert "waiter" not in stored + (noisy.folder / "run.json").read_text()


def test_the_best_epoch_on_dev_is_kept_and_scores_as_stored(noisy):
    epochs = noisy.table("epochs")
    assert epochs.set_index("step").dev_score[noisy.info.selected_step] == epochs.dev_score.max()
    assert absalab.load("noisy").evaluate("sample") == noisy.info.metrics["sample"]


def test_noise_drops_half_of_its_aspects_and_turns_the_others():
    task = Tagging()
    labels = Labels(task, [tiny.marked("A [wine list] here.")] * 100)
    labels.plant_noise(0.2, np.random.default_rng(0))
    rows = pd.Series(
        [task.labels[row[1]][2:] + task.labels[row[2]][:1] for row in labels.taught.reshape(100, -1)]
    )
    assert (rows == "POSE").sum() == 80
    assert (rows == "O").sum() == 10
    assert rows.isin(["NEGE", "NEUE"]).sum() == 10


def test_test_and_dev_sentences_leave_train():
    a, b, c = (tiny.marked(text) for text in ("Good [soup].", "Bad [rice].", "Fine [tea]."))
    splits = Splits([a, b, c], [tiny.marked("bad [rice]"), c], {"x": [tiny.marked("FINE [tea]!")]})
    splits.remove_overlap()
    assert (splits.train, len(splits.dev)) == ([a], 1)
    assert splits.dropped == {"dev_also_in_test": 1, "train_also_in_test": 1, "train_also_in_dev": 1}


def test_one_seed_gives_one_run(encoder, home):
    first, second = train(encoder), train(encoder)
    assert second.name == f"{first.name}-2"
    assert first.table("steps").equals(second.table("steps"))


def test_a_run_that_says_only_o_is_collapsed(encoder, home):
    run = train(encoder, steps=8, lr=0.05, warmup=0)
    assert run.state == "collapsed"
    assert "only O" in run.info.warnings[0]


def test_a_loss_that_is_not_finite_ends_the_run(encoder, home):
    run = train(encoder, steps=50, lr=1e30)
    assert (run.state, run.can_answer) == ("collapsed", False)
    assert "not finite" in run.info.warnings[0]


def test_cancelling_keeps_the_best_weights_so_far(encoder, home):
    run = train(encoder, "long", lambda step, total: step.step == 15 and cancel_run("long"), steps=100)
    assert (run.state, run.can_answer, len(run.table("steps"))) == ("cancelled", True, 15)


def test_a_run_can_go_on_from_a_parent(noisy):
    plan = make_plan(Request("tagger-linear", ["sample"], parent="noisy"))
    assert (plan.settings.encoder, plan.settings.noise) == (noisy.info.encoder, 0)
    np.testing.assert_array_equal(plan.model.classifier.weight.detach(), noisy.weights()["classifier.weight"])
    with pytest.raises(AbsaError, match="do not fit"):
        make_plan(Request("tagger-gru", ["sample"], parent="noisy"))


def test_a_refusal_leaves_no_run(encoder, home, tmp_path):
    (file := tmp_path / "plain.txt").write_text("".join(f"Review number {n} is here.\n" for n in range(20)))
    with pytest.raises(AbsaError, match="has no labels for this model"):
        absalab.train("tagger-linear", file, encoder=encoder)
    assert all(run.is_starter for run in list_runs())
