"""Our model, in which a word can reach the answer only along a latent edge.

Each word votes on the polarity from its own vector alone. An edge from a word to a negation turns its vote
round. The answer is the sum of the votes that the aspect's edges reach, weighted by those edges.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import torch
from entmax import entmax15
from torch import Tensor, nn

from absalab.analysis.graphs import is_negation, is_punctuation
from absalab.data.example import POLARITIES, Example
from absalab.models.core.model import LossPart, Scores
from absalab.models.graphs.backbones import BiLstm, Transformer
from absalab.models.graphs.base import GraphInputs, GraphModel, apply_edits, unpadded
from absalab.models.graphs.opinions import OpinionWords, opinion_loss
from absalab.models.graphs.settings import RoutedSettings
from absalab.nn.dropout import Dropout
from absalab.nn.graphs import FAR_BELOW, REACH, EdgeScores, divide_rows
from absalab.nn.losses import Loss
from absalab.tasks.polarity import TermPolarity
from absalab.tasks.windows import LONGEST
from absalab.views.base import WordWeights
from absalab.views.graphs import AS_TRAINED, DependencyGraph, Graphs, Intervention, LatentGraph, WordVotes

_SCOPE = 3  # words after a negation that it turns round at the start of training
_SCOPE_BIAS = 1.5
_SILENT_VOTE = (0.0, 2.0, 0.0)  # of the weight that an aspect gives to no word: neutral, 79% sure


class _Trace(NamedTuple):
    logits: Tensor  # [passages, polarities]
    dependency: Tensor
    latent: Tensor  # [passages, words, words]
    aspect_scores: Tensor  # [passages, words], before entmax
    aspect_edges: Tensor  # [passages, words]
    votes: Tensor  # [passages, words, polarities], as logits
    sent: Tensor  # the same, after negation


class RoutedModel(GraphModel):
    def __init__(self, settings: RoutedSettings) -> None:
        super().__init__()
        self.teaching = settings.teaching
        self.tasks = (TermPolarity(), OpinionWords()) if self.teaching else (TermPolarity(),)
        is_bilstm = settings.backbone == "bilstm"
        self.backbone = BiLstm(settings, marks_aspect=True) if is_bilstm else Transformer(settings)
        self.dropout = Dropout(settings.head_dropout)
        self.aspect_scores = EdgeScores(settings.width)
        self.negation_scores = EdgeScores(settings.width)
        with torch.no_grad():  # few sentences have a negation, so its scope starts from a good guess
            self.negation_scores.by_offset[REACH - _SCOPE : REACH] = _SCOPE_BIAS
            self.negation_scores.by_offset[REACH + 1 :] = -_SCOPE_BIAS
        self.vote = nn.Sequential(
            nn.LayerNorm(self.backbone.vector_width, elementwise_affine=False),
            Dropout(settings.head_dropout),
            nn.Linear(self.backbone.vector_width, settings.width),
            nn.ReLU(),
            nn.Linear(settings.width, len(POLARITIES)),
        )

    def forward(self, inputs: GraphInputs, embeddings: Tensor | None = None) -> dict[str, Scores]:
        states, votes = self._read(inputs, self.embed(inputs) if embeddings is None else embeddings)
        trace = self._trace(inputs, states, votes, AS_TRAINED)
        scores = {TermPolarity.name: Scores(trace.logits)}
        if self.teaching:
            padding = LONGEST - trace.aspect_scores.shape[1]
            by_place = nn.functional.pad(trace.aspect_scores, (0, padding), value=FAR_BELOW)
            scores[OpinionWords.name] = Scores(by_place)
        return scores

    def objective(self, losses: Mapping[str, Loss]) -> list[LossPart]:
        teaching = [LossPart(OpinionWords.name, opinion_loss, self.teaching)] if self.teaching else []
        return [*super().objective(losses), *teaching]

    @torch.no_grad()
    def graphs(self, examples: Sequence[Example], changes: Sequence[Intervention]) -> list[Graphs]:
        inputs = self.prepare(examples)
        states, votes = self._read(inputs, self.embed(inputs))
        traces = (self._trace(inputs, states, votes, change) for change in changes)
        return [_shown(trace, row, *span) for trace in traces for row, span in enumerate(inputs.spans)]

    def _read(self, inputs: GraphInputs, embeddings: Tensor) -> tuple[Tensor, Tensor]:
        """The words' states in context, which choose the edges, and their votes, which know no context."""
        states = self.backbone(inputs.text, embeddings)
        vectors = self.backbone.word_vectors(inputs.text, embeddings)  # type: ignore[arg-type]
        words = inputs.text.words
        return self.dropout(states.float()), words.pad(self.vote(words.flatten(vectors)).float())

    def _trace(self, inputs: GraphInputs, states: Tensor, votes: Tensor, change: Intervention) -> _Trace:
        dependency = apply_edits(inputs.dependency, change, latent=False)
        in_aspect, outside = inputs.distances == 0, inputs.distances > 0
        negations = outside & _marked(inputs, is_negation)
        voters = outside & ~negations & ~_marked(inputs, is_punctuation)
        # One row stands for the whole aspect: that of its last word.
        is_head = in_aspect & (in_aspect.cumsum(1) == in_aspect.sum(1, keepdim=True))
        itself = torch.eye(states.shape[1], dtype=torch.bool, device=states.device)

        aspect_mean = divide_rows(in_aspect.float())[..., None]
        aspect_scores = (aspect_mean * self.aspect_scores(states, dependency)).sum(1)
        aspect_scores = aspect_scores.masked_fill(~(voters | is_head), FAR_BELOW)
        can_negate = (voters[:, :, None] & negations[:, None]) | itself
        negation_scores = self.negation_scores(states, dependency).masked_fill(~can_negate, FAR_BELOW)
        scores = torch.where(is_head[..., None], aspect_scores[:, None], negation_scores)
        edited = apply_edits(entmax15(scores, -1), change, latent=True) * (scores > FAR_BELOW)
        # The weight that a row keeps on its own word is no edge: that share reads nothing.
        latent = nn.functional.normalize(edited, p=1, dim=-1) * ~itself

        negated = (latent * negations[:, None]).sum(-1, keepdim=True)
        sent = torch.lerp(votes, votes.flip(-1), negated)  # the flip swaps negative and positive
        aspect_edges = (latent * is_head[..., None]).sum(1)
        silence = 1 - aspect_edges.sum(-1, keepdim=True)
        logits = (aspect_edges[..., None] * sent).sum(1) + silence * sent.new_tensor(_SILENT_VOTE)
        return _Trace(logits, dependency, latent, aspect_scores, aspect_edges, votes, sent)


def _marked(inputs: GraphInputs, test: Callable[[str], bool]) -> Tensor:
    flags = [test(form) for forms in inputs.forms for form in forms]
    return inputs.text.words.pad(torch.tensor(flags, device=inputs.distances.device))


def _shown(trace: _Trace, row: int, words: range, aspect: range) -> Graphs:
    alone, sent = (
        votes[row, : len(words)].softmax(-1).numpy(force=True) for votes in (trace.votes, trace.sent)
    )
    open_gates = torch.ones(1, len(words)).numpy()
    return Graphs(
        aspect,
        DependencyGraph("Dependency graph", words, unpadded(trace.dependency[row], words)),
        LatentGraph("Latent graph", words, unpadded(trace.latent[row], words), open_gates, mix=1.0),
        None,
        WordWeights("The aspect's edges", words, trace.aspect_edges[row, : len(words)].numpy(force=True)),
        trace.logits[row].softmax(-1).numpy(force=True),
        WordVotes("Votes", words, alone, sent),
    )
