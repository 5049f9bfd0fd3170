import hashlib
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from absalab.data import downloads
from absalab.data.catalogue import CATALOGUE
from absalab.data.corpora import SPLITS, open_corpus
from absalab.errors import AbsaError

CONTENT = b"The $T$ rattles\nfan\n-1\n"


def reviews(count):
    return "".join(f"Review number {number} is here.\n" for number in range(count))


def texts(corpus):
    return {split: {example.text for example in corpus.examples(split)} for split in corpus.splits}


def test_the_sample_needs_no_download_and_reads_cleanly():
    sample = open_corpus("sample")
    assert (sample.available, sample.named, sample.splits) == (True, True, SPLITS)
    assert not any(reading.receipt.skipped for reading in sample.readings().values())
    assert sample.for_scoring(None) == sample.examples("test")


def test_no_text_of_a_single_file_changes_its_split_when_rows_are_added(tmp_path):
    path = tmp_path / "reviews.txt"
    path.write_text(reviews(200))
    before = texts(open_corpus(path))
    path.write_text("Another one.\n" + reviews(300))
    after = texts(open_corpus(path))
    assert all(before[split] and before[split] < after[split] for split in SPLITS)
    assert sum(map(len, after.values())) == len(open_corpus(path).for_scoring(None)) == 301


def test_a_folder_without_dev_gives_up_a_tenth_of_its_sentences(tmp_path):
    (tmp_path / "Train.txt").write_text(reviews(50) + reviews(50).upper())
    (tmp_path / "shop_test.csv").write_text("id,text\n1,Nice.\n1,Slow.\n")
    corpus = open_corpus(tmp_path)
    train, dev = ({example.overlap_key for example in corpus.examples(split)} for split in ("train", "dev"))
    assert (len(train), len(dev), train & dev) == (45, 5, set())
    assert corpus.read("dev").receipt.counts["texts"] == 10
    assert len({example.id for example in corpus.for_scoring(None)}) == 2


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("e2e/laptop", "Did you mean 'e2e/laptop14'"),
        ("semeval/2014", "semeval/2014/laptop, semeval/2014/restaurant"),
        ("missing.csv", "no file or folder missing.csv"),
        ("", "no file, folder or named corpus"),
    ],
)
def test_an_unknown_name(name, message):
    with pytest.raises(AbsaError, match=message):
        open_corpus(name)


def test_a_missing_split():
    with pytest.raises(AbsaError, match="no split 'train'"):
        open_corpus("arts/rest").read("train")


def test_every_file_of_the_catalogue_has_an_address_and_a_checksum():
    assert set(downloads.registry()) == {
        file for entry in CATALOGUE.values() for file in entry.files.values()
    }
    assert all(len(bytes.fromhex(download.sha256)) == 32 for download in downloads.registry().values())


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves every file of the registry from one local file."""
    (tmp_path / "served").write_bytes(CONTENT)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    local = downloads.Download(
        f"http://127.0.0.1:{server.server_port}/served", hashlib.sha256(CONTENT).hexdigest()
    )
    files = dict.fromkeys(downloads.registry(), local)
    monkeypatch.setattr(downloads, "registry", lambda: files)
    monkeypatch.setenv("ABSALAB_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("ABSALAB_DATA", raising=False)
    yield server
    server.shutdown()
    server.server_close()


def test_a_corpus_is_downloaded_once(server, tmp_path):
    assert not open_corpus("asgcn/lap14").available
    open_corpus("asgcn/lap14").fetch()
    (tmp_path / "served").unlink()
    assert open_corpus("asgcn/lap14").available
    assert open_corpus("asgcn/lap14").examples("test")[0].text == "The fan rattles"


def test_absalab_data_comes_before_any_download(server, tmp_path, monkeypatch):
    (tmp_path / "mine" / "sst").mkdir(parents=True)
    (tmp_path / "mine" / "sst" / "test.txt").write_text("(4 good)")
    monkeypatch.setenv("ABSALAB_DATA", str(tmp_path / "mine"))
    assert open_corpus("sst").examples("test")[0].text == "good"


def test_a_download_with_the_wrong_checksum_is_discarded(server, tmp_path):
    (tmp_path / "served").write_bytes(b"something else")
    with pytest.raises(AbsaError, match="wrong checksum"):
        open_corpus("sst").read("test")
    assert not any(path.is_file() for path in (tmp_path / "home").rglob("*"))


def test_a_download_cut_short_leaves_nothing_and_can_be_tried_again(server, tmp_path, monkeypatch):
    with monkeypatch.context() as line:
        line.setattr(SimpleHTTPRequestHandler, "copyfile", lambda _, source, out: out.write(source.read(5)))
        with pytest.raises(AbsaError, match="could not be downloaded"):
            open_corpus("asgcn/lap14").fetch()
    assert not any(path.is_file() for path in (tmp_path / "home").rglob("*"))
    assert open_corpus("asgcn/lap14").examples("test")[0].text == "The fan rattles"


def test_offline_one_line_says_what_is_missing_and_where_to_put_it(server, tmp_path):
    server.shutdown()
    server.server_close()
    with pytest.raises(AbsaError, match=r"sst/test\.txt is missing") as caught:
        open_corpus("sst").read("test")
    assert str(tmp_path / "home" / "data" / "sst" / "test.txt") in str(caught.value)
    assert "\n" not in str(caught.value)


def test_the_data_layer_imports_nothing_heavy():
    modules = ", ".join(f"absalab.data.{name}" for name in ("corpora", "writers", "preview", "checks"))
    code = f"import sys, {modules}; print(*{{'torch', 'pandas', 'openpyxl', 'pooch'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
