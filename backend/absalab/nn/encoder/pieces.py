"""What an encoder is asked to read, as tensors."""

from dataclasses import dataclass

from torch import Tensor

from absalab.nn.ragged import Ragged, mean_by_group


@dataclass(frozen=True)
class Pieces:
    """Passages end to end. `words` counts the passages' words, one passage after another."""

    ids: Tensor  # [pieces]
    segments: Tensor  # [pieces], the half of the pair, for an encoder that tells them apart
    word: Tensor  # [pieces], which of `words` a piece of the first half spells, else -1
    owners: Tensor  # [pieces], which word of its example a piece of either half spells, else -1
    firsts: Tensor  # [words], each word's first piece
    starts: Tensor  # [passages], each [CLS]
    words: Ragged

    def word_means(self, hidden: Tensor) -> Tensor:
        return mean_by_group(hidden[: len(self.word)], self.word, len(self.firsts))
