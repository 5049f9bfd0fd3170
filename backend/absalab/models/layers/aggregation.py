"""An encoder, and one classifier that reads one or four of its layers."""

from abc import abstractmethod
from collections.abc import Sequence
from copy import deepcopy

import pandas as pd
import torch
from pydantic import Field
from torch import Tensor, nn

from absalab.data.example import Example
from absalab.errors import AbsaError
from absalab.models.core.model import Model
from absalab.models.core.settings import EncoderSettings
from absalab.models.layers.probe import probe_layers
from absalab.nn.dropout import Dropout
from absalab.nn.encoder import Encoding, Pieces, load_encoder
from absalab.tasks.base import Task
from absalab.views.layers import Branches, Wiring

_BRANCHES = 4


class BranchSettings(EncoderSettings):
    fresh_layers: bool = Field(
        False, description="Start the four added layers at random, not as copies of the encoder's top four."
    )


class Aggregator(Model[Pieces]):
    def __init__(self, settings: EncoderSettings, wiring: Wiring, task: Task) -> None:
        super().__init__()
        self.tasks, self.wiring = (task,), wiring
        self.encoder = load_encoder(settings.encoder, settings.rank)
        self.added = nn.ModuleList(self._new_layers(settings) if isinstance(settings, BranchSettings) else [])
        self.dropout = Dropout(settings.dropout)
        self.classifier = nn.Linear(self.encoder.width, len(task.labels))

    @abstractmethod
    def read_at(self, inputs: Pieces) -> Tensor:
        """`[targets]`: the piece that stands for each."""

    def embed(self, inputs: Pieces) -> Tensor:
        return self.encoder.embed(inputs)

    def branch_logits(self, inputs: Pieces, embeddings: Tensor | None = None) -> Tensor:
        """`[branches, targets, labels]`, the top layer's branch first."""
        at = self.read_at(inputs)
        if self.added:
            branches = self._branch_states(self.encoder(inputs, embeddings), at)
        else:
            branches = self.encoder(inputs, embeddings, top_at=at).states[-1:]
        return self.classifier(self.dropout(torch.stack(branches))).float()

    def _branch_states(self, encoding: Encoding, at: Tensor) -> list[Tensor]:
        branches, above = [], None
        for added, hidden, run in zip(
            self.added, encoding.states[::-1], encoding.runners[::-1], strict=False
        ):
            hidden = hidden if above is None else hidden + above
            if self.wiring == "hierarchical" and added is not self.added[-1]:
                above = run(added, hidden)
                branches.append(above.index_select(0, at))
            else:
                branches.append(run(added, hidden, at))
        return branches

    def branch_view(self, words: range, probabilities: Tensor, combined: Tensor) -> Branches:
        top, task = self.encoder.depth, self.tasks[0]
        return Branches(
            "Branches",
            words,
            self.wiring,
            tuple(range(top, top - len(probabilities), -1)),
            task.labels,
            task.unit == "word",
            probabilities.numpy(force=True),
            combined.numpy(force=True),
        )

    def reports(self, train: Sequence[Example], dev: Sequence[Example]) -> dict[str, pd.DataFrame]:
        return probe_layers(self._layer_states, self.tasks[0], train, dev)

    @torch.no_grad()
    def _layer_states(self, examples: Sequence[Example]) -> Tensor:
        inputs = self.prepare(examples)
        return torch.stack(self.encoder(inputs).states).index_select(1, self.read_at(inputs))

    def _new_layers(self, settings: BranchSettings) -> list[nn.Module]:
        top_layers = self.encoder.layers[::-1][:_BRANCHES]
        if len(top_layers) < _BRANCHES:
            raise AbsaError(
                f"This recipe reads {_BRANCHES} layers; {settings.encoder!r} has only {len(top_layers)}."
            )
        new_layer = self.encoder.fresh_layer if settings.fresh_layers else deepcopy
        return [new_layer(layer) for layer in top_layers]  # each copy has adapters of its own
