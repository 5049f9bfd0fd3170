import os
import subprocess
import sys

import pytest

from absalab.cache import cache_folder
from absalab.doctor import inventory, training
from absalab.models.core.registry import recipes

ABSENT = ("streamlit", "spacy", "onnxruntime", "onnx", "captum", "plotly", "openpyxl", "distributed")
ON_A_BARE_HOST = f"""
import importlib.metadata as metadata, socket, sys
sys.modules |= dict.fromkeys({ABSENT})
installed = metadata.version
metadata.version = lambda name: installed("absent" if name in {ABSENT} else name)
socket.socket.connect = lambda *_: sys.exit("It used the network.")
from absalab.cli import main
main()
"""


@pytest.fixture
def one_recipe(monkeypatch, home):
    monkeypatch.setattr(training, "RECIPES", ("bert-target",))
    monkeypatch.setattr(training, "gains_from_bf16", lambda device: False)


@pytest.mark.slow
def test_a_bare_host_passes_and_is_told_what_it_lacks(home, tmp_path):
    environment = {**os.environ, "HF_HOME": str(tmp_path / "hub")}
    command = [sys.executable, "-c", ON_A_BARE_HOST, "doctor"]
    lines = subprocess.check_output(command, env=environment, encoding="utf-8").splitlines()
    assert {line.split()[0] for line in lines if "MISSING" in line} == set(ABSENT)
    assert {line.split()[0] for line in lines[:-1] if "passed" in line} == set(training.RECIPES)
    assert not home.exists()


@pytest.mark.gpu
def test_every_family_trains_on_a_gpu_as_on_the_cpu(run):
    assert run("doctor", "--device", "cuda").endswith("Every check passed.\n")


def test_every_family_of_models_is_checked():
    def family(recipe):
        return recipes()[recipe].build.__module__.split(".")[2]

    papers = {family(name) for name, recipe in recipes().items() if "absalab" in recipe.build.__module__}
    assert {family(name) for name in training.RECIPES} == papers


@pytest.mark.parametrize(
    ("on_device", "finding"),
    [({"lr": 5e-4}, "differs from the CPU"), ({"lr": 1e-30}, "does not fall"), ({"lr": -1}, "Bad setting")],
)
def test_a_device_that_trains_otherwise_fails(one_recipe, monkeypatch, on_device, finding):
    train = training.train

    def train_then_change(*arguments):
        trained = train(*arguments)
        monkeypatch.setattr(training, "_SETTINGS", training._SETTINGS | on_device)
        return trained

    monkeypatch.setattr(training, "train", train_then_change)
    (check,) = training.check_training(training._CPU)
    assert finding in check.fault


def test_a_failed_check_or_a_broken_card_fails_the_command_unless_the_cpu_is_named(run, cards, monkeypatch):
    checks = []
    monkeypatch.setattr(training, "check_training", lambda device: iter(checks))
    cards(RuntimeError("no kernel image"))
    assert run("doctor") == "Error: These checks failed: cuda:0."
    assert "FAILED: no kernel image" in run("doctor", "--device", "cpu")
    checks.append(training.Check("lstm", "float32", "its loss does not fall"))
    assert run("doctor", "--device", "cpu") == "Error: These checks failed: lstm in float32."


def test_caches_are_listed_with_their_sizes(home):
    (cache_folder() / "entry").mkdir(parents=True)
    (cache_folder() / "entry" / "graph").write_bytes(bytes(70))
    assert [cache.size for cache in inventory.caches() if "ONNX" in cache.holds] == [70]


def test_the_version_is_printed(run):
    assert run("--version") == f"absalab {inventory.version_of('absalab')}\n"
