"""The two ways to read a passage. Each gives C, `[passages, words, width]`, and the words' own vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from absalab.models.graphs.settings import GraphSettings
from absalab.nn.dropout import Dropout
from absalab.nn.encoder import Passage, Pieces, load_encoder
from absalab.nn.ragged import Ragged
from absalab.nn.vectors import WordVectors

_MARK_SPREAD = 0.4  # as large as the word vectors


@dataclass(frozen=True)
class Forms:
    forms: list[str]  # one passage after another
    owners: Tensor
    mirror: Tensor  # for each word, the one that is as far from the other end of its passage
    in_aspect: Tensor
    words: Ragged


class BiLstm(nn.Module):
    """Sees which words are the aspect only if it `marks_aspect`."""

    def __init__(self, settings: GraphSettings, marks_aspect: bool = False) -> None:
        super().__init__()
        self.vectors = WordVectors(settings.encoder, settings.vectors)
        self.vector_width = self.vectors.width
        self.mark = nn.Parameter(_MARK_SPREAD * torch.randn(self.vector_width)) if marks_aspect else None
        self.dropout = Dropout(settings.dropout)
        # One LSTM a direction needs no packed sequence, for which a CPU has no fast kernel.
        self.rightward = nn.LSTM(self.vectors.width, settings.width // 2, batch_first=True)
        self.leftward = nn.LSTM(self.vectors.width, settings.width // 2, batch_first=True)

    def prepare(self, passages: Sequence[Passage]) -> Forms:
        device = next(self.parameters()).device
        lengths = [len(passage.words) for passage in passages]
        return Forms(
            [passage.example.forms[word] for passage in passages for word in passage.words],
            torch.tensor([word for passage in passages for word in passage.words], device=device),
            torch.cat([rows.flip(0) for rows in torch.arange(sum(lengths)).split(lengths)]).to(device),
            torch.tensor([word in (p.aspect or ()) for p in passages for word in p.words], device=device),
            Ragged.of(lengths, device),
        )

    def embed(self, text: Forms) -> Tensor:
        return self.vectors(text.forms)

    def word_vectors(self, text: Forms, embeddings: Tensor) -> Tensor:
        return text.words.pad(embeddings)

    def forward(self, text: Forms, embeddings: Tensor) -> Tensor:
        if self.mark is not None:
            embeddings = embeddings + text.in_aspect[:, None] * self.mark
        words, embeddings = text.words, self.dropout(embeddings)
        with torch.autocast(embeddings.device.type, enabled=False):  # rounding builds up along a sequence
            rightward = words.flatten(self.rightward(words.pad(embeddings))[0])
            leftward = words.flatten(self.leftward(words.pad(embeddings[text.mirror]))[0])[text.mirror]
        return words.pad(torch.cat([rightward, leftward], -1))


class Transformer(nn.Module):
    """Reads the passage and its aspect as a pair. A word is the mean of its pieces."""

    def __init__(self, settings: GraphSettings) -> None:
        super().__init__()
        self.encoder = load_encoder(settings.encoder, settings.rank)
        self.vector_width = self.encoder.embedding_width
        self.dropout = Dropout(settings.dropout)
        self.narrow = nn.Linear(self.encoder.width, settings.width)

    def prepare(self, passages: Sequence[Passage]) -> Pieces:
        return self.encoder.prepare(passages)

    def embed(self, text: Pieces) -> Tensor:
        return self.encoder.embed(text)

    def word_vectors(self, text: Pieces, embeddings: Tensor) -> Tensor:
        return text.words.pad(text.word_means(embeddings))

    def forward(self, text: Pieces, embeddings: Tensor) -> Tensor:
        words = text.word_means(self.encoder(text, embeddings).states[-1])
        return text.words.pad(self.narrow(self.dropout(words)))
