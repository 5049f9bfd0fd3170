"""The paper's model: a gated convolution over the dependency graph and a latent one guides attention."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn

from absalab.data.example import Example
from absalab.models.core.model import Gold, LossPart, Scores
from absalab.models.graphs.backbones import BiLstm, Transformer
from absalab.models.graphs.base import GraphInputs, GraphModel, apply_edits, unpadded
from absalab.models.graphs.settings import GraphSettings, KumaSettings, LatentSettings
from absalab.nn.graphs import GatedConvolution, Induced, KumaGraph, expected_density
from absalab.nn.losses import Loss
from absalab.tasks.polarity import TermPolarity
from absalab.views.base import WordWeights
from absalab.views.graphs import AS_TRAINED, DependencyGraph, Graphs, Intervention, KumaEdges, LatentGraph

Inducer = Callable[[int], nn.Module]  # from a width to the layer that gives a latent graph
_BLOCKS = 2


@dataclass(frozen=True, kw_only=True)
class _KumaScores(Scores):
    density: Tensor  # [targets], the expected share of edges that are not 0


class _Trace(NamedTuple):
    logits: Tensor  # [passages, polarities]
    attention: Tensor  # [passages, words]
    dependency: Tensor
    latent: Induced | None
    gates: list[Tensor]
    mix: float


class GatedModel(GraphModel):
    def __init__(self, settings: GraphSettings, inducer: Inducer | None) -> None:
        super().__init__()
        self.tasks = (TermPolarity(),)
        self.mix = settings.mix if isinstance(settings, LatentSettings) else 0.0
        self.backbone = BiLstm(settings) if settings.backbone == "bilstm" else Transformer(settings)
        self.blocks = nn.ModuleList(GatedConvolution(settings.width) for _ in range(_BLOCKS))
        self.classifier = nn.Linear(settings.width, len(TermPolarity.labels))
        # Made last, so that with one seed the four recipes start from the same other weights.
        self.inducer = inducer(settings.width) if inducer else None

    def forward(self, inputs: GraphInputs, embeddings: Tensor | None = None) -> dict[str, Scores]:
        read = self.backbone(inputs.text, self.embed(inputs) if embeddings is None else embeddings)
        trace = self._trace(inputs, read.float(), AS_TRAINED)
        if trace.latent is None or trace.latent.kuma is None:
            return {TermPolarity.name: Scores(trace.logits)}
        density = expected_density(trace.latent.kuma, inputs.text.words.mask)
        return {TermPolarity.name: _KumaScores(trace.logits, density=density)}

    @torch.no_grad()
    def graphs(self, examples: Sequence[Example], changes: Sequence[Intervention]) -> list[Graphs]:
        inputs = self.prepare(examples)
        read = self.backbone(inputs.text, self.embed(inputs))
        traces = (self._trace(inputs, read, change) for change in changes)
        return [_shown(trace, row, *span) for trace in traces for row, span in enumerate(inputs.spans)]

    def _trace(self, inputs: GraphInputs, read: Tensor, change: Intervention) -> _Trace:
        """All that follows from the backbone's C, which is `read [passages, words, width]`."""
        real, distances = inputs.text.words.mask, inputs.distances
        nearness = (1 - distances / real.sum(1, keepdim=True)) * (distances > 0)
        hidden = read * nearness[..., None]

        dependency = apply_edits(inputs.dependency, change, latent=False)
        latent: Induced | None = self.inducer(hidden, real) if self.inducer else None
        if latent:
            latent = latent._replace(weights=apply_edits(latent.weights, change, latent=True))
        mix, gates = self.mix if change.mix is None else change.mix, []
        for block in self.blocks:
            hidden, gate = block(hidden, dependency, latent.weights if latent else None, mix)
            gates.append(gate)

        query = (hidden * (distances == 0)[..., None]).sum(1, keepdim=True)  # [passages, 1, width]
        attention = (read * query).sum(-1).masked_fill(~real, -torch.inf).softmax(-1)
        logits = self.classifier((attention[..., None] * read).sum(1))
        return _Trace(logits, attention, dependency, latent, gates, mix)


class KumaModel(GatedModel):
    def __init__(self, settings: KumaSettings) -> None:
        super().__init__(settings, partial(KumaGraph, residual=settings.residual, rescale=settings.rescale))
        self.sparsity = settings.sparsity

    def objective(self, losses: Mapping[str, Loss]) -> list[LossPart]:
        penalty = [LossPart(TermPolarity.name, _mean_density, self.sparsity)] if self.sparsity else []
        return [*super().objective(losses), *penalty]


def _mean_density(scores: Scores, _: Gold) -> Tensor:
    return cast(_KumaScores, scores).density.mean()


def _shown(trace: _Trace, row: int, words: range, aspect: range) -> Graphs:
    latent = kuma = None
    if trace.latent:
        gates = torch.stack([gate[row, : len(words)].mean(-1) for gate in trace.gates]).numpy(force=True)
        latent = LatentGraph(
            "Latent graph", words, unpadded(trace.latent.weights[row], words), gates, trace.mix
        )
        if trace.latent.kuma is not None:
            kuma = KumaEdges("HardKuma edges", words, *unpadded(trace.latent.kuma[row], words))
    return Graphs(
        aspect,
        DependencyGraph("Dependency graph", words, unpadded(trace.dependency[row], words)),
        latent,
        kuma,
        WordWeights("Attention", words, trace.attention[row, : len(words)].numpy(force=True)),
        trace.logits[row].softmax(-1).numpy(force=True),
    )
