"""No label is saved unseen or lost, on any page that has the editor."""

import json
import re
from dataclasses import dataclass, replace

import pytest

import absalab
from absalab.analysis.suspects import evidence, suspects
from absalab.data import corrections
from absalab.data.corpora import open_corpus
from absalab.data.datasets import remove_dataset, store_dataset
from absalab.data.jsonl import to_line
from absalab.data.mapping import Mapping
from absalab.paths import BUNDLE
from absalab.runs.records import read_targets, read_visits
from absalab.runs.store import delete_run, open_run
from browser import expect, keyed, settle, visit

pytestmark = [pytest.mark.browser, pytest.mark.slow]
DATA = "my/to-label"
PAGES = {
    "analyse": f"/?input=A+file&file={DATA}&section=Label",
    "errors": f"/errors?data={DATA}&scored=all",
    "suspect_labels": "/suspect_labels?suspects_of=doubter",
}
UNLABELLED = [f"Our room had a splendid {thing}." for thing in ("balcony", "minibar", "view", "bed")]


@pytest.fixture(scope="module")
def upload(site, encoder):
    """Some labelled texts and some not, and a run that learnt too little to believe the labels."""
    labelled = [example for example in open_corpus("sample").examples("train") if example.aspects][:40]
    lines = [to_line(replace(example, id="", categories=(), sentiment=None)) for example in labelled]
    lines += [json.dumps({"text": text}) for text in UNLABELLED]
    assert store_dataset("\n".join(lines).encode(), "to-label.jsonl", Mapping()) == DATA
    absalab.train("tagger-linear", DATA, name="doubter", encoder=encoder, steps=8, noise=0.2)
    yield
    delete_run("doubter")
    remove_dataset(DATA)


@pytest.fixture(autouse=True)
def no_corrections(upload):
    corrections.forget(DATA)


def saved():
    """By text: its terms and their polarities."""
    made = corrections.corrections(DATA)
    examples = [example for example in open_corpus(DATA).for_scoring() if example.key in made]
    return {e.text: {(e.term(aspect), aspect.polarity) for aspect in e.aspects} for e in examples}


@dataclass
class Tab:
    page: object
    in_dialog: bool

    @classmethod
    def open(cls, page, site, name):
        page.set_viewport_size({"width": 1280, "height": 800})
        visit(page, site + PAGES[name])
        tab = cls(page, name != "analyse")
        tab.begin()
        return tab

    @property
    def editor(self):
        return self.page.get_by_role("dialog") if self.in_dialog else keyed(self.page, "editor")

    @property
    def text(self):
        return self.editor.locator(".sentence.large").inner_text()

    @property
    def save(self):
        return self.editor.get_by_role("button", name="Save labels")

    def begin(self):
        if self.in_dialog:
            self.page.get_by_role("button", name="Correct", exact=True).first.dblclick(delay=100)
        expect(self.save).to_be_in_viewport()
        settle(self.page)

    def mark_first_word(self):
        word = self.editor.locator("[class*=st-key-words] button").first
        word.click()
        expect(keyed(self.page, "new aspect")).to_be_in_viewport()
        settle(self.page)
        return word.inner_text()

    def add_first_word(self, polarity):
        word = self.mark_first_word()
        keyed(self.page, "new aspect").locator("button", has_text=polarity).click()
        expect(keyed(self.page, "new aspect")).to_have_count(0)
        settle(self.page)
        return word, polarity

    def expect_confirmed(self):
        expect(keyed(self.page, "confirmation")).to_contain_text("Saved the labels")
        expect(keyed(self.page, "confirmation")).to_be_in_viewport()
        settle(self.page)


def test_every_module_that_shows_the_editor_is_tried_here():
    scripts = [*(BUNDLE / "pages").glob("*.py"), *(BUNDLE / "app").rglob("*.py")]
    users = [path for path in scripts if re.search("show_editor|correct_button", path.read_text("utf-8"))]
    assert {path.parent.name for path in users if path.stem != "editor"} == {"analyse", "errors", "suspects"}


