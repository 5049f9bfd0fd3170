"""What a classroom refuses below the pages, and what it keeps apart."""

import os
import runpy
import sys
import threading
import time
from dataclasses import replace
from io import BytesIO

import pytest

import absalab
from absalab import classroom
from absalab.data import corrections, datasets, parsing
from absalab.data.corpora import open_corpus
from absalab.data.example import Example
from absalab.data.mapping import Mapping
from absalab.data.preview import preview
from absalab.errors import AbsaError
from absalab.runs import archive, store
from absalab.runs.info import RunInfo
from absalab.runs.writer import RunWriter
from absalab.training import jobs
from absalab.training.plan import Request
from absalab_ui.shared import caches, visitors

REFUSED = {
    "train": lambda: absalab.train("lstm", "sample"),
    "train with an encoder by name": lambda: absalab.train("lstm", "sample", encoder="some/encoder"),
    "start a job": lambda: jobs.start(Request("lstm", ["sample"])),
    "resume": lambda: jobs.resume("mine"),
    "write": lambda: RunWriter("new", RunInfo(recipe="")),
    "rename": lambda: store.rename_run("mine", "yours"),
    "delete": lambda: store.delete_run("mine"),
    "cancel": lambda: store.cancel_run("mine"),
    "import": lambda: archive.import_run(BytesIO(), "a.absarun"),
    "read a path": lambda: absalab.read(__file__),
    "read a path's corrections": lambda: absalab.read(f"{__file__}+corrections"),
    "download": lambda: open_corpus("sst").fetch(),
    "a long text": lambda: Example.from_text("a" * 1001),
    "look at a large file": lambda: preview(b"good\n" * 250_000, "big.txt"),
    "store a large file": lambda: datasets.store_dataset(b"good\n" * 250_000, "big.txt", Mapping()),
}


@pytest.fixture
def become(home, tmp_path, monkeypatch):
    """Turns the classroom on, over a teacher's own run and upload."""
    with RunWriter("mine", RunInfo(recipe="lstm")):
        datasets.store_dataset(b"The teacher's notes.\n", "notes.txt", Mapping())
    monkeypatch.setenv(classroom.SWITCH, "1")
    monkeypatch.delenv("ABSALAB_DATA", raising=False)
    return lambda student: monkeypatch.setattr(classroom, "_visitors_folder", lambda: tmp_path / student)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("action", REFUSED.values(), ids=REFUSED)
def test_a_student_cannot(become, home, action):
    become("ada")
    before = files(home)
    with pytest.raises(AbsaError, match="This is a classroom"):
        action()
    assert files(home) == before


def test_uploads_and_corrections_stay_with_their_student(become, home):
    before, stamps, example = files(home), set(), open_corpus("sample").examples("test")[0]
    for student in ("ada", "ben"):
        become(student)
        assert (datasets.dataset_names(), corrections.corrected_data()) == ([], [])
        name = datasets.store_dataset(f"Written by {student}.\n".encode(), "notes.txt", Mapping())
        assert [one.text for one in caches.corpus(name).for_scoring()] == [f"Written by {student}."]
        corrections.save("sample", replace(example, sentiment="neutral"), None)
        stamps |= {caches.stamp(name), caches.stamp("sample+corrections")}
    assert (len(stamps), files(home)) == (4, before)


def test_a_students_parse_is_not_cached(become, monkeypatch):
    asked = []
    monkeypatch.setattr(parsing, "_run_parser", lambda _, new: asked.append(new) or [((0,), ("ROOT",))])
    for _ in range(2):
        parsing.parses([Example.from_text("Secret")])
    assert len(asked) == 2


@pytest.mark.parametrize(
    ("flags", "is_classroom"), [([], False), (["--classroom"], True), (["--host", "0.0.0.0"], True)]
)
def test_listening_beyond_loopback_makes_a_classroom(run, monkeypatch, flags, is_classroom):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(runpy, "run_module", lambda *_, **__: None)
    run("app", *flags)
    assert classroom.is_on() == ("--client.showErrorDetails=none" in sys.argv) == is_classroom


def test_heavy_work_goes_two_at_a_time_in_order_and_the_others_are_told(monkeypatch):
    told, began, finish = [], [], [threading.Event() for _ in range(4)]
    monkeypatch.setattr(visitors.st, "spinner", lambda text: told.append(text) or threading.Lock())

    @visitors.in_turn()
    def work(number):
        with visitors.in_turn():  # having a turn, it does not queue again
            began.append(number)
        finish[number].wait()

    def wait_for(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.005)

    for number in range(4):
        threading.Thread(target=work, args=(number,), daemon=True).start()
        wait_for(lambda number=number: len(began) + len(told) > number)
    assert (began, told[-1]) == ([0, 1], "Waiting in the queue, with 3 ahead of you…")
    for number in (1, 0):
        finish[number].set()
        wait_for(lambda number=number: len(began) == 4 - number)
    assert began == [0, 1, 2, 3]
    for event in finish:
        event.set()
    wait_for(lambda: not visitors._line)
