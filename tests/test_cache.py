import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from absalab import cache
from absalab.data import language

FILES = {"first": b"12345", "second": b"678"}


@pytest.fixture
def made(home):
    """The names of the entries made so far, in an empty cache."""
    return []


def fetch(made, name="entry"):
    def load(files):
        return {name: cache.content(file) for name, file in files.items()}

    return cache.cached(name, lambda: made.append(name) or FILES, load)


def stored():
    return sorted(entry.name for entry in cache.cache_folder().iterdir())


def test_an_entry_is_made_once(made):
    assert [fetch(made), fetch(made)] == [FILES, FILES]
    assert made == stored() == ["entry"]


def test_a_name_changes_with_each_part_and_with_where_they_are_cut():
    parts = [["ab", "c"], ["a", "bc"], ["ab", "d"], ["abc"]]
    assert len({cache.entry_name("kind", made_from) for made_from in parts}) == len(parts)


@pytest.mark.parametrize("file", ["first", "sizes.json"])
@pytest.mark.parametrize(
    "harm", [Path.unlink, lambda path: os.truncate(path, 2), lambda path: path.write_text("7")]
)
def test_a_file_that_is_gone_or_cut_short_is_made_again(made, file, harm):
    fetch(made)
    harm(cache.cache_folder() / "entry" / file)
    assert [fetch(made), fetch(made)] == [FILES, FILES]
    assert len(made) == 2


def test_a_full_disk_is_done_without_and_keeps_no_draft(made, monkeypatch):
    def full(path, data):
        path.touch()
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    assert fetch(made) == FILES
    assert stored() == []


def test_many_that_make_an_entry_at_once_all_get_it(made):
    together = Barrier(6)

    def make():
        together.wait()
        return FILES

    def race(_):
        return cache.cached("entry", make, lambda files: cache.content(files["first"]))

    with ThreadPoolExecutor(6) as threads:
        assert set(threads.map(race, range(6))) == {FILES["first"]}
    assert fetch(made) == FILES
    assert stored() == ["entry"]


def test_the_entry_used_longest_ago_goes_when_the_cache_is_full(made, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 80)  # two entries
    for moment, name in enumerate("ab"):
        fetch(made, name)
        os.utime(cache.cache_folder() / name, (moment, moment))
    fetch(made, "a")
    fetch(made, "c")
    assert stored() == ["a", "c"]


@pytest.mark.slow
def test_the_cached_model_of_languages_is_py3langids_own(home):
    theirs = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    for ours in (language._identifier.__wrapped__(), language._load_identifier(language._unpacked_model())):
        for text in ("The soup was cold.", "Die Suppe war kalt.", "汤凉了", ""):
            assert ours.rank(text) == theirs.rank(text)