@pytest.mark.parametrize("name", PAGES)
def test_a_double_click_saves_the_text_on_screen_once_and_undo_takes_it_back(page, site, name):
    tab = Tab.open(page, site, name)
    text, added = tab.text, tab.add_first_word("neutral")
    tab.save.dblclick(delay=250)  # slow enough for the next text to arrive between the clicks
    tab.expect_confirmed()
    assert list(saved()) == [text]
    assert added in saved()[text]
    keyed(page, "confirmation").get_by_role("button", name="Undo").dblclick(delay=100)
    expect(keyed(page, "confirmation")).to_contain_text("Undone")
    assert saved() == {}


@pytest.mark.parametrize("name", PAGES)
def test_a_second_tab_keeps_its_edit_and_sees_the_first_ones_before_replacing_it(page, site, name):
    first, second = (Tab.open(tab, site, name) for tab in (page, page.context.new_page()))
    text = first.text
    theirs, mine = first.add_first_word("neutral"), second.add_first_word("negative")
    first.save.click()
    first.expect_confirmed()
    second.save.click()
    expect(second.editor).to_contain_text("Nothing was saved")
    settle(second.page)
    assert (second.text, list(saved())) == (text, [text])
    assert theirs in saved()[text]
    second.save.click()
    second.expect_confirmed()
    assert list(saved()) == [text]
    assert mine in saved()[text]
    keyed(page, "confirmation").get_by_role("button", name="Undo").click()
    expect(page.get_by_text("changed in another tab")).to_be_in_viewport()
    assert mine in saved()[text]


@pytest.mark.parametrize("name", PAGES)
def test_a_draft_survives_a_reload_and_a_refused_save_but_not_being_abandoned(page, site, name):
    tab = Tab.open(page, site, name)
    sentence = tab.editor.locator(".sentence.large")
    untouched = sentence.inner_html()
    tab.mark_first_word()
    tab.save.click()
    expect(tab.editor).to_contain_text("Choose a polarity")
    assert saved() == {}
    edited = sentence.inner_html()
    visit(page, page.url)
    assert sentence.inner_html() == edited != untouched
    if tab.in_dialog:
        page.keyboard.press("Escape")
        expect(page).not_to_have_url(re.compile("draft"))
        settle(page)
        tab.begin()
    else:
        page.get_by_role("button", name="Skip", exact=True).click()
        keyed(page, "confirmation").get_by_role("button", name="Undo").click()
        expect(keyed(page, "confirmation")).to_contain_text("brought back")
        settle(page)
    assert sentence.inner_html() == untouched


def test_a_skip_outlasts_the_tab_and_the_opinions_follow_the_labels(page, site):
    tab = Tab.open(page, site, "analyse")
    skipped = tab.text
    page.get_by_role("button", name="Skip", exact=True).dblclick(delay=250)
    expect(page.get_by_text("3 texts have no labels")).to_be_attached()
    tab = Tab.open(page, site, "analyse")
    assert tab.text != skipped
    assert len(corrections.skipped(DATA)) == 1
    tab.add_first_word("negative")
    tab.save.click()
    tab.expect_confirmed()
    visit(page, f"{site}/?input=A+file&file={DATA}&group=our")
    expect(keyed(page, "group-reviews").locator("mark")).to_have_text(["Our"])
    expect(page.get_by_text("Counted from your labels for 41 of the 44 texts").first).to_be_attached()


def test_a_planted_suspect_says_so_and_offers_no_correction(page, site):
    run = open_run("doubter")
    (task,) = run.info.tasks
    ranked = suspects(evidence(read_targets(run, task.name), read_visits(run, task.name), task.labels))
    number = ranked.planted.tolist().index(True) // 8
    is_planted = ranked.planted.tolist()[8 * number :][:8]
    visit(page, f"{site}{PAGES['suspect_labels']}&suspects+page={number + 1}")
    rows = page.get_by_test_id("stHorizontalBlock").filter(has=page.locator(".sentence")).all_inner_texts()
    assert ["planted for this run" in row for row in rows] == is_planted
    assert ["Correct" not in row for row in rows] == is_planted
