"""Topics, marks and checks, as they are kept with a data set."""

import shutil
from pathlib import Path

import pytest

from absalab import classroom
from absalab.data import corrections, topic_journal
from absalab.data.datasets import remove_dataset, store_dataset
from absalab.data.journal import ChangedElsewhereError
from absalab.data.mapping import Mapping
from absalab.data.topic_journal import Place, Question, Verdict

DATA = "my/hotel"
TOPICS = (("Cleanliness", ("dirty", "dust")), ("staff", ()))
PLACE = Place("cleanliness", -7, 4, 18)
RIGHT, WRONG, PRAISE = Verdict(True), Verdict(False), Verdict(True, "positive")
QUESTION = Question("cleanliness", None, "abc")


def begun(data=DATA, drawn=((3, 0), (1, 2))):
    topic_journal.begin_sample(data, QUESTION, [1, 1, 2], drawn)
    return topic_journal.samples(data)[QUESTION]


def stored(data):
    return topic_journal.topics(data), topic_journal.marks(data), topic_journal.samples(data)


def test_a_journal_from_before_topics_opens_and_keeps_its_corrections(home):
    home.mkdir()
    shutil.copy(Path(__file__).parents[1] / "fixtures/format-1/corrections.sqlite", home)
    data, *_ = corrections.corrected_data()
    before = corrections.corrections(data)
    assert stored(data) == ((), {}, {})
    topic_journal.save_topics(data, TOPICS)
    assert topic_journal.topics(data) == TOPICS
    assert corrections.corrections(data) == before


def test_undoing_a_change_of_topics_spares_another_tabs(home):
    assert topic_journal.save_topics(DATA, TOPICS) == ()
    assert topic_journal.save_topics(DATA, TOPICS[:1]) == TOPICS
    with pytest.raises(ChangedElsewhereError):
        topic_journal.save_topics(DATA, (), based_on=TOPICS)
    assert topic_journal.topics(DATA) == TOPICS[:1]


def test_a_mark_may_be_repeated_but_not_overwritten_unseen(home):
    for _ in range(2):
        topic_journal.mark(DATA, PLACE, PRAISE, based_on=None)
    for verdict, based_on in ((WRONG, None), (None, RIGHT)):
        with pytest.raises(ChangedElsewhereError):
            topic_journal.mark(DATA, PLACE, verdict, based_on)
    assert topic_journal.marks(DATA) == {PLACE: PRAISE}
    topic_journal.mark(DATA, PLACE, None, based_on=PRAISE)
    assert topic_journal.marks(DATA) == {}


def test_two_tabs_share_one_sample_and_neither_answers_for_a_review_that_it_has_not_seen(home):
    sample = begun()
    assert begun(drawn=[(0, 1)]) == sample
    for _ in range(2):
        topic_journal.save_answers(sample.id, (True,), based_on=())
    with pytest.raises(ChangedElsewhereError):
        topic_journal.save_answers(sample.id, (False,), based_on=())
    assert topic_journal.samples(DATA)[QUESTION].answers == (True,)


def test_a_discarded_sample_takes_no_answer_and_comes_back_unless_another_has_begun(home):
    sample = begun()
    topic_journal.discard_sample(sample.id)
    with pytest.raises(ChangedElsewhereError):
        topic_journal.save_answers(sample.id, (True,), based_on=())
    topic_journal.restore_sample(DATA, QUESTION, sample.id)
    assert begun() == sample
    topic_journal.discard_sample(sample.id)
    assert begun().id != sample.id
    with pytest.raises(ChangedElsewhereError):
        topic_journal.restore_sample(DATA, QUESTION, sample.id)


def test_in_a_classroom_each_visitor_has_their_own(home, tmp_path, monkeypatch):
    monkeypatch.setenv(classroom.SWITCH, "1")
    monkeypatch.setattr(classroom, "_visitors_folder", lambda: tmp_path / "first")
    topic_journal.save_topics("sample", TOPICS)
    topic_journal.mark("sample", PLACE, RIGHT, based_on=None)
    begun("sample")
    monkeypatch.setattr(classroom, "_visitors_folder", lambda: tmp_path / "second")
    assert stored("sample") == ((), {}, {})
    assert not home.exists()


def test_all_goes_with_its_data_set_and_no_other(home):
    removed, kept = (store_dataset(b"Dusty shelves.", name, Mapping()) for name in ("a.txt", "b.txt"))
    for data in (removed, kept):
        topic_journal.save_topics(data, TOPICS)
        topic_journal.mark(data, PLACE, RIGHT, based_on=None)
        begun(data)
    remove_dataset(removed)
    assert stored(removed) == ((), {}, {})
    assert all(stored(kept))
