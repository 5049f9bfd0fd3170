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
from absalab.nn.encoder import Encoder, Passage, merge_adapters
from absalab.nn.vectors import WordVectors


def whole(example):
    return Passage(example, range(len(example.words)))


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert"])
def test_packed_sentences_give_the_stock_models_padded_output(family, tmp_path):
    folder = tiny.save_encoder(tmp_path, family)
    ours, stock = Encoder(folder, rank=0).eval(), AutoModel.from_pretrained(folder).eval()
    pieces = ours.prepare([whole(example) for example in tiny.examples()])
    rows = pieces.ids.tensor_split(pieces.starts[1:])
    padded = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=1)
    expected = stock(padded, attention_mask=padded != 1).last_hidden_state[padded != 1]
    assert len(pieces.packing.mask) < len(rows)
    torch.testing.assert_close(ours(pieces)[-1][: len(expected)], expected, atol=1e-5, rtol=0)


def test_word_attention_is_the_stock_models_summed_over_pieces(encoder):
    ours, passage = Encoder(encoder, rank=0).eval(), whole(Example.from_text("The qzx was cold"))
    stock = AutoModel.from_pretrained(encoder, attn_implementation="eager").eval()
    maps = torch.cat(stock(ours.prepare([passage]).ids[None], output_attentions=True).attentions).detach()
    words = torch.as_tensor(ours.attention(passage))
    torch.testing.assert_close(words[..., 0, 1], maps[..., 1, 2:5].sum(-1))  # "qzx" is pieces 2 to 4
    torch.testing.assert_close(words[..., 1, 3], maps[..., 2:5, 6].mean(-1))


def test_adapters_give_what_peft_merges_them_to(encoder):
    adapted = Encoder(encoder, rank=4).eval()
    for name, weights in adapted.named_parameters():
        if "lora_B" in name:
            torch.nn.init.normal_(weights, std=0.1)
    pieces = adapted.prepare([whole(example) for example in tiny.examples()])
    before = adapted(pieces)[-1]
    merge_adapters(adapted)
    assert not any(weights.requires_grad for weights in adapted.parameters())
    torch.testing.assert_close(adapted(pieces)[-1], before, atol=1e-4, rtol=0)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = dropout(torch.ones(400_001), 0.1)
    assert (dropped == 0).float().mean() == pytest.approx(0.1, abs=0.002)
    assert dropped.mean() == pytest.approx(1, abs=0.003)


def test_a_folder_with_no_model_is_named(tmp_path):
    with pytest.raises(AbsaError, match="Cannot load the model"):
        Encoder(str(tmp_path), rank=8)


def test_weights_without_their_vocabulary_are_refused(encoder, tmp_path):
    for name in ("config.json", "model.safetensors"):
        shutil.copy(Path(encoder, name), tmp_path)
    with pytest.raises(AbsaError, match="vocabulary is missing"):
        Encoder(str(tmp_path), rank=8)


def test_glove_rows_are_used_and_other_words_get_a_fixed_vector(tmp_path):
    (file := tmp_path / "glove.txt").write_text('good 1 2\n" 3 4\nnan 5 6\n')
    vectors = WordVectors("", str(file))
    assert vectors(["Good", '"', "nan"]).tolist() == [[1, 2], [3, 4], [5, 6]]
    assert torch.equal(vectors(["soup"]), WordVectors("", str(file))(["soup"]))
    assert vectors(["soup"]).abs().max() <= 0.25


def test_a_fetched_encoder_loads_without_asking_the_network(monkeypatch):
    Encoder(QUICK_ENCODER, rank=0)
    huggingface_hub.close_session()  # or an open connection would need no look-up
    monkeypatch.setattr("socket.getaddrinfo", lambda host, *_, **__: pytest.fail(f"It looked up {host}."))
    assert Encoder(QUICK_ENCODER, rank=0).width == 384


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert"])
def test_the_top_layer_at_a_few_pieces_is_those_rows_of_the_whole(family, tmp_path):
    ours = Encoder(tiny.save_encoder(tmp_path, family), rank=0).eval()
    pieces = ours.prepare([whole(example) for example in tiny.examples()])
    torch.testing.assert_close(ours(pieces, top_at=pieces.starts)[-1], ours(pieces)[-1][pieces.starts])


@pytest.mark.parametrize("shape", [(0, 400), (3, 400), (2, 40, 400)])
def test_onednn_layers_give_the_stock_outputs_and_gradients(shape):
    stock = torch.nn.Linear(400, 300).requires_grad_(False)
    use_onednn(fast := deepcopy(stock))
    inputs = torch.randn(shape, requires_grad=True)
    torch.testing.assert_close(fast(inputs), stock(inputs))
    slopes = [torch.autograd.grad(layer(inputs).sin().sum(), inputs) for layer in (fast, stock)]
    torch.testing.assert_close(*slopes)
