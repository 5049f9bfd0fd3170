"""With an untrained spaCy parser, whose trees are well formed though they mean nothing."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import spacy

from absalab.data import parsing
from absalab.data.example import Example
from absalab.errors import AbsaError

TEXTS = ["I can't say the 512GB drive isn't noisy.", "Soup", "", "Good soup. Slow staff!\nPixel 8 🔥 屏幕"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    spacy.util.fix_random_seed(0)
    model = spacy.blank("en")
    model.add_pipe("parser").add_label("dep")
    model.initialize()
    model.to_disk(folder := tmp_path_factory.mktemp("parser"))
    return folder


@pytest.fixture
def named(folder, home, monkeypatch):
    monkeypatch.setenv("ABSALAB_PARSER", str(folder))


@pytest.fixture
def not_installed(home, monkeypatch):
    monkeypatch.delenv("ABSALAB_PARSER", raising=False)
    monkeypatch.setattr(parsing, "find_spec", lambda name: None)
    parsing._load.cache_clear()
    yield
    parsing._load.cache_clear()


@pytest.mark.usefixtures("named")
def test_every_word_gets_a_head_in_its_own_sentence():
    examples = [Example.from_text(text) for text in TEXTS]
    for example, parsed in zip(examples, parsing.with_heads(examples), strict=True):
        assert replace(parsed, heads=None) == example
        assert len(parsed.heads) == len(example.words)
        assert all(parsed.heads[word] in sentence for sentence in example.sentences for word in sentence)


def test_a_given_parse_is_kept_and_needs_no_parser(home, monkeypatch):
    monkeypatch.setenv("ABSALAB_PARSER", str(home / "nowhere"))
    given = Example.from_text("Good soup", heads=(0, 0))
    assert parsing.with_heads([given]) == [given]


@pytest.mark.usefixtures("named")
def test_threads_share_a_cache_that_another_process_reads_without_spacy():
    examples = [Example.from_text(text) for text in TEXTS]
    with ThreadPoolExecutor(4) as threads:
        first, *others = threads.map(parsing.parses, [examples] * 4)
    assert others == [first] * 3
    script = (
        "import sys; from absalab.data.parsing import Example, parses; "
        f"print(parses([Example.from_text(text) for text in {TEXTS!a}]), 'spacy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == f"{first} False"


@pytest.mark.usefixtures("not_installed")
def test_the_parser_is_fetched_once(folder, monkeypatch):
    fetches = []

    async def download(scratch):
        fetches.append(scratch)
        return shutil.copytree(folder, scratch / "model")

    monkeypatch.setattr(parsing, "_download", download)
    for text in TEXTS[:2]:
        assert parsing.with_heads([Example.from_text(text)])[0].heads
        parsing._load.cache_clear()
    assert len(fetches) == 1


@pytest.mark.usefixtures("not_installed")
@pytest.mark.parametrize("is_named", [False, True])
def test_a_parser_that_cannot_be_had_gets_one_line(home, monkeypatch, is_named):
    async def offline(scratch):
        raise RuntimeError("no route\nto the channel")

    monkeypatch.setattr(parsing, "_download", offline)
    if is_named:
        monkeypatch.setenv("ABSALAB_PARSER", str(home / "nowhere"))
    with pytest.raises(AbsaError, match=r"^[^\n]*spacy download en_core_web_sm[^\n]*ABSALAB_PARSER[^\n]*$"):
        parsing.with_heads([Example.from_text("Good soup")])
