"""From words to an encoder's pieces."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch

from absalab.errors import AbsaError
from absalab.nn.encoder.pieces import Pieces
from absalab.nn.passages import NO_WORD, Passage, Speller
from absalab.nn.pretrained import load_tokenizer
from absalab.nn.ragged import Ragged


class WordPieces(Speller):
    """The spelling of a pretrained encoder's own tokenizer."""

    def __init__(self, encoder: str) -> None:
        tokenizer = load_tokenizer(encoder)
        self.tokenizer = tokenizer
        self.count: int = tokenizer.vocab_size
        separator = _first_id(encoder, tokenizer.sep_token_id, tokenizer.eos_token_id)
        start = _first_id(encoder, tokenizer.cls_token_id, tokenizer.bos_token_id, separator)
        unknown = _first_id(encoder, tokenizer.unk_token_id, separator)
        super().__init__(tokenizer.backend_tokenizer, start, separator, unknown)


def tokenise(
    passages: Sequence[Passage], word_pieces: WordPieces, limit: int, has_segments: bool, device: torch.device
) -> tuple[Pieces, list[int]]:
    """The passages' pieces, and how many each has: at most `limit`."""
    columns: dict[str, list[int]] = defaultdict(list)
    ids, firsts, starts = columns["ids"], columns["firsts"], columns["starts"]
    for passage in passages:
        starts.append(len(ids))
        for pieces, owner, segment in word_pieces.spell(passage, limit):
            in_text = owner != NO_WORD and segment == 0
            columns["word"] += [len(firsts) if in_text else NO_WORD] * len(pieces)
            if in_text:
                firsts.append(len(ids))
            ids += pieces
            columns["owners"] += [owner] * len(pieces)
            columns["segments"] += [segment if has_segments else 0] * len(pieces)
    tensors = {name: torch.as_tensor(np.array(column), device=device) for name, column in columns.items()}
    words = Ragged.of([len(passage.words) for passage in passages], device)
    lengths = np.diff([*starts, len(ids)]).tolist()
    return Pieces(**tensors, words=words), lengths


def _first_id(encoder: str, *candidates: int | None) -> int:
    for candidate in candidates:
        if candidate is not None:
            return candidate
    raise AbsaError(f"The tokenizer of {encoder!r} has no token that ends a sequence, such as [SEP].")
