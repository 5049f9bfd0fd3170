"""Loading a BERT- or RoBERTa-style model and its word pieces, by hub name or folder."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import torch

from absalab.errors import AbsaError, first_line
from absalab.nn.packing import packed_attention

_FAMILIES = ("bert", "camembert", "distilbert", "roberta", "xlm-roberta")
_PIECES_A_WORD = 12  # more only occur in addresses and keyboard noise


class WordPieces:
    """Splits words one at a time, so that a word's pieces are the same in every sentence."""

    def __init__(self, encoder: str) -> None:
        tokenizer = _fetch(_load_tokenizer, encoder)
        self.start, self.separator = tokenizer.cls_token_id, tokenizer.sep_token_id
        self._unknown = tokenizer.unk_token_id
        self._backend = tokenizer.backend_tokenizer
        self._backend.no_padding()
        self._backend.no_truncation()
        self.of = lru_cache(maxsize=1 << 17)(self._split)

    def _split(self, word: str) -> list[int]:
        pieces: list[int] = self._backend.encode(" " + word, add_special_tokens=False).ids
        return pieces[:_PIECES_A_WORD] or [self._unknown]


def load_transformer(encoder: str) -> Any:
    """The stock model in float32, with attention that takes a `Packing` for its mask."""
    from transformers import AttentionInterface, AutoConfig, AutoModel

    family = _fetch(AutoConfig.from_pretrained, encoder).model_type
    if family not in _FAMILIES:
        raise AbsaError(f"The encoder {encoder!r} is a {family} model; use one of: {', '.join(_FAMILIES)}.")
    AttentionInterface.register("packed", packed_attention)
    model = _fetch(
        AutoModel.from_pretrained,
        encoder,
        dtype=torch.float32,
        attn_implementation="packed",
        adapter_kwargs={"local_files_only": True},  # or it asks the hub for an adapter, even when offline
    )
    model.pooler = None
    return model


def is_downloaded(encoder: str) -> bool:
    """For a hub name. The weights come last, and a file is in the cache only once it is whole."""
    from huggingface_hub import try_to_load_from_cache

    return isinstance(try_to_load_from_cache(encoder, "model.safetensors"), str)


def _load_tokenizer(encoder: str, **options: Any) -> Any:
    """Given a model's files without its vocabulary, transformers makes a tokenizer that knows no word."""
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(encoder, **options)
    if tokenizer.vocab_size <= len(tokenizer.all_special_ids):
        raise OSError("its tokenizer's vocabulary is missing")
    return tokenizer


def _fetch(from_pretrained: Callable[..., Any], encoder: str, **options: Any) -> Any:
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        try:  # asking the hub first would stall every start on a machine that is offline
            return from_pretrained(encoder, local_files_only=True, **options)
        except OSError:
            return from_pretrained(encoder, **options)
    except (OSError, ValueError) as error:
        raise AbsaError(
            f"Cannot load the encoder {encoder!r}; give a model's folder, or its hub name while online "
            f"({first_line(error)})"
        ) from error
