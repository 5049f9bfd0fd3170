"""The teacher: a Tree-LSTM that labels every node of a sentence's binary tree."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from absalab.data.example import Example
from absalab.models.core.model import Model, Scores
from absalab.models.core.recipe import Vocabulary
from absalab.models.core.settings import Settings
from absalab.nn.dropout import Dropout
from absalab.nn.tree_lstm import Forest, TreeLSTM
from absalab.nn.vectors import WordVectors
from absalab.tasks.base import Target
from absalab.tasks.nodes import GRADES, NodeSentiment, tree_of
from absalab.views.base import View
from absalab.views.trees import GATE_BINS, LabelledTree


class TeacherSettings(Settings):
    vectors: str | None = Field(
        None, description="A GloVe text file of word vectors, to use in place of the encoder's."
    )
    memory: int = Field(150, ge=1, le=2048, description="Size of a node's memory cell.")
    tuned: int = Field(0, ge=0, description="How many of the commonest words have their vectors tuned.")


class Leaves(NamedTuple):
    forms: list[str]
    owners: Tensor
    forest: Forest


class Teacher(Model[Leaves]):
    def __init__(self, settings: TeacherSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.tasks = (NodeSentiment(),)
        self.vectors = WordVectors(settings.encoder, settings.vectors, vocabulary["words"])
        self.dropout = Dropout(settings.dropout)
        self.cell = TreeLSTM(self.vectors.width, settings.memory)
        self.classifier = nn.Linear(settings.memory, len(GRADES))

    def prepare(self, examples: Sequence[Example]) -> Leaves:
        return Leaves(
            [form for example in examples for form in example.forms],
            torch.as_tensor(np.concatenate([np.arange(len(e.words)) for e in examples]), device=self.device),
            Forest.of([tree_of(example) for example in examples], self.device),
        )

    def embed(self, inputs: Leaves) -> Tensor:
        return self.vectors(inputs.forms)

    def forward(self, inputs: Leaves, embeddings: Tensor | None = None) -> dict[str, Scores]:
        words = self.embed(inputs) if embeddings is None else embeddings
        hidden = self.cell(self.dropout(words), inputs.forest)
        return {NodeSentiment.name: Scores(self.classifier(self.dropout(hidden)))}

    def views(self, example: Example, focus: Target) -> list[View]:
        tree, inputs = tree_of(example), self.prepare([example])
        hidden = self.cell(self.embed(inputs), inputs.forest)
        children = np.array([node.children or (-1, -1) for node in tree])
        pairs = torch.as_tensor(children[children[:, 0] >= 0], device=self.device)
        gates = torch.ones_like(hidden).index_put((pairs,), self.cell.forget_gates(hidden[pairs]))
        bins = (gates * GATE_BINS).long().clamp(0, GATE_BINS - 1)
        cells = bins.new_zeros(len(tree), GATE_BINS).scatter_add(1, bins, torch.ones_like(bins))
        return [
            LabelledTree(
                "Sentiment tree",
                range(len(example.words)),
                GRADES,
                spans=np.array([(node.first, node.stop) for node in tree]),
                children=children,
                probabilities=self.classifier(hidden).softmax(-1).numpy(force=True),
                forget=gates.mean(1).numpy(force=True),
                forget_cells=cells.numpy(force=True),
            )
        ]


def tuned_words(settings: TeacherSettings, examples: Sequence[Example]) -> Vocabulary:
    counts = Counter(form.lower() for example in examples for form in example.forms)
    return {"words": sorted(word for word, _ in counts.most_common(settings.tuned))}
