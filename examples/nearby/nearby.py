"""A recipe in a package of its own: it judges a term by a mean of word vectors that favours near words."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from absalab.extend import (
    Example,
    Model,
    Recipe,
    Scores,
    Settings,
    Target,
    TermPolarity,
    View,
    WordVectors,
    WordWeights,
)  # fmt: skip


class NearbySettings(Settings):
    reach: float = 3.0  # words from the term, over which a word's weight falls by e


class Words(NamedTuple):
    forms: list[str]
    owners: Tensor  # [words], each word's place in its example
    weights: Tensor  # [terms, words]


class Nearby(Model[Words]):
    def __init__(self, settings: NearbySettings) -> None:
        super().__init__()
        self.tasks, self.reach = (TermPolarity(),), settings.reach
        self.vectors = WordVectors(settings.encoder)
        self.classifier = nn.Linear(self.vectors.width, len(TermPolarity.labels))

    def prepare(self, examples: Sequence[Example]) -> Words:
        places = [torch.arange(len(example.words), device=self.device) for example in examples]
        weights = [
            torch.stack([self._weights(words, term) for term in self.tasks[0].targets(example)])
            for example, words in zip(examples, places, strict=True)
        ]
        return Words(
            [form for e in examples for form in e.forms], torch.cat(places), torch.block_diag(*weights)
        )

    def embed(self, inputs: Words) -> Tensor:
        return self.vectors(inputs.forms)

    def forward(self, inputs: Words, embeddings: Tensor | None = None) -> dict[str, Scores]:
        vectors = self.embed(inputs) if embeddings is None else embeddings
        return {TermPolarity.name: Scores(self.classifier(inputs.weights @ vectors))}

    def views(self, example: Example, focus: Target) -> list[View]:
        weights = self._weights(torch.arange(len(example.words)), focus)
        return [WordWeights("Nearness", range(len(example.words)), weights.numpy())]

    def _weights(self, places: Tensor, term: Target) -> Tensor:
        distances = (places - places.clamp(term.first, term.stop - 1)).abs()
        return (-distances / self.reach).softmax(0)


RECIPE = Recipe(
    "nearby",
    "Judges a term by the words near it.",
    NearbySettings,
    lambda settings, vocabulary: Nearby(settings),
    quick={"epochs": 20, "lr": 0.02},
    views=(WordWeights,),
)
