"""The queue and the runs, from two tabs."""

import re
import time

import pytest

from absalab.runs.queue import read_queue
from absalab.runs.store import delete_run, list_runs, open_run
from absalab.training import jobs
from browser import expect, keyed, settle, visit

pytestmark = [pytest.mark.browser, pytest.mark.slow]
NAMES = ["tagger-linear-sample", "tagger-linear-sample-2", "tagger-linear-sample-3"]


@pytest.fixture
def tidy(site):
    before = {run.name for run in list_runs()}
    yield
    while pending := [job for job in jobs.list_jobs() if not job.outcome]:
        jobs.cancel(pending[-1].number)
        time.sleep(0.2)
    for job in jobs.list_jobs():
        jobs.dismiss(job.number)
    for name in {run.name for run in list_runs()} - before:
        delete_run(name)


def row(page, name):
    return keyed(page, "queue").locator("[class*=st-key-job]", has_text=re.compile(f"{name} [a-z]"))


def test_presses_from_two_tabs_take_turns_and_each_can_be_cancelled(page, site, encoder, tidy):
    other = page.context.new_page()
    for tab in (page, other):
        tab.set_viewport_size({"width": 1280, "height": 800})
        visit(tab, f"{site}/train?recipe=tagger-linear&train_on=sample&set.encoder={encoder}")
        tab.get_by_role("textbox", name="steps", exact=True).fill("100000")  # the press itself applies it
    for tab, name in zip((page, other, page), NAMES, strict=True):
        tab.get_by_role("button", name="Train").dblclick(delay=100)
        expect(row(tab, name)).to_be_in_viewport()
        settle(tab)
    assert [(job.name, bool(job.process)) for job in read_queue().pending] == [
        (name, name == NAMES[0]) for name in NAMES
    ]
    assert all("steps=100000" in job.arguments for job in read_queue().pending)
    page.close()

    for name in (NAMES[2], NAMES[0]):  # one that waits, and one that is starting or running
        row(other, name).get_by_role("button", name="Cancel").click()
        expect(row(other, name)).to_contain_text("was cancelled")
    expect(keyed(other, f"live-{NAMES[1]}-loss").locator(".js-line").first).to_be_attached()
    row(other, NAMES[1]).get_by_role("button", name="Cancel").click()
    expect(row(other, NAMES[1])).to_contain_text("was cancelled")
    assert 0 < open_run(NAMES[1]).steps_taken() < 100_000

    link = f"{site}/train?runs={NAMES[1]}"
    visit(other, link)
    other.get_by_role("button", name="Rename").click()
    other.get_by_role("textbox", name="New name").fill("renamed")
    other.get_by_role("button", name="Rename it").click()
    expect(other).to_have_url(re.compile("runs=renamed"))
    visit(other, link)
    keyed(other, "actions renamed").get_by_role("button", name="Resume").dblclick(delay=100)
    expect(row(other, "renamed")).to_be_in_viewport()
    row(other, "renamed").get_by_role("button", name="Cancel").click()
    expect(row(other, "renamed")).to_contain_text("was cancelled")
    keyed(other, "actions renamed").get_by_role("button", name="Delete").click()
    other.get_by_role("button", name="Delete it for good").click()
    expect(keyed(other, "actions renamed")).to_have_count(0)
    assert "renamed" not in [run.name for run in list_runs()]
