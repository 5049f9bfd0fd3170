"""Exported models, used as a stranger would use them, against the run's own logits."""

import re
from pathlib import Path

import numpy as np
import pytest
import torch
from huggingface_hub import ModelCard
from hypothesis import given
from hypothesis import strategies as st
from onnxruntime import InferenceSession
from transformers import AutoTokenizer, pipeline

import absalab
import tiny
from absalab.data.corpora import open_corpus
from absalab.data.example import Example
from absalab.errors import AbsaError
from absalab.exporting import export_model, stock_model
from absalab.exporting.tokenizer import stock_tokenizer
from absalab.inference.predictor import Predictor
from absalab.models.core.registry import find_recipe
from absalab.models.core.settings import QUICK_ENCODER
from absalab.models.core.weights import restore, trained_weights
from absalab.nn.encoder import Passage, load_encoder
from absalab.runs.info import RunInfo, TaskInfo
from absalab.runs.run import Run
from absalab.runs.store import open_run
from absalab.runs.writer import RunWriter

FAMILIES = ("albert", "bert", "deberta-v2", "distilbert", "electra", "modernbert", "mpnet", "roberta")
SENTENCES = [e for e in open_corpus("sample").examples("test") if e.aspects and len(e.sentences) == 1][:12]


def random_run(recipe_name, folder, family="bert", **changes):
    """A stored run whose adapters and classifier are far from zero."""
    recipe, encoder = find_recipe(recipe_name), tiny.save_encoder(folder / "encoder", family)
    settings = recipe.configure("quick", {"encoder": encoder, **changes})
    model = recipe.build(settings, {})
    for name, weights in model.named_parameters():
        if "lora_B" in name or "classifier" in name:
            torch.nn.init.normal_(weights, std=0.3)
    info = RunInfo(recipe=recipe_name, settings=settings.model_dump(), encoder=encoder, selected_step=1)
    info.tasks = [TaskInfo(name=task.name, unit=task.unit, labels=list(task.labels)) for task in model.tasks]
    with RunWriter(folder / "run", info) as writer:
        writer.write_weights(trained_weights(model))
    return Run.read(writer.folder)


def assert_same_logits(run, folder, logits_of):
    model, tokenizer = restore(run), AutoTokenizer.from_pretrained(folder)
    (task,) = model.tasks
    if task.unit == "term":
        terms = [(example.text, term.start, term.end) for example in SENTENCES for term in example.aspects]
        marked = [f"{text[:start]}[{text[start:end]}]{text[end:]}" for text, start, end in terms]
        inputs = tokenizer(marked, [text[start:end] for text, start, end in terms], padding=True)
    else:
        inputs = tokenizer([example.text for example in SENTENCES], padding=True)
    logits = logits_of({name: np.array(column) for name, column in inputs.items()})
    if task.unit == "word":
        words = [(row, word) for row, example in enumerate(SENTENCES) for word in example.words]
        logits = np.stack([logits[row, inputs.char_to_token(row, word.start)] for row, word in words])
    np.testing.assert_allclose(logits, model(model.prepare(SENTENCES))[task.name].logits, atol=1e-3)


def run_the_cards_example(folder):
    (example,) = re.findall(r"```python\n(.*?)```", ModelCard.load(folder / "README.md").text, re.DOTALL)
    exec(example, {})


