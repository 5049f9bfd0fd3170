"""The two ways to read a passage. Each gives C, `[passages, words, width]`."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from absalab.models.graphs.settings import GraphSettings
from absalab.nn.dropout import Dropout
from absalab.nn.encoder import Encoder, Passage, Pieces
from absalab.nn.ragged import Ragged
from absalab.nn.vectors import WordVectors


@dataclass(frozen=True)
class Forms:
    forms: list[str]  # one passage after another
    owners: Tensor
    words: Ragged


class BiLstm(nn.Module):
    """Does not see which words are the aspect."""

    def __init__(self, settings: GraphSettings) -> None:
        super().__init__()
        self.vectors = WordVectors(settings.encoder, settings.vectors)
        self.dropout = Dropout(settings.dropout)
        self.lstm = nn.LSTM(self.vectors.width, settings.width // 2, batch_first=True, bidirectional=True)

    def prepare(self, passages: Sequence[Passage]) -> Forms:
        device = next(self.lstm.parameters()).device
        return Forms(
            [passage.example.forms[word] for passage in passages for word in passage.words],
            torch.tensor([word for passage in passages for word in passage.words], device=device),
            Ragged.of([len(passage.words) for passage in passages], device),
        )

    def embed(self, text: Forms) -> Tensor:
        return self.vectors(text.forms)

    def forward(self, text: Forms, embeddings: Tensor) -> Tensor:
        return text.words.recur(self.lstm, text.words.pad(self.dropout(embeddings)))


class Transformer(nn.Module):
    """Reads the passage and its aspect as a pair. A word is the mean of its pieces."""

    def __init__(self, settings: GraphSettings) -> None:
        super().__init__()
        self.encoder = Encoder(settings.encoder, settings.rank)
        self.dropout = Dropout(settings.dropout)
        self.narrow = nn.Linear(self.encoder.width, settings.width)

    def prepare(self, passages: Sequence[Passage]) -> Pieces:
        return self.encoder.prepare(passages)

    def embed(self, text: Pieces) -> Tensor:
        return self.encoder.embed(text)

    def forward(self, text: Pieces, embeddings: Tensor) -> Tensor:
        words = text.word_means(self.encoder(text, embeddings)[-1])
        return text.words.pad(self.narrow(self.dropout(words)))
