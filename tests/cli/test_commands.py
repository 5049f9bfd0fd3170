import json
import subprocess
import sys

import pandas as pd
import pytest

import absalab
from absalab.cli.dashboard import streamlit_command


def test_train_then_list_evaluate_predict_and_inspect(run, encoder, home):
    trained = run(
        "train", "tagger-gru", "--data", "sample", "--name", "mine", "--encoder", encoder, "steps=2"
    )
    assert trained.startswith("mine: ")
    (listed,) = [one for one in json.loads(run("runs", "--json")) if one["name"] == "mine"]
    assert (listed["recipe"], listed["data"]) == ("tagger-gru", ["sample"])
    assert listed in absalab.runs()
    assert json.loads(run("evaluate", "mine", "--data", "sample", "--json")) == listed["metrics"]["sample"]
    lines = run("predict", "Fine soup.", "", "Fine soup.", "--run", "mine", "--json").splitlines()
    assert [json.loads(line)["text"] for line in lines] == ["Fine soup.", "", "Fine soup."]
    seen = json.loads(run("inspect", "mine", "The price of rice.", "--aspect", "rice", "--json"))
    assert (seen["focus"]["start"], seen["focus"]["end"]) == (13, 17)
    assert [view["kind"] for view in seen["views"]] == ["word_labels", "self_attention"]


def test_recipes_are_listed_with_both_presets(run):
    presets = {recipe["name"]: recipe["presets"] for recipe in json.loads(run("recipes", "--json"))}
    assert (presets["tagger-san"]["quick"]["rank"], presets["tagger-san"]["paper"]["rank"]) == (8, 0)


def test_predictions_for_a_spreadsheet_keep_its_columns(run, tmp_path):
    (file := tmp_path / "in.csv").write_text("Shop;Said\nNorth;The pasta was awful.\n")
    run("predict", "--file", file, "--column", "text=Said", "--out", tmp_path / "out.csv")
    row = pd.read_csv(tmp_path / "out.csv").iloc[0]
    assert (row["Shop"], row["aspect"], row["polarity"]) == ("North", "pasta", "negative")


@pytest.mark.parametrize("has_bf16", [True, False])
def test_fast_predictions_on_torch_use_bf16_only_where_it_gains(run, monkeypatch, has_bf16):
    monkeypatch.setattr("absalab.nn.devices.gains_from_bf16", lambda _device: has_bf16)
    command = ("predict", "The pasta was awful.", "--run", "asc-bert", "--aspect", "pasta", "--json")
    (exact,), (fast,) = (json.loads(run(*command, *flags))["aspects"] for flags in ([], ["--fast"]))
    assert (fast["term"], fast["polarity"]) == (exact["term"], exact["polarity"])
    assert fast["probabilities"] == pytest.approx(exact["probabilities"], abs=0.02)
    assert (fast != exact) == has_bf16
    assert absalab.load("asc-bert").predict(command[1], aspect="pasta", fast=True)[0]["aspects"] == [fast]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train tagger-linar --data sample", "Did you mean 'tagger-linear'"),
        ("train tagger-linear --data sample step=3", "Did you mean 'steps'"),
        ("train tagger-linear --data sample lr=fast", "lr='fast'"),
        ("train tagger-linear --data sample noise=2", "noise='2'"),
        ("train tagger-linear --data sample steps", "KEY=VALUE"),
        ("train tagger-linear --data sample --device cuda:9", "no device 'cuda:9'"),
        ("train tagger-linear --data sample --encoder {folder}", "Cannot load the model"),
        ("train tagger-linear --data sample --name analyser", "already a run"),
        ("train tagger-linear --data {empty}", "is empty"),
        ("predict --file {folder}/none.txt", "Cannot read"),
        ("predict --file {empty} --out {empty}", "is the file being read"),
        ("predict", "either texts or --file"),
        ("evaluate nobody --data sample", "Unknown run 'nobody'"),
        ("inspect analyser Fine --aspect 2:90", "2:90 is not inside the text"),
        ("inspect analyser price --aspect rice", "'rice' is not in the text"),
        ("study G9", "Unknown study 'G9'"),
        ("study {folder}/none.toml", "Cannot read the study"),
        ("study G2 --preset fast --data sample", "Unknown preset"),
        ("resume analyser", "nothing to resume"),
        ("import {empty}", "is not an exported run"),
    ],
)
def test_a_mistake_gets_one_line(run, home, tmp_path, arguments, cause):
    (empty := tmp_path / "empty.txt").touch()
    message = run(*arguments.format(folder=tmp_path, empty=empty).split())
    assert message.startswith("Error: ")
    assert cause in message
    assert "\n" not in message


def test_the_dashboard_is_private():
    flags = streamlit_command("127.0.0.1", None)
    assert {"--server.address=127.0.0.1", "--browser.gatherUsageStats=False"} <= set(flags)
    assert [flag for flag in flags if "allowedHosts" in flag] == [
        "--server.allowedHosts=localhost",
        "--server.allowedHosts=127.0.0.1",
    ]


def test_browsing_runs_and_data_imports_no_torch():
    script = (
        "import sys, absalab.cli; from absalab.paths import BUNDLE\n"
        "from streamlit.testing.v1 import AppTest\n"
        "import streamlit; streamlit.page_link = lambda *_, **__: None  # a lone page has no others\n"
        "absalab.runs(); absalab.read('sample')\n"
        "for name in ('41_data', '21_gradients', '31_claims', '42_suspect_labels'):\n"
        "    assert not AppTest.from_file(f'{BUNDLE}/pages/{name}.py').run(timeout=120).exception, name\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
