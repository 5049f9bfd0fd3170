import sqlite3
from dataclasses import replace

import pytest

from absalab.data import corrections, journal
from absalab.data.corpora import open_corpus
from absalab.data.datasets import store_dataset
from absalab.data.example import Aspect
from absalab.data.mapping import Mapping
from absalab.errors import AbsaError

SHEET = "Said;Shop\n" + "".join(f"The soup number {n} was fine.;North\n" for n in range(30))


@pytest.fixture
def data(home):
    return store_dataset(SHEET.encode(), "../Our Reviews.csv", Mapping({"text": "Said"}))


def first(data):
    return open_corpus(data).for_scoring()[0]


def judged(example, polarity):
    return replace(example, aspects=(Aspect(4, 8, polarity),), exhaustive=True)


def revision(data):
    return corrections.corrections(data)[first(data).key].revision


def test_an_upload_is_stored_once_and_another_never_replaces_it(data):
    assert data == "my/our-reviews"
    assert store_dataset(SHEET.encode(), "our reviews.csv", Mapping({"text": "Said"})) == data
    assert store_dataset(b"Another review here.", "our reviews.txt", Mapping()) == "my/our-reviews-2"
    assert first(data).extra == {"Shop": "North"}


def test_an_upload_takes_no_name_that_windows_reserves(home):
    assert store_dataset(b"Fine soup.", "con.txt", Mapping()) == "my/con-data"


def test_corrections_lie_over_the_file_and_undo_one_by_one(data):
    before = {split: [e.key for e in open_corpus(data).examples(split)] for split in ("train", "test")}
    corrections.save(data, judged(first(data), "positive"), based_on=None)
    corrections.save(data, judged(first(data), "neutral"), based_on=revision(data))
    assert first(data).aspects == (Aspect(4, 8, "neutral"),)
    assert open_corpus(data).fetch()[0].read_text() == SHEET
    assert before == {split: [e.key for e in open_corpus(data).examples(split)] for split in before}
    corrections.undo(data, first(data).key, revision(data))
    assert first(data).aspects == (Aspect(4, 8, "positive"),)
    corrections.undo(data, first(data).key, revision(data))
    assert (first(data).aspects, first(data).exhaustive) == ((), False)


def test_a_tab_cannot_overwrite_or_undo_what_it_has_not_seen(data):
    corrections.save(data, judged(first(data), "positive"), based_on=None)
    stale = revision(data)
    corrections.save(data, judged(first(data), "neutral"), based_on=stale)
    with pytest.raises(AbsaError, match="another tab"):
        corrections.save(data, judged(first(data), "negative"), based_on=stale)
    with pytest.raises(AbsaError, match="another tab"):
        corrections.undo(data, first(data).key, stale)
    assert first(data).aspects[0].polarity == "neutral"


def test_a_named_corpus_has_its_corrections_only_when_asked(home):
    example = next(e for e in open_corpus("sample").for_scoring() if e.aspects and e.aspects[0].opinions)
    corrected = replace(example, aspects=(replace(example.aspects[0], polarity="conflict"),))
    corrections.save("sample", corrected, based_on=None)
    assert example in open_corpus("sample").for_scoring()
    assert corrected in open_corpus("sample+corrections").for_scoring()


def test_a_newer_journal_is_refused(data, home):
    sqlite3.connect(home / "corrections.sqlite").execute(f"PRAGMA user_version = {journal.FORMAT + 1}")
    with pytest.raises(AbsaError, match="newer ABSA Lab"):
        first(data)


def test_a_skip_lasts_until_it_is_taken_back(data):
    corrections.save(data, judged(first(data), "positive"), based_on=None)
    assert corrections.skipped(data) == set()
    for key in (1, 2, 2):
        corrections.skip(data, key)
    corrections.unskip(data, [1])
    assert (corrections.skipped(data), corrections.skipped("sample")) == ({2}, set())


def test_forgotten_data_starts_clean_and_no_old_tab_can_change_it(data):
    old = corrections.save(data, judged(first(data), "positive"), based_on=None)
    corrections.skip(data, 1)
    corrections.move_terms(data, {"soup": "food"})
    corrections.forget(data)
    assert not any([corrections.corrections(data), corrections.skipped(data), corrections.term_groups(data)])
    corrections.save(data, judged(first(data), "neutral"), based_on=None)
    with pytest.raises(AbsaError, match="another tab"):
        corrections.undo(data, first(data).key, old)
