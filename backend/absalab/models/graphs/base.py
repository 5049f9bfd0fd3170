"""What the graph models share: their inputs, and showing their graphs under an intervention."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from absalab.analysis.graphs import aspect_distances, dependency_edges, edited
from absalab.data.example import Example
from absalab.errors import AbsaError
from absalab.models.core.model import Model
from absalab.models.graphs.backbones import BiLstm, Forms, Transformer
from absalab.nn.encoder import Passage, Pieces
from absalab.nn.graphs import divide_rows
from absalab.tasks.base import Target
from absalab.tasks.polarity import TermPolarity
from absalab.tasks.windows import context
from absalab.views.base import View
from absalab.views.graphs import AS_TRAINED, Graphs, Intervention


@dataclass(frozen=True)
class GraphInputs:
    """A passage for each aspect, since each has its own latent graph."""

    spans: list[tuple[range, range]]  # a passage's words in its example, and its aspect's among those
    forms: list[Sequence[str]]
    text: Pieces | Forms
    distances: Tensor  # [passages, words] from the aspect; -1 on padding
    dependency: Tensor  # [passages, words, words]

    @property
    def owners(self) -> Tensor:
        return self.text.owners


class GraphModel(Model[GraphInputs]):
    backbone: BiLstm | Transformer

    @abstractmethod
    def graphs(self, examples: Sequence[Example], changes: Sequence[Intervention]) -> list[Graphs]:
        """Under each change in turn, for every aspect of the examples. The text is read once."""

    def prepare(self, examples: Sequence[Example]) -> GraphInputs:
        passages, spans, graphs = [], [], []
        for example in examples:
            if example.heads is None:
                raise AbsaError("A graph model needs each text's dependency parse.")
            for target in TermPolarity().targets(example):
                words = context(example, target.words)
                first, stop = target.first, min(target.stop, words.stop)
                passages.append(Passage(example, words, range(first, stop)))
                spans.append((words, range(first - words.start, stop - words.start)))
                graphs.append(dependency_edges(example.heads, words))
        longest = max(map(len, graphs))
        distances = np.full((len(spans), longest), -1)
        dependency = np.zeros((len(spans), longest, longest), np.float32)
        for row, (words, aspect) in enumerate(spans):
            distances[row, : len(words)] = aspect_distances(len(words), aspect)
            dependency[row, : len(words), : len(words)] = graphs[row]
        return GraphInputs(
            spans,
            [passage.example.forms[passage.words.start : passage.words.stop] for passage in passages],
            self.backbone.prepare(passages),
            torch.as_tensor(distances, device=self.device),
            divide_rows(torch.as_tensor(dependency, device=self.device)),
        )

    def embed(self, inputs: GraphInputs) -> Tensor:
        return self.backbone.embed(inputs.text)  # type: ignore[arg-type]  # it prepared the text itself

    def views(self, example: Example, focus: Target) -> list[View]:
        return self.graphs([example], [AS_TRAINED])[TermPolarity().targets(example).index(focus)].views()


def apply_edits(graphs: Tensor, change: Intervention, latent: bool) -> Tensor:
    """`graphs [passages, words, words]`, after the change's edits to the latent graph or to the tree."""
    by_aspect = change.edits_by_aspect or [change.edits] * len(graphs)
    wanted = [[edit for edit in edits if edit.latent == latent] for edits in by_aspect]
    if not any(wanted):
        return graphs
    changed = [edited(graph, edits) for graph, edits in zip(graphs.numpy(force=True), wanted, strict=True)]
    return torch.as_tensor(np.stack(changed)).to(graphs)


def unpadded(matrices: Tensor, words: range) -> np.ndarray:
    return matrices[..., : len(words), : len(words)].numpy(force=True)
