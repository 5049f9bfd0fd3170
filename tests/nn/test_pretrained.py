import json
import shutil
from pathlib import Path

import huggingface_hub
import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoModelForTokenClassification

from absalab.errors import AbsaError
from absalab.models.core.weights import restore
from absalab.nn.pretrained import is_downloaded, load_config, load_model, load_tokenizer, pinned, revision_of
from absalab.runs.store import cancel_run
from absalab.training import session
from absalab.training.plan import Request, make_plan

OLD, NEW = "a" * 40, "b" * 40


@pytest.fixture
def folder(encoder, tmp_path):
    return Path(shutil.copytree(encoder, tmp_path / "model"))


def rewrite_weights(folder, change):
    save_file(change(load_file(folder / "model.safetensors")), folder / "changed")
    (folder / "changed").replace(folder / "model.safetensors")


def rewrite_config(folder, **changes):
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def without(part):
    return lambda weights: {name: tensor for name, tensor in weights.items() if part not in name}


def doubled(weights):
    return {name: 2 * tensor for name, tensor in weights.items()}


def test_missing_weights_are_named(folder):
    rewrite_weights(folder, without("layer.3."))
    with pytest.raises(AbsaError, match=r"lacks 16 of the weights of a BertModel, first encoder\.layer\.3"):
        load_model(AutoModel, str(folder))


def test_a_missing_head_is_named(encoder):
    with pytest.raises(AbsaError, match=r"first classifier\.bias"):
        load_model(AutoModelForTokenClassification, encoder)


def test_only_an_unused_part_may_be_missing(folder):
    rewrite_weights(folder, without("pooler"))
    assert not load_model(AutoModel, str(folder), unused=["pooler"]).training
    with pytest.raises(AbsaError, match="first pooler"):
        load_model(AutoModel, str(folder))


def test_weights_of_another_shape_are_named(folder):
    rewrite_config(folder, intermediate_size=80)
    with pytest.raises(AbsaError, match=r"has the shape \(64,\), and not \(80,\)"):
        load_model(AutoModel, str(folder))


@pytest.mark.parametrize("share", [0, 0.001, 0.5])
@pytest.mark.parametrize("file_name", ["model.safetensors", "pytorch_model.bin"])
def test_weights_that_are_cut_short_are_refused(folder, file_name, share):
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    whole = (folder / file_name).read_bytes()
    (folder / "model.safetensors").unlink()
    (folder / file_name).write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(AbsaError, match="cut short"):
        load_model(AutoModel, str(folder))


def test_half_precision_weights_load_in_float32(folder):
    AutoModel.from_pretrained(folder).half().save_pretrained(folder / "half")
    assert load_model(AutoModel, str(folder / "half")).dtype == torch.float32


def test_a_model_that_brings_code_is_refused_without_a_question(folder, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda *_: pytest.fail("It asked."))
    (folder / "novel.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    rewrite_config(folder, model_type="novel", auto_map={"AutoConfig": "novel.C", "AutoModel": "novel.M"})
    for load in (load_config, lambda name: load_model(AutoModel, name)):
        with pytest.raises(AbsaError, match="runs no such code"):
            load(str(folder))
    assert not (folder / "ran").exists()


def test_a_folders_revision_follows_its_weights_alone(folder, encoder):
    revision = revision_of(str(folder))
    (folder / "README.md").write_text("Notes")
    assert revision_of(str(folder)) == revision == revision_of(encoder)
    load_tokenizer(str(folder), revision)
    rewrite_weights(folder, doubled)
    with pytest.raises(AbsaError, match="no longer holds the weights"):
        load_model(AutoModel, str(folder), revision)


@pytest.fixture
def hub(encoder, tmp_path, monkeypatch):
    """An offline cache of `lab/tiny`, whose main branch has moved from OLD to NEW."""
    repository = tmp_path / "hub" / "models--lab--tiny"
    for commit in (OLD, NEW):
        shutil.copytree(encoder, repository / "snapshots" / commit)
    rewrite_weights(repository / "snapshots" / NEW, doubled)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(NEW)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    return repository


def test_a_hub_name_loads_at_the_revision_given_or_pinned(hub):
    def table(*revision):
        return load_model(AutoModel, "lab/tiny", *revision).get_input_embeddings().weight

    assert (revision_of("lab/tiny"), revision_of("lab/other")) == (NEW, None)
    old = table(OLD)
    with pinned("lab/tiny", OLD):
        assert torch.equal(table(), old)
    assert torch.equal(table(), 2 * old)
    with pytest.raises(AbsaError, match=f"at revision {'c' * 40}"):
        table("c" * 40)


def test_a_revision_is_not_downloaded_just_because_the_newest_is(hub):
    shutil.rmtree(hub / "snapshots" / OLD)
    assert [is_downloaded("lab/tiny", revision) for revision in (None, NEW, OLD)] == [True, True, False]


def train(name, encoder, parent=None, steps=1, progress=lambda step, total: None):
    settings = {"encoder": str(encoder), "steps": steps, "precision": "float32"}
    request = Request("tagger-linear", ["sample"], name, parent, settings=settings)
    return session.train(make_plan(request), progress)


def test_a_run_keeps_to_its_encoders_revision_when_the_hub_moves_on(hub, home):
    def table(run):
        return restore(run).encoder.transformer.get_input_embeddings().weight

    (hub / "refs" / "main").write_text(OLD)
    first = train("first", "lab/tiny")
    stopped = train("stopped", "lab/tiny", steps=3, progress=lambda step, total: cancel_run("stopped"))
    old = table(first)
    (hub / "refs" / "main").write_text(NEW)
    for run in (first, train("child", "lab/tiny", parent="first"), session.resume(stopped)):
        assert run.info.encoder_revision == OLD
        assert torch.equal(table(run), old)
    later = train("later", "lab/tiny")
    assert later.info.encoder_revision == NEW
    assert torch.equal(table(later), 2 * old)


def test_a_run_whose_encoders_folder_changed_or_went_says_so(folder, home):
    run = train("mine", folder)
    rewrite_weights(folder, doubled)
    with pytest.raises(AbsaError, match="no longer holds the weights"):
        restore(run)
    shutil.rmtree(folder)
    with pytest.raises(AbsaError, match="which is not there"):
        restore(run)
