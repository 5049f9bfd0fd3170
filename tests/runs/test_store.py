import json
import subprocess
import sys

import pytest

from absalab.errors import AbsaError
from absalab.runs import store
from absalab.runs.info import FORMAT, RunInfo
from absalab.runs.writer import RunWriter


def make(name):
    with RunWriter(name, RunInfo(recipe="tagger-linear")) as writer:
        return writer.folder


def own_states():
    return {run.name: run.state for run in store.list_runs() if not run.is_starter}


@pytest.mark.parametrize(
    "contents", ["", "[]", '{"format": 1}', json.dumps({"format": FORMAT + 1, "recipe": "x"})]
)
def test_a_damaged_run_does_not_hide_the_others_and_can_be_deleted(home, contents):
    make("good")
    (make("bad") / "run.json").write_text(contents)
    assert own_states() == {"bad": "damaged", "good": "finished"}
    with pytest.raises(AbsaError, match="'bad' is damaged"):
        store.open_run("bad").require_weights()
    store.delete_run("bad")
    assert own_states() == {"good": "finished"}


def test_a_run_is_running_while_its_writer_lives_and_interrupted_once_it_is_killed(home):
    script = (
        "from absalab.runs.writer import *\n"
        "with RunWriter('job', RunInfo(recipe='x')): print(flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as job:
        job.stdout.readline()
        assert own_states() == {"job": "running"}
        with pytest.raises(AbsaError, match="still training"):
            store.delete_run("job")
        job.kill()
        job.wait()
    assert own_states() == {"job": "interrupted"}


def test_a_failure_is_kept_with_its_cause(home):
    with pytest.raises(OSError, match="disk"), RunWriter("full", RunInfo(recipe="x")):
        raise OSError("The disk is full")
    assert (own_states(), store.open_run("full").info.warnings) == ({"full": "failed"}, ["The disk is full"])


@pytest.mark.parametrize("name", ["", "../out", "a/b", ".hidden", "Mine", "analyser"])
def test_a_new_name_must_be_plain_and_free(home, name):
    make("mine")
    make("other")
    for claim in (make, lambda name: store.rename_run("other", name)):
        with pytest.raises(AbsaError):
            claim(name)
    assert own_states() == {"mine": "finished", "other": "finished"}


def test_only_the_users_runs_can_be_renamed(home):
    make("old")
    store.rename_run("old", "new")
    assert own_states() == {"new": "finished"}
    with pytest.raises(AbsaError, match="starter"):
        store.rename_run("analyser", "mine")