@pytest.mark.parametrize(
    ("recipe", "family"),
    [
        *((recipe, family) for recipe in ("tagger-linear", "asc-bert") for family in FAMILIES),
        ("bert-target", "bert"),
    ],
)
def test_the_pipelines_model_gives_the_runs_logits(recipe, family, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    run = random_run(recipe, tmp_path, family)
    export_model(run, "transformers", folder := tmp_path / "out")
    model = pipeline(ModelCard.load(folder / "README.md").data.pipeline_tag, model=str(folder)).model
    assert_same_logits(
        run, folder, lambda inputs: model(**{k: torch.tensor(v) for k, v in inputs.items()}).logits.detach()
    )
    run_the_cards_example(folder)
    assert re.search("positive|negative|neutral", capsys.readouterr().out)
    assert not any(bytes(tmp_path) in file.read_bytes() for file in folder.iterdir())


@pytest.mark.parametrize(
    ("recipe", "family"),
    [
        ("asc-bert", "bert"),
        *(pytest.param("tagger-linear", family, marks=pytest.mark.slow) for family in FAMILIES),
        pytest.param("bert-target", "modernbert", marks=pytest.mark.slow),
    ],
)
def test_onnx_runtime_gives_the_runs_logits(recipe, family, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    run = random_run(recipe, tmp_path, family)
    export_model(run, "onnx", folder := tmp_path / "out")
    session = InferenceSession(folder / "model.onnx")
    assert_same_logits(run, folder, lambda inputs: session.run(None, inputs)[0])
    run_the_cards_example(folder)
    assert re.search("positive|negative|neutral", capsys.readouterr().out)
    assert b"site-packages" not in (folder / "model.onnx").read_bytes()


def test_a_plain_pipeline_finds_the_analysers_terms_and_polarities(run, tmp_path):
    assert run("export", "analyser", "--to", "transformers", "--out", tmp_path) == f"{tmp_path}\n"
    text = "The battery life isn't great, but I love the screen."
    found = pipeline("token-classification", model=str(tmp_path), aggregation_strategy="first")(text)
    (ours,) = Predictor(open_run("analyser")).annotate([Example.from_text(text)])
    assert [text[term.start : term.end] for term in ours.aspects] == ["battery life", "screen"]
    wanted = [(term.start, term.end, term.polarity) for term in ours.aspects]
    assert [(term["start"], term["end"], term["entity_group"]) for term in found] == wanted
    assert ModelCard.load(tmp_path / "README.md").data.base_model == QUICK_ENCODER


def test_an_exported_analyser_can_be_imported_again(home, tmp_path):
    export_model(open_run("analyser"), "transformers", tmp_path / "out")
    models = absalab.load("analyser"), absalab.import_run(f"hf:{tmp_path / 'out'}", name="back")
    records = [model.predict(["The battery life is great, but the screen is dim."])[0] for model in models]
    ours, back = ([(term["term"], term["polarity"]) for term in record["aspects"]] for record in records)
    assert back == ours == [("battery life", "positive"), ("screen", "negative")]


def test_the_card_says_that_opinion_words_are_left_out(tmp_path):
    export_model(random_run("tagger-linear", tmp_path, opinions=True), "transformers", tmp_path / "out")
    assert "opinion words are left out" in ModelCard.load(tmp_path / "out" / "README.md").text


@pytest.fixture(scope="module", params=[QUICK_ENCODER, "FacebookAI/roberta-base"])
def tokenizers(request):
    encoder = load_encoder(request.param)
    return encoder, stock_tokenizer(encoder)


FRAGMENTS = [
    "is",
    "n't",
    "N’T",
    "'s",
    "3",
    ".",
    "..",
    "-",
    ",",
    " ",
    "\n",
    "“",
    "É",
    "e\u0301",
    "屏",
    "🔥",
    "$",
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=5))
def test_the_exported_tokenizer_gives_raw_text_our_pieces(tokenizers, fragments):
    ours, exported = tokenizers
    example = Example.from_text("Soup " + "".join(fragments))
    pieces = ours.prepare([Passage(example, range(len(example.words)))])
    assert exported(example.text).input_ids == pieces.ids.tolist()


@pytest.mark.parametrize("name", ["ae-hsum", "asc-psum", "dep-gcn", "tree-lstm"])
def test_a_recipe_with_no_such_form_says_so(name, run, tmp_path):
    said = run("export", name, "--to", "onnx", "--out", tmp_path / "out")
    assert said.startswith(f"Error: The recipe {name} has no onnx form")
    assert not list(tmp_path.iterdir())


def test_a_tagger_with_a_head_has_no_such_form(tmp_path):
    with pytest.raises(AbsaError, match="tagger-gru has no transformers form"):
        export_model(random_run("tagger-gru", tmp_path), "transformers", tmp_path / "out")


def test_an_imported_run_is_not_exported(tmp_path):
    imported = Run(tmp_path / "theirs", RunInfo(recipe="imported-tagger", selected_step=0), "finished")
    with pytest.raises(AbsaError, match="was imported"):
        export_model(imported, "transformers", tmp_path / "out")


def test_a_folder_with_files_and_an_unknown_format_are_refused(run, tmp_path):
    (tmp_path / "README.md").write_text("Mine")
    assert "exists already" in run("export", "analyser", "--to", "transformers", "--out", tmp_path)
    assert "transformers" in run("export", "analyser", "--to", "tflite", "--out", tmp_path / "out")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("README.md", "Mine")]


def test_a_model_that_would_answer_otherwise_is_not_written(tmp_path, monkeypatch):
    run = random_run("asc-bert", tmp_path)
    monkeypatch.setattr(stock_model, "_SMALL", 1.0)  # tanh now bends the logits
    with pytest.raises(AbsaError, match="would give other answers"):
        export_model(run, "transformers", tmp_path / "exports" / "out")
    assert not list(Path(tmp_path, "exports").iterdir())
