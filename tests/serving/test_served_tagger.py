"""The torch model is the oracle for all that ONNX Runtime answers."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.numpy import save_file

import absalab
import tiny
from absalab.cache import cache_folder
from absalab.data.corpora import open_corpus
from absalab.data.example import Example
from absalab.errors import AbsaError
from absalab.inference import pool
from absalab.inference.judging import judge
from absalab.inference.predictor import Predictor
from absalab.inference.served import ServedPredictor, open_predictor
from absalab.models.core.registry import find_recipe
from absalab.models.core.weights import trained_weights
from absalab.nn.passages import Passage
from absalab.nn.pretrained import revision_of
from absalab.runs.info import RunInfo
from absalab.runs.run import WEIGHTS, Run
from absalab.runs.store import open_run
from absalab.serving import building, int8
from absalab.serving.bert import Dense
from absalab.serving.encoder import ServedEncoder

SENTENCES = [example.text for example in open_corpus("sample").examples("dev")[:24]]
AWKWARD = ["", "Good", " ".join(SENTENCES), "very " * 230, "Pixel 🔥 很好 " + "x9" * 40]
TEXTS = [Example.from_text(text) for text in [*SENTENCES, *AWKWARD]]


def random_run(folder, encoder, seed=0, **changes):
    """A tagger that was never trained, but of which every stored weight counts."""
    recipe = find_recipe("tagger-linear")
    settings = recipe.configure("quick", {"encoder": encoder, **changes})
    torch.manual_seed(seed)
    weights = trained_weights(recipe.build(settings, {}))
    random = np.random.default_rng(seed)
    moved = {name: np.float16(array + random.normal(0, 0.05, array.shape)) for name, array in weights.items()}
    folder.mkdir(exist_ok=True)
    save_file(moved, folder / WEIGHTS)
    info = RunInfo(
        recipe=recipe.name,
        settings=settings.model_dump(),
        encoder=encoder,
        encoder_revision=revision_of(encoder),
        selected_step=1,
    )
    return Run(folder, info, "finished")


@pytest.fixture(scope="module")
def stored(tmp_path_factory, encoder):
    return random_run(tmp_path_factory.mktemp("run"), encoder, opinions=True)


@pytest.fixture
def builds(monkeypatch, home):
    """The precision of each graph that has been made, in an empty cache."""
    made, build = [], building.build
    monkeypatch.setattr(building, "build", lambda source, fast: made.append(fast) or build(source, fast))
    return made


def probabilities(predictor, examples=TEXTS, fast=False):
    answers = predictor.answer(examples, fast)
    return np.hstack(
        [np.vstack([found[task.name].probabilities for found in answers]) for task in predictor.tasks]
    )


def assert_answers_as_torch(run):
    served = open_predictor(run, "cpu")
    assert isinstance(served, ServedPredictor)
    np.testing.assert_allclose(probabilities(served), probabilities(Predictor(run, "cpu")), atol=2e-5)


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("bert", {"opinions": True}),
        ("bert", {"rank": 0, "scheme": "bio"}),
        ("roberta", {"opinions": True}),
        ("xlm-roberta", {}),
        ("camembert", {}),
        ("distilbert", {}),
    ],
)
def test_every_family_gives_torchs_probabilities(tmp_path, family, settings):
    encoder = tiny.save_encoder(tmp_path / "encoder", family, num_hidden_layers=2)
    assert_answers_as_torch(random_run(tmp_path / "run", encoder, **settings))


@pytest.mark.parametrize("changes", [{"family": "electra"}, {"hidden_act": "relu"}])
def test_an_encoder_of_another_form_stays_on_torch(tmp_path, changes):
    run = random_run(tmp_path / "run", tiny.save_encoder(tmp_path / "encoder", **changes))
    assert type(open_predictor(run, "cpu")) is Predictor


@pytest.mark.parametrize(("name", "value"), [("has_runtime", False), ("wants_gpu", True)])
def test_torch_answers_on_a_gpu_and_on_a_host_without_onnx_runtime(stored, monkeypatch, name, value):
    monkeypatch.setattr(f"absalab.inference.served.{name}", lambda *_: value)
    assert type(open_predictor(stored, "cpu")) is Predictor


def test_a_word_is_the_mean_of_its_pieces(stored):
    served = open_predictor(stored, "cpu")
    passages = [Passage(TEXTS[-1], range(5)), Passage(TEXTS[-3], range(3, 60), aspect=range(5, 7))]
    pieces = served.model.encoder.prepare(passages)
    wanted = pieces.word_means(served.model.encoder(pieces).states[-1])
    encoder = ServedEncoder.open(replace(served.source, top=()))
    np.testing.assert_allclose(encoder.word_means(passages), wanted, atol=2e-5)
    assert encoder.word_means([]).shape == (0, 48)


def test_int8_is_close_and_a_texts_answer_does_not_depend_on_its_batch(stored):
    served = open_predictor(stored, "cpu")
    exact, together = probabilities(served), probabilities(served, fast=True)
    assert 1e-5 < abs(together - exact).mean() < 0.01
    alone = np.vstack([probabilities(served, [text], fast=True) for text in TEXTS])
    np.testing.assert_allclose(alone, together, atol=1e-6)


def test_no_pair_of_int8_products_overflows_16_bits():
    weight = np.random.default_rng(0).uniform(-1, 1, (65, 200)).astype(np.float32)
    rounded, scales, _ = int8._rounded(Dense(weight, np.zeros(200, np.float32)), np.zeros(65, np.float32))
    assert (abs(rounded * scales - weight) <= 0.501 * scales).all()
    for inputs in [(255, 255), (255, 0), (0, 255)]:
        assert abs(np.array(inputs) @ rounded[:64].reshape(32, 2, 200)).max() < 2**15


def test_threads_change_no_answer(stored, monkeypatch):
    served, found = open_predictor(stored, "cpu"), []
    for threads in "14":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        found.append(served.annotate(TEXTS))
    assert found[0] == found[1]
    assert [answer.text for answer in found[0]] == [example.text for example in TEXTS]


def test_the_graph_is_made_once_and_again_for_other_weights(tmp_path, encoder, builds):
    for seed, made in [(0, 1), (0, 1), (1, 2)]:
        assert_answers_as_torch(random_run(tmp_path / "run", encoder, seed))
        assert len(builds) == made


def test_a_changed_encoder_is_noticed_although_its_graph_is_cached(tmp_path):
    run = random_run(tmp_path / "run", tiny.save_encoder(tmp_path / "encoder"))
    open_predictor(run, "cpu")
    tiny.save_encoder(tmp_path / "encoder", intermediate_size=32)
    with pytest.raises(AbsaError, match="no longer holds the weights"):
        open_predictor(run, "cpu")


def test_a_damaged_graph_is_made_again_and_nothing_is_printed(stored, builds, capfd):
    wanted = probabilities(open_predictor(stored, "cpu"))
    (graph,) = cache_folder().glob("*/graph.onnx")
    graph.write_bytes(b"?" * graph.stat().st_size)
    np.testing.assert_array_equal(probabilities(open_predictor(stored, "cpu")), wanted)
    assert len(builds) == 2
    assert capfd.readouterr() == ("", "")


def test_a_home_that_cannot_be_written_is_done_without(stored, home):
    home.write_text("a file, in which no folder can be made")
    assert_answers_as_torch(stored)


def test_a_loaded_run_outlives_its_folder(tmp_path, encoder):
    run = random_run(tmp_path / "run", encoder)
    wanted, served = probabilities(Predictor(run, "cpu")), open_predictor(run, "cpu")
    shutil.rmtree(run.folder)
    np.testing.assert_allclose(probabilities(served, fast=True), wanted, atol=0.1)
    assert served.evaluate(tiny.examples(), "tiny").keys() == {"precision", "recall", "f1"}


def test_weights_that_are_damaged_or_do_not_fit_get_one_line(tmp_path, encoder):
    run = random_run(tmp_path / "run", encoder)
    weights = run.weights()
    for missing in (min(weights), max(weights)):  # one of the classifier's, and an adapter
        save_file({name: array for name, array in weights.items() if name != missing}, run.folder / WEIGHTS)
        with pytest.raises(AbsaError, match="weights of run 'run' do not fit"):
            open_predictor(run, "cpu")
    (run.folder / WEIGHTS).write_bytes(b"cut")
    with pytest.raises(AbsaError, match="Cannot read the weights of run 'run'"):
        open_predictor(run, "cpu")


def test_the_pool_counts_a_model_that_loads_later(stored):
    served = pool.loaded(stored, "cpu")
    before = pool._pool().currsize
    assert served.model is served.model
    assert pool._pool().currsize - before == Predictor(stored, "cpu").size_in_bytes


def test_the_analyser_finds_and_judges_as_torch_does():
    served, stock = pool.loaded(open_run("analyser"), "cpu"), Predictor(open_run("analyser"), "cpu")
    found = served.annotate(TEXTS)
    assert any(aspect.opinions for answer in found for aspect in answer.aspects)
    assert found == stock.annotate(TEXTS)
    assert judge(served, tiny.examples()) == judge(stock, tiny.examples())


def test_a_second_predict_imports_nothing_heavy(run):
    command = ["predict", "--run", "analyser", "--device", "cpu", "--json", "The pasta was awful."]
    open_predictor(open_run("analyser"), "cpu")
    wanted = json.loads(run(*command))
    arguments = [sys.executable, "-X", "importtime", "-m", "absalab", *command]
    second = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert json.loads(second.stdout) == wanted
    imported = {line.rpartition("|")[2].strip() for line in second.stderr.splitlines()}
    assert "onnxruntime" in imported
    assert not imported & {"torch", "transformers", "onnx", "pandas", "scipy", "pyarrow", "plotly"}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["analyser", "analyser-large", "analyser-multilingual"])
def test_fast_changes_few_answers_of_an_analyser(name):
    texts = [example.text for example in open_corpus("sample").examples("test")]
    analyser = absalab.load(name, device="cpu")
    exact, fast = (
        [[(aspect["term"], aspect["polarity"]) for aspect in record["aspects"]] for record in records]
        for records in (analyser.predict(texts), analyser.predict(texts, fast=True))
    )
    assert sum(one != other for one, other in zip(exact, fast, strict=True)) <= 0.08 * len(texts)


@pytest.mark.slow
def test_the_dashboards_first_answer_imports_no_torch():
    open_predictor(open_run("analyser"), "cpu")
    script = (
        "import sys, streamlit; from absalab.paths import BUNDLE; from streamlit.testing.v1 import AppTest\n"
        "streamlit.page_link = lambda *_, **__: None  # a lone page has no others\n"
        "assert not AppTest.from_file(f'{BUNDLE}/pages/11_analyse.py').run(timeout=120).exception\n"
        "assert 'onnxruntime' in sys.modules and 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], env={**os.environ, "ABSALAB_DEVICE": "cpu"}, check=True)
