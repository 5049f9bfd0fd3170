import shutil
from copy import deepcopy
from pathlib import Path

import huggingface_hub
import pytest
import torch
from transformers import AutoModel

import tiny
from absalab.data.example import Example
from absalab.errors import AbsaError
from absalab.models.core.settings import QUICK_ENCODER
from absalab.nn.dense import use_onednn
from absalab.nn.dropout import dropout
from absalab.nn.encoder import Passage, load_encoder
from absalab.nn.encoder.lora import merge_adapters
from absalab.nn.encoder.packed import FAMILIES, PackedEncoder
from absalab.nn.vectors import WordVectors

PLAIN_FAMILIES = ("albert", "deberta-v2", "electra", "modernbert", "mpnet", "t5")


def whole(example):
    return Passage(example, range(len(example.words)))


@pytest.fixture(scope="module", params=[*FAMILIES, *PLAIN_FAMILIES])
def folder(request, tmp_path_factory):
    return tiny.save_encoder(tmp_path_factory.mktemp(request.param), request.param)


def stock_model(folder):
    model = AutoModel.from_pretrained(folder, attn_implementation="eager").eval()
    return model.get_encoder() if model.config.is_encoder_decoder else model


def test_every_layer_is_the_stock_models_on_each_passage_alone(folder):
    ours, stock = load_encoder(folder).eval(), stock_model(folder)
    pairs = [whole(example)._replace(aspect=range(1, 2)) for example in tiny.examples()]
    pieces = ours.prepare([*map(whole, tiny.examples()), *pairs])
    passages = zip(
        *(column.tensor_split(pieces.starts[1:]) for column in (pieces.ids, pieces.segments)), strict=True
    )
    alone = []
    for ids, segments in passages:
        halves = {"token_type_ids": segments[None]} if segments.any() else {}
        output = stock(ids[None], **halves, output_hidden_states=True)
        alone.append(torch.cat([*output.hidden_states[1:-1], output.last_hidden_state]))
    states = torch.stack(ours(pieces).states)[:, : len(pieces.ids)]
    torch.testing.assert_close(states, torch.cat(alone, dim=1), atol=1e-4, rtol=0)
    assert isinstance(ours, PackedEncoder) == (stock.config.model_type in FAMILIES)


def test_packing_puts_several_passages_in_a_row(encoder):
    pieces = load_encoder(encoder).prepare([whole(example) for example in tiny.examples()])
    assert pieces.packing.rows < len(tiny.examples())


def test_word_attention_is_the_stock_models_summed_over_pieces(folder):
    ours, passage = load_encoder(folder).eval(), whole(Example.from_text("The qzx was cold"))
    output = stock_model(folder)(ours.prepare([passage]).ids[None], output_attentions=True)
    maps = torch.cat(output.attentions).detach()
    words = torch.as_tensor(ours.attention(passage))
    torch.testing.assert_close(words[..., 0, 1], maps[..., 1, 2:5].sum(-1))  # "qzx" is pieces 2 to 4
    torch.testing.assert_close(words[..., 1, 3], maps[..., 2:5, 6].mean(-1))


def test_a_copied_layer_runs_as_it_did_in_the_model(folder):
    ours = load_encoder(folder).eval()
    states, runners = ours(ours.prepare([whole(example) for example in tiny.examples()]))
    again = runners[2](deepcopy(ours.layers[2]), states[1])
    normalised = [torch.nn.functional.layer_norm(state, [ours.width]) for state in (again, states[2])]
    torch.testing.assert_close(*normalised, atol=1e-4, rtol=0)


def test_a_fresh_layer_is_random_and_trains_whole(folder):
    ours = load_encoder(folder, rank=2)
    fresh = dict(ours.fresh_layer(ours.layers[-1]).named_parameters())
    pretrained = dict(load_encoder(folder).layers[-1].named_parameters())
    assert fresh.keys() == pretrained.keys()
    assert all(weights.requires_grad for weights in fresh.values())
    assert not any(torch.equal(fresh[name], pretrained[name]) for name in fresh if fresh[name].dim() == 2)


