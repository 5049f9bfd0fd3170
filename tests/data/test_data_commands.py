import json

import pytest
from typer.testing import CliRunner

from absalab.cli.data import app
from absalab.errors import AbsaError

RICE = "The price was fair but the rice was dry."


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def table(tmp_path):
    (tmp_path / "reviews.csv").write_text(f"Said;About;Code\n{RICE};rice;0\nNice keys.;lid;1\n")
    return tmp_path / "reviews.csv"


MAPPING = (
    "--column text=Said --column aspect=About --column polarity=Code --label 0=negative --label 1=positive"
)


def test_convert_prints_records_and_keeps_the_receipt_apart(table):
    result = run("convert", table, *MAPPING.split())
    [record] = map(json.loads, result.stdout.splitlines())
    assert record["aspects"] == [{"start": 27, "end": 31, "term": "rice", "polarity": "negative"}]
    assert "Skipped line 3: The term 'lid' is not in the text." in result.stderr


def test_convert_writes_the_format_of_the_ending_and_reports_losses(table):
    result = run("convert", table, "--out", table.with_suffix(".raw"), *MAPPING.split())
    assert table.with_suffix(".raw").read_text() == "The price was fair but the $T$ was dry.\nrice\n-1\n"
    assert "cannot hold ids" in result.stderr


def test_convert_never_overwrites_its_input(table):
    with pytest.raises(AbsaError, match="the file being read"):
        run("convert", table, "--out", table)


def test_stats(table):
    counts = json.loads(run("stats", table, "--json", *MAPPING.split()).stdout)["all"]
    assert (counts["texts"], counts["aspects"], counts["o_share"]) == (1, {"negative": 1}, 0.9)
    assert "90.0%" in run("stats", table, *MAPPING.split()).stdout


def test_check_finds_each_kind_of_fault(tmp_path):
    rows = [f"{RICE},rice,27,31,negative", f"{RICE},rice,27,31,positive", "Nice keys.,keys,0,4,positive"]
    (tmp_path / "train.csv").write_text("\n".join(["text,aspect,start,end,label", *rows]))
    (tmp_path / "test.txt").write_text("nice keys\nSomething new.\n")
    findings = json.loads(run("check", tmp_path, "--json").stdout)
    assert [(finding["kind"], finding["file"], finding["where"]) for finding in findings] == [
        ("repaired", "train.csv", "line 4"),
        ("duplicate", "train.csv", "id 3"),
        ("two labels", "train.csv", "id 3"),
        ("shared between splits", "test.txt", "id 1"),
    ]
    assert run("check", tmp_path / "test.txt").stdout == "Found: nothing.\n"


def test_fetch_alone_lists_the_corpora():
    names = [line.split()[0] for line in run("fetch").stdout.splitlines()]
    assert {"sample", "e2e/laptop14", "sst"} <= set(names)


def test_convert_takes_a_corpus_by_name_whole_or_by_split():
    whole = list(map(json.loads, run("convert", "sample").stdout.splitlines()))
    dev = list(map(json.loads, run("convert", "sample", "--split", "dev").stdout.splitlines()))
    assert {record["split"] for record in whole} == {"train", "dev", "test"}
    assert [record | {"split": "dev"} for record in dev] == [r for r in whole if r["split"] == "dev"]


def test_stats_counts_opinions(tmp_path):
    (tmp_path / "quads.txt").write_text("Too dear , cold tea####[([-1], [0, 1], 'NEG'), ([4], [], 'NEG')]")
    counts = json.loads(run("stats", tmp_path / "quads.txt", "--json").stdout)["all"]
    assert counts["opinions"] == {"negative": 2}
    assert (counts["opinions_with_words"], counts["opinions_without_term"]) == (1, 1)
