"""From words to an encoder's pieces."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch

from absalab.errors import AbsaError
from absalab.nn.encoder.pieces import Passage, Pieces
from absalab.nn.pretrained import load_tokenizer
from absalab.nn.ragged import Ragged

PIECES_A_WORD = 12
ASPECT_WORDS = 20
_NO_WORD = -1
_Group = tuple[list[int], int, int]  # pieces, the word that they spell, and their half of the pair


class WordPieces:
    """Splits words one at a time, so that a word's pieces are the same in every sentence."""

    def __init__(self, encoder: str) -> None:
        tokenizer = load_tokenizer(encoder)
        self.tokenizer = tokenizer
        self.count: int = tokenizer.vocab_size
        self.separator = _first_id(encoder, tokenizer.sep_token_id, tokenizer.eos_token_id)
        self.start = _first_id(encoder, tokenizer.cls_token_id, tokenizer.bos_token_id, self.separator)
        self._unknown = _first_id(encoder, tokenizer.unk_token_id, self.separator)
        self._backend = tokenizer.backend_tokenizer
        self._backend.no_padding()
        self._backend.no_truncation()
        self.of = lru_cache(maxsize=1 << 17)(self._split)

    def _split(self, word: str) -> list[int]:
        pieces: list[int] = self._backend.encode(" " + word, add_special_tokens=False).ids
        return pieces[:PIECES_A_WORD] or [self._unknown]


def tokenise(
    passages: Sequence[Passage], word_pieces: WordPieces, limit: int, has_segments: bool, device: torch.device
) -> tuple[Pieces, list[int]]:
    """The passages' pieces, and how many each has: at most `limit`."""
    columns: dict[str, list[int]] = defaultdict(list)
    ids, firsts, starts = columns["ids"], columns["firsts"], columns["starts"]
    for passage in passages:
        starts.append(len(ids))
        for pieces, owner, segment in _shortened(_spell(passage, word_pieces), limit):
            in_text = owner != _NO_WORD and segment == 0
            columns["word"] += [len(firsts) if in_text else _NO_WORD] * len(pieces)
            if in_text:
                firsts.append(len(ids))
            ids += pieces
            columns["owners"] += [owner] * len(pieces)
            columns["segments"] += [segment if has_segments else 0] * len(pieces)
    tensors = {name: torch.as_tensor(np.array(column), device=device) for name, column in columns.items()}
    words = Ragged.of([len(passage.words) for passage in passages], device)
    lengths = np.diff([*starts, len(ids)]).tolist()
    return Pieces(**tensors, words=words), lengths


def _spell(passage: Passage, word_pieces: WordPieces) -> list[_Group]:
    """`[CLS] the soup was cold [SEP]`, or with an aspect `[CLS] the [ soup ] was cold [SEP] soup [SEP]`."""
    forms, aspect, pieces_of = passage.example.forms, passage.aspect, word_pieces.of
    groups = [(pieces_of(forms[word]), word, 0) for word in passage.words]
    if aspect:
        groups.insert(aspect.stop - passage.words.start, (pieces_of("]"), _NO_WORD, 0))
        groups.insert(aspect.start - passage.words.start, (pieces_of("["), _NO_WORD, 0))
    groups.insert(0, ([word_pieces.start], _NO_WORD, 0))
    groups.append(([word_pieces.separator], _NO_WORD, 0))
    if aspect:
        groups += [(pieces_of(forms[word]), word, 1) for word in aspect[:ASPECT_WORDS]]
        groups.append(([word_pieces.separator], _NO_WORD, 1))
    return groups


def _shortened(groups: list[_Group], limit: int) -> list[_Group]:
    """Every word stays, with fewer pieces if the whole is too long."""
    if sum(len(pieces) for pieces, _, _ in groups) <= limit:
        return groups
    share = limit // len(groups)
    if not share:
        raise AbsaError(
            f"This encoder reads only {limit} pieces at once, and a sentence needs {len(groups)}."
        )
    return [(pieces[:share], owner, segment) for pieces, owner, segment in groups]


def _first_id(encoder: str, *candidates: int | None) -> int:
    for candidate in candidates:
        if candidate is not None:
            return candidate
    raise AbsaError(f"The tokenizer of {encoder!r} has no token that ends a sequence, such as [SEP].")
