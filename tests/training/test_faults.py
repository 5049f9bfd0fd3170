"""Training that is killed, runs out of disk, or meets another job of its name."""

import errno
import multiprocessing
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from pkgutil import iter_modules
from threading import Barrier

import numpy as np
import pandas as pd
import pytest

from absalab import models
from absalab.data.corpora import open_corpus
from absalab.data.writers import write_file
from absalab.errors import AbsaError
from absalab.runs.info import RunInfo
from absalab.runs.store import list_runs, open_run, user_folder
from absalab.runs.writer import RunWriter
from absalab.training import session
from absalab.training.plan import Request, make_plan


@pytest.fixture
def small(home, tmp_path):
    """A request that takes a fraction of a second."""
    write_file(open_corpus("sample").examples("train")[:80], tmp_path / "reviews.jsonl", "jsonl")
    (tmp_path / "vectors.txt").write_text("good 1 0 0 1\nbad 0 1 1 0\n")
    settings = {"vectors": str(tmp_path / "vectors.txt"), "hidden": 4, "epochs": 5, "batch": 8, "loss": "ghm"}
    return Request("td-lstm", [str(tmp_path / "reviews.jsonl")], "whole", device="cpu", settings=settings)


def assert_same(run, whole):
    assert (run.state, run.info.metrics) == (whole.state, whole.info.metrics)
    np.testing.assert_equal(run.weights(), whole.weights())
    assert {file.name for file in run.folder.iterdir()} == {file.name for file in whole.folder.iterdir()}
    for table in whole.folder.glob("*.parquet"):
        pd.testing.assert_frame_equal(run.table(table.stem), whole.table(table.stem))


def stopping_at(last, error):
    def progress(step, total):
        if step.step == last:
            raise error

    return progress


@pytest.mark.slow
def test_a_job_killed_at_20_random_moments_resumes_to_the_very_same_run(small, home):
    context = multiprocessing.get_context("forkserver")
    papers = [paper.name for paper in iter_modules(models.__path__, "absalab.models.")]
    context.set_forkserver_preload(["absalab.cli", "absalab.training.session", "torch._dynamo", *papers])

    def started(name):
        arguments = replace(small, name=name).arguments()
        script = f"import os; os.environ['ABSALAB_HOME'] = {str(home)!r}\n"
        script += f"from absalab.cli import app; app({arguments})"
        (job := context.Process(target=exec, args=(script,))).start()
        while job.is_alive() and not (user_folder() / name).exists():
            time.sleep(0.002)
        return job

    started("whole").join()
    whole, states = open_run("whole"), []
    for number, share in enumerate(np.random.default_rng(0).random(20)):
        job = started(name := f"killed-{number}")
        time.sleep(share * max(whole.info.seconds, 0.1))
        job.kill()
        job.join()
        run = open_run(name)
        states.append(run.state)
        if run.state == whole.state:
            np.testing.assert_equal(run.weights(), whole.weights())
        else:
            assert run.state == "interrupted"
            assert_same(session.resume(run, device="cpu"), whole)
    assert "interrupted" in states


@pytest.mark.parametrize("precision", ["float32", "bf16"])
def test_a_transformer_goes_on_from_its_checkpoint_and_not_from_the_start(home, encoder, small, precision):
    settings = {"encoder": encoder, "epochs": 3, "loss": "ghm", "noise": 0.1, "precision": precision}
    request = replace(small, recipe="tagger-linear", settings=settings)
    whole = session.train(make_plan(request))
    with pytest.raises(KeyboardInterrupt):
        session.train(make_plan(replace(request, name="cut")), stopping_at(4, KeyboardInterrupt))
    steps = []
    assert_same(session.resume(open_run("cut"), lambda step, total: steps.append(step.step), "cpu"), whole)
    assert 1 < steps[0] <= 4


def test_a_run_is_not_resumed_on_other_data_or_once_it_has_ended(small):
    with pytest.raises(AbsaError, match="nothing to resume"):
        session.resume(session.train(make_plan(small)))
    with pytest.raises(MemoryError):
        session.train(make_plan(replace(small, name="cut")), stopping_at(2, MemoryError))
    (file := Path(small.data[0])).write_text(file.read_text().replace('"negative"', '"positive"'))
    with pytest.raises(AbsaError, match="has changed"):
        session.resume(open_run("cut"))


@pytest.mark.parametrize("writes_left", [0, 1, 3, 5])
def test_a_full_disk_gets_one_line_harms_no_run_and_is_resumed_from(small, run, monkeypatch, writes_left):
    whole, room = session.train(make_plan(small)), iter(range(writes_left))

    def filling(write):
        def written(path, content, **options):
            if next(room, None) is None:
                write(path, content[: len(content) // 2], **options)
                raise OSError(errno.ENOSPC, "No space left on device")
            return write(path, content, **options)

        return written

    with monkeypatch.context() as disk:
        for method in ("write_text", "write_bytes"):
            disk.setattr(Path, method, filling(getattr(Path, method)))
        message = run(*replace(small, name="full").arguments())
    assert "No space left" in message
    assert "\n" not in message
    states = {one.name: one.state for one in list_runs() if not one.is_starter}
    assert states.pop("whole") == whole.state
    assert states == ({"full": "interrupted"} if writes_left else {})
    if writes_left:
        run("resume", "full", "--device", "cpu")
        assert_same(open_run("full"), whole)


def test_of_two_jobs_with_one_name_one_writes_and_the_other_is_told(home):
    both_asked, both_tried = Barrier(2), Barrier(2)

    def job(recipe):
        writer = RunWriter("twin", RunInfo(recipe=recipe))
        both_asked.wait()
        try:
            with writer:
                both_tried.wait()
                return recipe
        except AbsaError as error:
            both_tried.wait()
            return str(error)

    with ThreadPoolExecutor(2) as pool:
        results = sorted(pool.map(job, ["a", "b"]), key=len)
    assert (open_run("twin").info.recipe, open_run("twin").state) == (results[0], "finished")
    assert "another job has taken its name" in results[1]
