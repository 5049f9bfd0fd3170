"""Runs that change under their readers: renamed, stopped, or still being written."""

import threading
from pathlib import Path

import pandas as pd
import pytest

from absalab.errors import AbsaError
from absalab.runs import store
from absalab.runs.info import RunInfo
from absalab.runs.writer import RunWriter

pytestmark = pytest.mark.usefixtures("home")


def make(name, **info):
    with RunWriter(name, RunInfo(recipe="lstm", **info)):
        pass


def test_children_and_students_follow_a_renamed_run_even_if_its_name_is_used_again():
    make("best")
    make("child", parent="best", command="absalab train lstm --data best --from best")
    make("student", settings={"teacher": "best"}, command="absalab train lstm teacher=best")
    store.rename_run("best", "older")
    make("best")
    child, student = store.open_run("child"), store.open_run("student")
    assert store.parent_of(child).name == student.info.settings["teacher"] == "older"
    assert child.info.command == "absalab train lstm --data best --from older"
    assert student.info.command == "absalab train lstm teacher=older"


def test_a_run_that_takes_a_deleted_parents_name_is_no_parent():
    make("best")
    make("child", parent="best")
    store.delete_run("best")
    make("best")
    assert store.parent_of(store.open_run("child")) is None


def test_a_parent_stays_while_its_child_trains():
    make("best")
    with RunWriter("child", RunInfo(recipe="lstm", parent="best")), pytest.raises(AbsaError, match="needs"):
        store.rename_run("best", "older")


def test_a_former_name_leads_to_the_run_until_another_takes_it():
    make("first")
    store.rename_run("first", "second")
    store.rename_run("second", "third")
    assert [store.renamed_to(name) for name in ("first", "second", "third")] == ["third", "third", None]
    assert store.free_name("first") == "first-2"
    make("first")
    assert store.renamed_to("first") is None


def test_a_cancelled_run_counts_the_steps_that_it_took():
    with RunWriter("stopped", RunInfo(recipe="lstm", steps=100)) as writer:
        writer.write_table("steps", pd.DataFrame({"step": range(1, 16)}))
        writer.update(state="cancelled")
    assert store.open_run("stopped").steps_taken() == 15


def test_a_table_can_be_read_while_it_is_replaced():
    with RunWriter("live", RunInfo(recipe="lstm")) as writer:

        def grow():
            for length in range(1, 80):
                writer.write_table("steps", pd.DataFrame({"loss": [n**0.5 for n in range(length)]}))

        writer.write_table("steps", pd.DataFrame({"loss": [0.0]}))
        run, lengths, growing = store.open_run("live"), [], threading.Thread(target=grow)
        growing.start()
        while growing.is_alive():
            lengths.append(len(run.table("steps")))
    assert lengths == sorted(lengths)


def test_a_writer_waits_for_a_reader_where_the_system_makes_it(monkeypatch):
    replace, refusals = Path.replace, [PermissionError()] * 2

    def refuse_twice(draft, path):
        if refusals:
            raise refusals.pop()
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", refuse_twice)
    make("patient")
    assert (store.open_run("patient").state, refusals) == ("finished", [])
