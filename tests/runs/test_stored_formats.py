"""tests/fixtures/format-1 is a user's folder as the first release wrote it. It must never be made anew."""

import json
import shutil
from pathlib import Path

import pytest

import absalab
from absalab.analysis.contrasts import score
from absalab.data import corrections
from absalab.runs import records
from absalab.runs.store import open_run
from absalab.studies.trials import read_trials, users_folder
from absalab.training import session

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-1"
EXPECTED = json.loads((FIXTURE / "expected.json").read_text())


@pytest.fixture(autouse=True)
def old_home(home):
    shutil.copytree(FIXTURE, home)


@pytest.mark.parametrize("name", ["old", "imported"])
def test_a_run_answers_as_it_did_and_keeps_its_records(run, name):
    run("import", FIXTURE / "old.absarun", "--name", "imported")
    (aspect,) = absalab.load(name).predict("The soup was cold.")[0]["aspects"]
    assert aspect["probabilities"] == pytest.approx(EXPECTED["probabilities"], abs=1e-4)
    assert records.read_visits(open_run(name), "terms").g.mean() == pytest.approx(EXPECTED["mean_g"])


def test_an_unfinished_run_goes_on_from_its_checkpoint():
    steps = []
    resumed = session.resume(open_run("unfinished"), lambda step, total: steps.append(step.step))
    assert resumed.can_answer
    assert 1 < steps[0] <= steps[-1] == len(resumed.table("steps"))


def test_an_upload_keeps_its_mapping_its_corrections_and_its_groups():
    assert absalab.read("my/hotels") == EXPECTED["hotels"]
    assert corrections.term_groups("my/hotels") == {"bed": "room"}
    ((key, latest),) = corrections.corrections("my/hotels").items()
    corrections.undo("my/hotels", key, latest.revision)
    assert absalab.read("my/hotels")[0]["aspects"][0]["polarity"] == "negative"


def test_a_trial_keeps_its_scores():
    (trial,) = read_trials(users_folder())
    assert score(trial.tallies("sample", "accuracy")) == pytest.approx(EXPECTED["accuracy"])
