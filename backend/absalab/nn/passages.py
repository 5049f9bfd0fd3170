"""What an encoder is asked to read, and its spelling in pieces. Nothing here needs torch."""

from functools import lru_cache
from typing import Any, NamedTuple

from absalab.data.example import Example
from absalab.errors import AbsaError

PIECES_A_WORD = 12
ASPECT_WORDS = 20
NO_WORD = -1
Group = tuple[list[int], int, int]  # pieces, the word that they spell, and their half of the pair


class Passage(NamedTuple):
    """One sequence for the encoder. An aspect is marked in place, and repeated as a pair's second half."""

    example: Example
    words: range
    aspect: range | None = None


class Speller:
    """Splits words one at a time, so that a word's pieces are the same in every sentence."""

    def __init__(self, backend: Any, start: int, separator: int, unknown: int) -> None:
        """`backend` is a `tokenizers.Tokenizer`, and the rest are ids in its vocabulary."""
        self.backend, self.start, self.separator, self.unknown = backend, start, separator, unknown
        backend.no_padding()
        backend.no_truncation()
        self.of = lru_cache(maxsize=1 << 17)(self._split)

    def spell(self, passage: Passage, limit: int) -> list[Group]:
        """`[CLS] the soup was cold [SEP]`, or with an aspect `[CLS] the [ soup ] was cold [SEP] soup [SEP]`.

        It has at most `limit` pieces.
        """
        forms, aspect, pieces_of = passage.example.forms, passage.aspect, self.of
        groups = [(pieces_of(forms[word]), word, 0) for word in passage.words]
        if aspect:
            groups.insert(aspect.stop - passage.words.start, (pieces_of("]"), NO_WORD, 0))
            groups.insert(aspect.start - passage.words.start, (pieces_of("["), NO_WORD, 0))
        groups.insert(0, ([self.start], NO_WORD, 0))
        groups.append(([self.separator], NO_WORD, 0))
        if aspect:
            groups += [(pieces_of(forms[word]), word, 1) for word in aspect[:ASPECT_WORDS]]
            groups.append(([self.separator], NO_WORD, 1))
        return _shortened(groups, limit)

    def _split(self, word: str) -> list[int]:
        pieces: list[int] = self.backend.encode(" " + word, add_special_tokens=False).ids
        return pieces[:PIECES_A_WORD] or [self.unknown]


def _shortened(groups: list[Group], limit: int) -> list[Group]:
    """Every word stays, with fewer pieces if the whole is too long."""
    if sum(len(pieces) for pieces, _, _ in groups) <= limit:
        return groups
    share = limit // len(groups)
    if not share:
        raise AbsaError(
            f"This encoder reads only {limit} pieces at once, and a sentence needs {len(groups)}."
        )
    return [(pieces[:share], owner, segment) for pieces, owner, segment in groups]
