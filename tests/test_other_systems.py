"""What Windows and macOS do otherwise, faked where this system does not do it."""

import json
import os
import subprocess
import sys
from io import BytesIO, TextIOWrapper
from pathlib import Path
from types import SimpleNamespace

import pytest
import typer.core

from absalab import paths
from absalab.cli import main
from absalab.errors import AbsaError
from absalab.runs import store
from absalab.runs.info import RunInfo
from absalab.runs.writer import RunWriter
from absalab.training import processes, session
from absalab.training.plan import Request, make_plan

pytestmark = pytest.mark.usefixtures("home")
REVIEW = "The crème brûlée was lovely 😍 谢谢"


def make(name):
    with RunWriter(name, RunInfo(recipe="lstm")) as writer:
        return writer.folder


@pytest.fixture
def held_open(monkeypatch):
    """Paths that can be neither moved, replaced nor deleted, as on Windows while a program has them open."""
    held = set()

    def refusing(change):
        def refuse(*paths, **options):
            if held & set(paths):
                raise PermissionError(13, "Access is denied")
            return change(*paths, **options)

        return refuse

    for change in ("rename", "replace", "unlink"):
        monkeypatch.setattr(Path, change, refusing(getattr(Path, change)))
    monkeypatch.setattr(paths, "time", SimpleNamespace(sleep=lambda seconds: None))
    return held


@pytest.mark.parametrize("name", ["con", "NUL", "aux.v1.2", "com1", "v1.", "𐐀" * 80])
def test_a_name_that_some_system_refuses_is_neither_taken_nor_made(name):
    with pytest.raises(AbsaError, match="cannot name a run"):
        make(name)
    assert make(store.free_name(name)).is_dir()


def test_a_made_name_that_is_cut_short_does_not_end_in_a_dot():
    assert store.free_name("x" * 69 + ".y") == "x" * 69


def test_names_that_differ_only_in_case_are_one():
    make("Straße")
    with pytest.raises(AbsaError, match="already a run"):
        make("STRASSE")


@pytest.mark.skipif(sys.platform == "win32", reason="No run can have had such a name here.")
@pytest.mark.parametrize("name", ["con", "v1."])
def test_a_stored_run_with_such_a_name_still_opens_and_can_be_renamed(name):
    make("old").rename(store.user_folder() / name)
    assert store.open_run(name).state == "finished"
    store.rename_run(name, "new")
    assert store.renamed_to(name) == "new"


def test_a_run_with_an_open_file_stays_whole_when_it_cannot_be_deleted_or_renamed(held_open):
    held_open.add(make("open"))
    for change in (store.delete_run, lambda name: store.rename_run(name, "other")):
        with pytest.raises(AbsaError, match="has one of its files open"):
            change("open")
        assert store.open_run("open").state == "finished"


def test_readers_of_its_curves_and_its_lock_do_not_fail_a_run(held_open, encoder, monkeypatch):
    folder = store.user_folder() / "watched"
    held_open |= {folder / "steps.parquet", folder / ".writer"}
    seconds = iter(range(0, 1000, 2))
    monkeypatch.setattr(session, "monotonic", lambda: next(seconds))  # so every step writes its curves

    def let_go_at_the_end(step, total):
        if step.step == total:
            held_open.remove(folder / "steps.parquet")

    plan = make_plan(Request("lstm", ["sample"], "watched", settings={"encoder": encoder, "steps": 3}))
    run = session.train(plan, let_go_at_the_end)
    assert (run.can_answer, len(run.table("steps"))) == (True, 3)


def test_a_spreadsheet_that_excel_has_open_is_refused_before_any_work(run, tmp_path, monkeypatch):
    (out := tmp_path / "out.xlsx").touch()
    open_file = Path.open

    def refuse_to_open(path, *arguments, **options):
        if path == out:
            raise PermissionError(13, "Permission denied")
        return open_file(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", refuse_to_open)
    assert "such as Excel, has it open" in run("predict", "Fine.", "--run", "nobody", "--out", out)


def test_a_job_on_windows_is_out_of_reach_of_the_consoles_ctrl_c(monkeypatch, tmp_path):
    given = {}

    def start(command, **options):
        given.update(options)
        return SimpleNamespace(pid=1, create_time=lambda: 0.0)

    windows = SimpleNamespace(CREATE_NEW_PROCESS_GROUP=0x200, CREATE_NO_WINDOW=0x8000000, DEVNULL=-3)
    monkeypatch.setattr(processes, "sys", SimpleNamespace(platform="win32", executable="python"))
    monkeypatch.setattr(processes, "subprocess", windows)
    monkeypatch.setattr(processes.psutil, "Popen", start)
    processes.launch([], tmp_path / "log", {})
    assert given["creationflags"] == 0x8000200


def test_arguments_on_windows_are_not_expanded(run, monkeypatch):
    monkeypatch.setattr(typer.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    assert "Unknown run '$ABSALAB_HOME'" in run("resume", "$ABSALAB_HOME")


@pytest.mark.parametrize(("is_terminal", "written"), [(False, "屏幕".encode()), (True, rb"\u5c4f\u5e55")])
def test_output_under_another_code_page_is_utf_8_or_escaped(monkeypatch, is_terminal, written):
    class Destination(BytesIO):
        def isatty(self):
            return is_terminal

    make("屏幕")
    monkeypatch.setattr(sys, "stdout", TextIOWrapper(Destination(), "cp1252", write_through=True))
    monkeypatch.setattr(sys, "argv", ["absalab", "runs", "--json"])
    with pytest.raises(SystemExit, match="0"):
        main()
    assert written in sys.stdout.buffer.getvalue()


@pytest.mark.slow
def test_commands_work_where_neither_the_locale_nor_the_code_page_is_utf_8(tmp_path, encoder):
    legacy = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "cp1252"}
    no_default_encoding = ["-X", "warn_default_encoding", "-W", "always::EncodingWarning"]

    def command(*arguments):
        line = [sys.executable, *no_default_encoding, "-m", "absalab", *arguments]
        ended = subprocess.run(line, env=os.environ | legacy, capture_output=True, encoding="utf-8")
        assert ended.returncode == 0, ended.stderr
        assert str(Path(paths.__file__).parent) not in ended.stderr
        return ended.stdout

    aspects = [{"start": 4, "end": 16, "polarity": "positive"}]
    lines = [json.dumps({"text": f"{REVIEW} {n}", "aspects": aspects}, ensure_ascii=False) for n in range(40)]
    (reviews := tmp_path / "reviews.jsonl").write_text("\n".join(lines), encoding="utf-8")
    command("train", "cnn-extractor", "--data", reviews, "--name", "mine", "--encoder", encoder, "steps=2")
    for arguments in (
        ["predict", "--file", reviews, "--run", "mine", "--json"],
        ["data", "convert", reviews],
    ):
        assert json.loads(command(*arguments).splitlines()[0])["text"] == f"{REVIEW} 0"
