import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from absalab.errors import AbsaError
from absalab.runs import store
from absalab.runs.info import RunInfo
from absalab.runs.queue import changing_queue, read_queue
from absalab.runs.writer import RunWriter
from absalab.training import jobs, processes
from absalab.training.plan import Request

LSTM = Request("lstm", ["sample"])


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def states():
    return {job.name: job.outcome or jobs.state_of(job) for job in jobs.list_jobs()}


@pytest.fixture
def idle(home, monkeypatch):
    """Jobs and the dispatcher are real processes that only sleep, so every job stays starting."""
    launch, launched = processes.launch, []

    def sleep_instead(arguments, log, environment):
        launched.append(launch(["-c", "import time; time.sleep(300)"], log, environment))
        return launched[-1]

    monkeypatch.setattr(processes, "launch", sleep_instead)
    yield
    for process in launched:
        processes.kill(process)


def test_presses_at_one_moment_get_a_name_each_and_one_device(idle):
    with ThreadPoolExecutor(3) as tabs:
        list(tabs.map(jobs.start, [LSTM] * 3))
    assert states() == {"lstm-sample": "starting", "lstm-sample-2": "waiting", "lstm-sample-3": "waiting"}


def test_a_reserved_name_is_given_to_nobody_else_until_its_job_ends(idle):
    with RunWriter("other", RunInfo(recipe="lstm")):
        jobs.start(LSTM)
    job = jobs.start(Request("lstm", ["sample"], "mine"))
    claims = [
        lambda: jobs.start(Request("lstm", ["sample"], "MINE")),
        lambda: RunWriter("mine", RunInfo(recipe="lstm")),
        lambda: store.rename_run("other", "mine"),
    ]
    for claim in claims:
        with pytest.raises(AbsaError, match="reserved"):
            claim()
    jobs.cancel(job.number)
    store.rename_run("other", "mine")


def test_a_cancelled_or_killed_job_frees_its_device_for_the_next(idle):
    first, second, _, _ = (jobs.start(Request("lstm", ["sample"], name)) for name in "abcd")
    jobs.cancel(second.number)
    jobs.cancel(first.number)
    wait_for(lambda: states() == {"a": "cancelled", "b": "cancelled", "c": "starting", "d": "waiting"})
    assert not processes.is_alive(first.process)
    processes.kill(read_queue().pending[0].process)
    wait_for(lambda: states() == {"a": "cancelled", "b": "cancelled", "c": "failed", "d": "starting"})
    jobs.dismiss(first.number)
    assert list(states()) == ["b", "c", "d"]


def test_each_gpu_takes_one_job(idle, cards):
    cards(None, None)
    started = [jobs.start(LSTM) for _ in range(3)]
    assert [job.device for job in started] == ["cuda:0", "cuda:1", None]
    jobs.cancel(started[1].number)
    wait_for(lambda: states()[started[2].name] == "starting")
    assert [job.device for job in read_queue().pending] == ["cuda:0", "cuda:1"]


def test_a_job_gets_no_card_that_is_broken_or_that_the_dashboard_was_not_given(idle, cards, monkeypatch):
    cards(RuntimeError("no kernel image"), None, None)
    assert jobs.start(LSTM).devices == ["cuda:1", "cuda:2"]
    monkeypatch.setenv("ABSALAB_DEVICE", "cuda:2")
    assert jobs.start(LSTM).devices == ["cuda:2"]


def test_after_a_restart_another_programs_pid_is_neither_waited_for_nor_killed(idle):
    job = jobs.start(LSTM)
    with changing_queue() as queue:
        queue.jobs[0].process = job.process.model_copy(update={"born": 1.0, "arguments": ["-m", "absalab"]})
    jobs.cancel(job.number)
    assert states() == {job.name: "cancelled"}
    assert processes.is_alive(job.process)


def test_a_run_is_resumed_once_and_stays_as_it_is_meanwhile(idle):
    with RunWriter("half", RunInfo(recipe="lstm", command="absalab train lstm")) as writer:
        writer.update(state="cancelled")
    jobs.resume("half")
    assert states() == {"half": "starting"}
    for change in (jobs.resume, store.delete_run, lambda name: store.rename_run(name, "whole")):
        with pytest.raises(AbsaError, match=r"in the queue already|needs 'half'"):
            change("half")


@pytest.mark.slow
def test_the_queue_goes_on_with_nobody_looking_after_its_starter_has_gone(home, encoder, tmp_path):
    (unlabelled := tmp_path / "plain.txt").write_text("".join(f"Review {n} is here.\n" for n in range(20)))
    script = (
        "import sys; from absalab.training import jobs; from absalab.training.plan import Request\n"
        "bert, file = sys.argv[1:]\n"
        "for name, data in (('bad', file), ('good', 'sample')):\n"
        "    jobs.start(Request('tagger-linear', [data], name, settings={'encoder': bert, 'steps': 2}))"
    )
    subprocess.run([sys.executable, "-c", script, encoder, unlabelled], check=True)
    wait_for(lambda: (run := home / "runs" / "good").exists() and store.open_run(run.name).can_answer)
    wait_for(lambda: states() == {"bad": "failed", "good": "finished"})
    assert unlabelled.name in read_queue().jobs[0].reason
    wait_for(lambda: read_queue().dispatcher is None)
