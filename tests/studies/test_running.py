"""Real studies of a tiny model: here, and on a Dask cluster that shares no folder with us."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import torch
from distributed import Client, LocalCluster

import absalab
from absalab.analysis.contrasts import score
from absalab.data.corpora import open_corpus
from absalab.data.writers import write_file
from absalab.runs.store import open_run
from absalab.studies import running
from absalab.studies.declaration import Setup
from absalab.studies.measuring import carry_out
from absalab.studies.rounds import Rounds
from absalab.studies.scopes import WantedTrials, find_scopes
from absalab.studies.trials import read_trials, users_folder
from absalab.training.loop import Loop


@pytest.fixture
def reviews(tmp_path):
    write_file(open_corpus("sample").examples("train")[:150], tmp_path / "reviews.jsonl", "jsonl")
    return tmp_path / "reviews.jsonl"


@pytest.fixture
def study(tmp_path, encoder, reviews):
    (tmp_path / "mine.toml").write_text(f"""
        data = "{reviews}"
        every = {{ recipe = "td-lstm", encoder = "{encoder}", steps = 8, hidden = 8 }}
        arms = {{ ce = {{}}, ghm = {{ loss = "ghm" }} }}
        claims.X = {{ says = "GHM helps.", contrasts = [{{ says = "GHM less CE", a = "ghm", b = "ce" }}] }}
    """)
    return tmp_path / "mine.toml"


def test_a_trial_holds_its_runs_scores_and_is_reused_until_its_data_changes(home, encoder, reviews):
    def setup(**more):
        settings = {"encoder": encoder, "steps": 8, **more}
        return Setup("td-lstm", "quick", (str(reviews),), settings, str(reviews))

    pending = running.outstanding([WantedTrials(setup(), 1), WantedTrials(setup(loss="ce"), 1)])
    assert running.estimate_seconds(pending) > 0
    assert not running.train(pending, print).failures
    (trial,) = read_trials(users_folder())
    same = absalab.train("td-lstm", reviews, **setup().settings).evaluate(reviews, "test")
    assert {name: score(trial.tallies(str(reviews), name)) for name in same} == pytest.approx(same)
    assert [trial.seed for trial in running.outstanding([WantedTrials(setup(loss="ce"), 2)])] == [1]
    assert running.outstanding([WantedTrials(setup(), 1, frozenset({"loss"}))])
    reviews.write_text(reviews.read_text().replace('"negative"', '"positive"', 1))
    assert [trial.seed for trial in running.outstanding([WantedTrials(setup(), 2)])] == [0, 1]


def test_with_search_seeds_only_the_winners_get_the_further_seeds(home, study):
    study.write_text("search_seeds = 1\nsearch = { lr = [1e-9, 0.01] }" + study.read_text())
    assert len(Rounds(find_scopes(str(study))).foreseen) == 8
    scores = absalab.study(study).scores
    trials = read_trials(users_folder())
    assert (len(trials), scores.seeds.tolist()) == (8, [3, 3])
    for loss in ("ce", "ghm"):
        of_arm = [trial for trial in trials if trial.settings["loss"] == loss]
        best = max((trial for trial in of_arm if trial.seed == 0), key=lambda trial: trial.dev)
        assert {trial.settings["lr"] for trial in of_arm if trial.seed > 0} == {best.settings["lr"]}
    assert not Rounds(find_scopes(str(study))).foreseen


def test_a_trial_of_two_tasks_has_the_dev_score_of_the_one_that_is_tested(home, encoder, reviews, tmp_path):
    categories = tmp_path / "categories.jsonl"
    examples = open_corpus("sample").examples("train")[150:300]
    write_file([example.with_targets((), example.categories) for example in examples], categories, "jsonl")
    data, settings = (str(categories), str(reviews)), {"encoder": encoder, "steps": 8, "hidden": 8}
    (pending,) = running.outstanding([WantedTrials(Setup("asa-dtl", "quick", data, settings, data[0]), 1)])
    absalab.train("asa-dtl", list(data), name="same", **settings)
    dev = open_run("same").info.metrics["dev"]
    assert carry_out(pending).dev == dev["categories_accuracy"] != dev["accuracy"]


def test_cross_validation_scores_each_sentence_once_and_never_by_a_run_that_learnt_it(home, encoder, reviews):
    settings = {"encoder": encoder, "steps": 2, "noise": 0.3}
    wanted = [
        WantedTrials(Setup("tagger-linear", "quick", (str(reviews),), settings, str(reviews), folds=2), 1)
    ]
    (pending,) = running.outstanding(wanted)
    for part in pending.parts():
        plan = part.plan()
        tested = {example.overlap_key for example in part.corpora[str(reviews)].examples("test")}
        assert tested.isdisjoint(example.overlap_key for example in plan.splits.train + plan.splits.dev)
    trial = carry_out(pending)
    trial.save()
    sentences = filter(plan.model.tasks[0].teaches, open_corpus(reviews).for_scoring())
    keys = sorted(example.overlap_key % 2**32 for example in sentences)
    assert sorted(trial.sentence_keys(str(reviews))) == keys
    assert trial.tallies(str(reviews), "f1").shape[-1] == len(keys)
    assert set(trial.gradients["kind"]) == {"O", "aspect", "wrong label"}
    assert not running.outstanding(wanted)
    assert running.outstanding([WantedTrials(wanted[0].setup._replace(folds=0), 1)])


def test_a_study_goes_on_where_it_stopped(run, home, study):
    assert "not run" in run("study", study, "--seeds", "1", "--jobs", "2")
    first = {path: path.stat().st_mtime_ns for path in users_folder().iterdir()}
    assert "not run" not in run("study", study)
    assert {path: path.stat().st_mtime_ns for path in first} == first
    assert (len(first), len(read_trials(users_folder()))) == (2, 6)


def test_running_out_of_memory_fails_one_trial_and_names_the_setting(run, home, study, monkeypatch):
    update = Loop.update

    def update_unless_ce(loop, step, batch):
        if loop.settings.loss == "ce":
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB.")
        return update(loop, step, batch)

    monkeypatch.setattr(Loop, "update", update_unless_ce)
    message = run("study", study, "--seeds", "1")
    assert "1 of the 2 runs failed" in message
    assert "The GPU ran out of memory. Lower the setting batch from 32, as in batch=16." in message
    assert [trial.settings["loss"] for trial in read_trials(users_folder())] == ["ghm"]


@pytest.mark.slow
def test_a_cluster_trains_and_predicts_though_a_worker_is_killed(run, home, study, reviews, tmp_path):
    elsewhere = {"ABSALAB_HOME": str(tmp_path / "elsewhere"), "OMP_NUM_THREADS": "1"}
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None, "env": elsewhere}
    with (
        LocalCluster(n_workers=2, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
        ThreadPoolExecutor(1) as thread,
    ):
        processes = client.run(os.getpid)

        def kill_a_busy_worker():
            for _ in range(1200):
                if busy := [worker for worker, tasks in client.processing().items() if tasks]:
                    reviews.rename(tmp_path / "moved.jsonl")
                    psutil.Process(processes[busy[0]]).kill()
                    return processes[busy[0]]
                time.sleep(0.1)
            pytest.fail("No worker was given a task.")

        killed = thread.submit(kill_a_busy_worker)
        assert "not run" not in run("study", study, "--scheduler", cluster.scheduler_address)
        assert killed.result() not in client.run(os.getpid).values()
        assert len(read_trials(users_folder())) == 6

        (texts := tmp_path / "texts.txt").write_text("".join(f"Room {n} was dirty.\n" for n in range(600)))
        predict = ["predict", "--file", texts, "--run", "analyser", "--json"]
        remote, local = (
            [json.loads(line) for line in run(*predict, *flags).splitlines()]
            for flags in (["--scheduler", cluster.scheduler_address], [])
        )
    assert [record["text"] for record in remote] == texts.read_text().splitlines()
    for theirs, ours in zip(remote, local, strict=True):
        assert [a["term"] for a in theirs["aspects"]] == [a["term"] for a in ours["aspects"]]


def test_the_claims_are_listed_with_their_verdicts(run, home):
    listed = {claim["name"]: claim for claim in json.loads(run("claims", "--json"))}
    (contrast,) = listed["G2"]["contrasts"]
    assert (len(listed), listed["G2"]["source"]) == (21, "shipped results")
    assert contrast["published"] == pytest.approx((3.14 + 0.82 + 2.0 - 0.78) / 4)
    assert contrast["low"] < sum(contrast["by_seed"].values()) / len(contrast["by_seed"]) < contrast["high"]
