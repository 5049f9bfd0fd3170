"""A gated graph convolution over the dependency graph and a latent one, which guides attention."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from absalab.analysis.graphs import aspect_distances, dependency_edges, edited
from absalab.data.example import Example
from absalab.errors import AbsaError
from absalab.models.core.model import Model, Scores
from absalab.models.graphs.backbones import BiLstm, Forms, Transformer
from absalab.models.graphs.settings import GraphSettings, LatentSettings
from absalab.nn.encoder import Passage, Pieces
from absalab.nn.graphs import GatedConvolution, Induced, divide_rows
from absalab.tasks.base import Target
from absalab.tasks.polarity import TermPolarity
from absalab.tasks.windows import context
from absalab.views.base import View, WordWeights
from absalab.views.graphs import (
    AS_TRAINED,
    DependencyGraph,
    EdgeEdit,
    Graphs,
    Intervention,
    KumaEdges,
    LatentGraph,
)

Inducer = Callable[[int], nn.Module]  # from a width to the layer that gives a latent graph
_BLOCKS = 2


@dataclass(frozen=True)
class GraphInputs:
    """A passage for each aspect, since each has its own latent graph."""

    spans: list[tuple[range, range]]  # a passage's words in its example, and its aspect's among those
    text: Pieces | Forms
    distances: Tensor  # [passages, words] from the aspect; -1 on padding
    dependency: Tensor  # [passages, words, words]

    @property
    def owners(self) -> Tensor:
        return self.text.owners


class _Trace(NamedTuple):
    logits: Tensor  # [passages, polarities]
    attention: Tensor  # [passages, words]
    dependency: Tensor
    latent: Induced | None
    gates: list[Tensor]
    mix: float


class GraphModel(Model[GraphInputs]):
    def __init__(self, settings: GraphSettings, inducer: Inducer | None) -> None:
        super().__init__()
        self.tasks = (TermPolarity(),)
        self.mix = settings.mix if isinstance(settings, LatentSettings) else 0.0
        self.backbone = BiLstm(settings) if settings.backbone == "bilstm" else Transformer(settings)
        self.blocks = nn.ModuleList(GatedConvolution(settings.width) for _ in range(_BLOCKS))
        self.classifier = nn.Linear(settings.width, len(TermPolarity.labels))
        # Made last, so that with one seed the four recipes start from the same other weights.
        self.inducer = inducer(settings.width) if inducer else None

    def prepare(self, examples: Sequence[Example]) -> GraphInputs:
        passages, spans, graphs = [], [], []
        for example in examples:
            if example.heads is None:
                raise AbsaError("A graph model needs each text's dependency parse.")
            for target in self.tasks[0].targets(example):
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
            self.backbone.prepare(passages),
            torch.as_tensor(distances, device=self.device),
            divide_rows(torch.as_tensor(dependency, device=self.device)),
        )

    def embed(self, inputs: GraphInputs) -> Tensor:
        return self.backbone.embed(inputs.text)  # type: ignore[arg-type]  # it prepared the text itself

    def forward(self, inputs: GraphInputs, embeddings: Tensor | None = None) -> dict[str, Scores]:
        read = self.backbone(inputs.text, self.embed(inputs) if embeddings is None else embeddings)
        return {TermPolarity.name: Scores(self._trace(inputs, read.float(), AS_TRAINED).logits)}

    def views(self, example: Example, focus: Target) -> list[View]:
        return self.graphs([example], [AS_TRAINED])[self.tasks[0].targets(example).index(focus)].views()

    @torch.no_grad()
    def graphs(self, examples: Sequence[Example], changes: Sequence[Intervention]) -> list[Graphs]:
        """Under each change in turn, for every aspect of the examples. The text is read once."""
        inputs = self.prepare(examples)
        read = self.backbone(inputs.text, self.embed(inputs))
        traces = (self._trace(inputs, read, change) for change in changes)
        return [_shown(trace, row, *span) for trace in traces for row, span in enumerate(inputs.spans)]

    def _trace(self, inputs: GraphInputs, read: Tensor, change: Intervention) -> _Trace:
        """All that follows from the backbone's C, which is `read [passages, words, width]`."""
        real, distances = inputs.text.words.mask, inputs.distances
        nearness = (1 - distances / real.sum(1, keepdim=True)) * (distances > 0)
        hidden = read * nearness[..., None]

        dependency = _edit(inputs.dependency, [edit for edit in change.edits if not edit.latent])
        latent: Induced | None = self.inducer(hidden, real) if self.inducer else None
        if latent:
            latent = latent._replace(weights=_edit(latent.weights, [e for e in change.edits if e.latent]))
        mix, gates = self.mix if change.mix is None else change.mix, []
        for block in self.blocks:
            hidden, gate = block(hidden, dependency, latent.weights if latent else None, mix)
            gates.append(gate)

        query = (hidden * (distances == 0)[..., None]).sum(1, keepdim=True)  # [passages, 1, width]
        attention = (read * query).sum(-1).masked_fill(~real, -torch.inf).softmax(-1)
        logits = self.classifier((attention[..., None] * read).sum(1))
        return _Trace(logits, attention, dependency, latent, gates, mix)


def _edit(graphs: Tensor, edits: Sequence[EdgeEdit]) -> Tensor:
    if not edits:
        return graphs
    return torch.as_tensor(np.stack([edited(graph, edits) for graph in graphs.numpy(force=True)])).to(graphs)


def _shown(trace: _Trace, row: int, words: range, aspect: range) -> Graphs:
    def square(matrices: Tensor) -> np.ndarray:
        return matrices[row, ..., : len(words), : len(words)].numpy(force=True)

    latent = kuma = None
    if trace.latent:
        gates = torch.stack([gate[row, : len(words)].mean(-1) for gate in trace.gates]).numpy(force=True)
        latent = LatentGraph("Latent graph", words, square(trace.latent.weights), gates, trace.mix)
        if trace.latent.kuma is not None:
            kuma = KumaEdges("HardKuma edges", words, *square(trace.latent.kuma))
    return Graphs(
        aspect,
        DependencyGraph("Dependency graph", words, square(trace.dependency)),
        latent,
        kuma,
        WordWeights("Attention", words, trace.attention[row, : len(words)].numpy(force=True)),
        trace.logits[row].softmax(-1).numpy(force=True),
    )