def test_the_top_layer_at_a_few_pieces_is_those_rows_of_the_whole(folder):
    ours = load_encoder(folder).eval()
    pieces = ours.prepare([whole(example) for example in tiny.examples()])
    at_starts = ours(pieces, top_at=pieces.starts).states[-1]
    torch.testing.assert_close(at_starts, ours(pieces).states[-1][pieces.starts])


def test_adapters_give_what_peft_merges_them_to(folder):
    adapted = load_encoder(folder, rank=4).eval()
    for name, weights in adapted.named_parameters():
        if "lora_B" in name:
            torch.nn.init.normal_(weights, std=0.1)
    pieces = adapted.prepare([whole(example) for example in tiny.examples()])
    before = adapted(pieces).states[-1]
    merge_adapters(adapted)
    assert not any(weights.requires_grad for weights in adapted.parameters())
    torch.testing.assert_close(adapted(pieces).states[-1], before, atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("family", "changes", "message"),
    [
        ("gpt2", {}, "is a decoder"),
        ("bert", {"is_decoder": True}, "is a decoder"),
        ("vit", {"image_size": 16}, "does not read text"),
        ("bert", {"vocab_size": 50}, "more pieces than the model has vectors for"),
    ],
)
def test_a_model_that_cannot_encode_text_is_refused(family, changes, message, tmp_path):
    with pytest.raises(AbsaError, match=message):
        load_encoder(tiny.save_encoder(tmp_path, family, **changes))


def test_a_sentence_with_more_words_than_positions_is_refused(tmp_path):
    ours = load_encoder(tiny.save_encoder(tmp_path, max_position_embeddings=16))
    with pytest.raises(AbsaError, match="reads only 16 pieces"):
        ours.prepare([whole(Example.from_text("soup " * 15))])


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = dropout(torch.ones(400_001), 0.1)
    assert (dropped == 0).float().mean() == pytest.approx(0.1, abs=0.002)
    assert dropped.mean() == pytest.approx(1, abs=0.003)


def test_a_folder_with_no_model_is_named(tmp_path):
    with pytest.raises(AbsaError, match="Cannot load the model"):
        load_encoder(str(tmp_path), rank=8)


def test_weights_without_their_vocabulary_are_refused(encoder, tmp_path):
    for name in ("config.json", "model.safetensors"):
        shutil.copy(Path(encoder, name), tmp_path)
    with pytest.raises(AbsaError, match="vocabulary is missing"):
        load_encoder(str(tmp_path), rank=8)


def test_glove_rows_are_used_and_other_words_get_a_fixed_vector(tmp_path):
    (file := tmp_path / "glove.txt").write_text('good 1 2\n" 3 4\nnan 5 6\n')
    vectors = WordVectors("", str(file))
    assert vectors(["Good", '"', "nan"]).tolist() == [[1, 2], [3, 4], [5, 6]]
    assert torch.equal(vectors(["soup"]), WordVectors("", str(file))(["soup"]))
    assert vectors(["soup"]).abs().max() <= 0.25


def test_a_fetched_encoder_loads_without_asking_the_network(monkeypatch):
    load_encoder(QUICK_ENCODER, rank=0)
    huggingface_hub.close_session()  # or an open connection would need no look-up
    monkeypatch.setattr("socket.getaddrinfo", lambda host, *_, **__: pytest.fail(f"It looked up {host}."))
    assert load_encoder(QUICK_ENCODER, rank=0).width == 384


@pytest.mark.parametrize("shape", [(0, 400), (3, 400), (2, 40, 400)])
def test_onednn_layers_give_the_stock_outputs_and_gradients(shape):
    stock = torch.nn.Linear(400, 300).requires_grad_(False)
    use_onednn(fast := deepcopy(stock))
    inputs = torch.randn(shape, requires_grad=True)
    torch.testing.assert_close(fast(inputs), stock(inputs))
    slopes = [torch.autograd.grad(layer(inputs).sin().sum(), inputs) for layer in (fast, stock)]
    torch.testing.assert_close(*slopes)
