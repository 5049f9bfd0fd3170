"""Paper 1: one collapsed tag a word finds aspects and their polarity at once."""

from collections.abc import Callable, Mapping, Sequence
from math import gcd

import torch
from pydantic import Field
from torch import Tensor, nn

from absalab.data.example import Example
from absalab.models.core.answers import answer
from absalab.models.core.model import Calibration, LossPart, Model, Scores
from absalab.models.core.portable import PortableForm
from absalab.models.core.recipe import Recipe
from absalab.models.core.settings import PAPER_ENCODER, EncoderSettings
from absalab.nn.dropout import Dropout
from absalab.nn.encoder import Passage, Pieces, load_encoder
from absalab.nn.links import LinkScorer, link_loss
from absalab.nn.losses import Loss
from absalab.nn.ragged import Ragged
from absalab.tasks.base import Target
from absalab.tasks.calibration import fit_temperature
from absalab.tasks.opinions import REACH, Linking, OpinionTagging, tagger_tasks
from absalab.tasks.tagging import OUTSIDE, Scheme, Tagging
from absalab.tasks.windows import windows
from absalab.views.base import SelfAttention, View, WordLabels

_HEADS = 12
_LINKS = 0.25  # the weight of their loss: it is a mean over opinion words, and the tags' over all words


class TaggerSettings(EncoderSettings):
    scheme: Scheme = Field("bioes", description="The tags for a term's words.")
    calibrate: bool = Field(
        False, description="Calibrate the probabilities on the dev set (temperature scaling)."
    )
    opinions: bool = Field(False, description="Also find opinion words, and link each to its term.")
    o_bias: float | None = Field(
        None,
        ge=0,
        description="The initial bias towards the tag O. If unset, 5 for LoRA on over six layers, else 0.",
    )


class NoHead(nn.Module):
    """Like the other heads, maps `[words, width]` to the same shape."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()

    def forward(self, words: Tensor, windows: Ragged) -> Tensor:
        return words


class GruHead(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.gru = nn.GRU(width, width // 2, batch_first=True, bidirectional=True)
        self.dropout = Dropout(dropout)

    def forward(self, words: Tensor, windows: Ragged) -> Tensor:
        return self.dropout(windows.flatten(windows.recur(self.gru, windows.pad(words))))


class SelfAttentionHead(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.attention = nn.MultiheadAttention(width, gcd(width, _HEADS), dropout, batch_first=True)
        self.dropout = Dropout(dropout)
        self.norm = nn.LayerNorm(width)

    def forward(self, words: Tensor, windows: Ragged) -> Tensor:
        padded = windows.pad(words)
        mixed, _ = self.attention(padded, padded, padded, ~windows.mask, need_weights=False)
        return self.norm(words + self.dropout(windows.flatten(mixed)))


class TransformerHead(SelfAttentionHead):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__(width, dropout)
        self.feed_forward = nn.Sequential(
            nn.Linear(width, 4 * width), nn.ReLU(), Dropout(dropout), nn.Linear(4 * width, width)
        )
        self.last_norm = nn.LayerNorm(width)

    def forward(self, words: Tensor, windows: Ragged) -> Tensor:
        mixed = super().forward(words, windows)
        return self.last_norm(mixed + self.dropout(self.feed_forward(mixed)))


Head = Callable[[int, float], nn.Module]


class Tagger(Model[Pieces]):
    def __init__(self, settings: TaggerSettings, head: Head) -> None:
        super().__init__()
        self.tasks = tasks = tagger_tasks(settings.scheme, settings.opinions)
        self._task, self._calibrates = tasks[0], settings.calibrate
        self.encoder = load_encoder(settings.encoder, settings.rank)
        self.dropout = Dropout(settings.dropout)
        self.head = head(self.encoder.width, settings.dropout)
        self.classifier = nn.Linear(self.encoder.width, len(self._task.labels))
        self._finds_opinions = settings.opinions
        o_bias = _o_bias(settings, self.encoder.depth)
        if settings.opinions:
            self.opinion_classifier = nn.Linear(self.encoder.width, len(OpinionTagging().labels))
            self.linker = LinkScorer(self.encoder.width, REACH)
            _favour_outside(self.opinion_classifier, o_bias)
        _favour_outside(self.classifier, o_bias)

    def prepare(self, examples: Sequence[Example]) -> Pieces:
        return self.encoder.prepare([Passage(e, window) for e in examples for window in windows(e)])

    def in_fixed_shapes(self, inputs: Pieces) -> Pieces | None:
        reads_words_apart = isinstance(self.head, NoHead) and not self._finds_opinions
        return self.encoder.in_fixed_shapes(inputs) if reads_words_apart else None

    def embed(self, inputs: Pieces) -> Tensor:
        return self.encoder.embed(inputs)

    def forward(self, inputs: Pieces, embeddings: Tensor | None = None) -> dict[str, Scores]:
        words = self.encoder(inputs, embeddings).states[-1].index_select(0, inputs.firsts)  # [words, width]
        words = self.head(self.dropout(words), inputs.words)
        scores = {Tagging.name: Scores(self.classifier(words))}
        if self._finds_opinions:
            scores[OpinionTagging.name] = Scores(self.opinion_classifier(words))
            scores[Linking.name] = Scores(self.linker(words, inputs.words))
        return scores

    def objective(self, losses: Mapping[str, Loss]) -> list[LossPart]:
        parts = super().objective(losses)
        if self._finds_opinions:
            parts.append(
                LossPart(Linking.name, lambda links, gold: link_loss(links.logits, gold.soft), _LINKS)
            )
        return parts

    def portable_form(self) -> PortableForm | None:
        return PortableForm(self.encoder, self.classifier) if isinstance(self.head, NoHead) else None

    def calibration(self, dev: Sequence[Example]) -> Calibration | None:
        if not self._calibrates:
            return None
        tags = [answers[Tagging.name] for answers in answer(self, dev)]
        temperature = fit_temperature(self._task, dev, tags)
        last = self.classifier.named_parameters("classifier")
        scaled = {name: (weights / temperature).numpy(force=True) for name, weights in last}
        return Calibration(temperature, scaled)

    def views(self, example: Example, focus: Target) -> list[View]:
        passage = Passage(example, next(window for window in windows(example) if focus.first in window))
        tags = self(self.encoder.prepare([passage]))[Tagging.name].logits.softmax(-1).numpy(force=True)
        return [
            WordLabels("Tags", passage.words, self.tasks[0].labels, tags),
            SelfAttention("Self-attention", passage.words, self.encoder.attention(passage)),
        ]


def _o_bias(settings: TaggerSettings, depth: int) -> float:
    """From an even start and at LoRA's learning rate, a deep encoder may settle on O for every word."""
    if settings.o_bias is not None:
        return settings.o_bias
    return 5.0 if settings.rank and depth > 6 else 0.0


@torch.no_grad()
def _favour_outside(classifier: nn.Linear, logit: float) -> None:
    classifier.bias[OUTSIDE] += logit


def _recipe(name: str, summary: str, head: Head, head_lr: float | None = None) -> Recipe[TaggerSettings]:
    return Recipe(
        name,
        f"Finds aspects and their polarity with {summary}.",
        TaggerSettings,
        lambda settings, _: Tagger(settings, head),
        quick={"steps": 700, "head_lr": head_lr},
        paper={"encoder": PAPER_ENCODER, "rank": 0, "lr": 2e-5, "warmup": 0, "steps": 1500},
        views=(WordLabels, SelfAttention),
        corpus="e2e/laptop14",
    )


RECIPES = (
    _recipe("tagger-linear", "a linear layer on the encoder", NoHead),
    _recipe("tagger-gru", "a bidirectional GRU on the encoder", GruHead),
    _recipe("tagger-san", "self-attention on the encoder", SelfAttentionHead, head_lr=5e-4),
    _recipe("tagger-tfm", "one more Transformer layer on the encoder", TransformerHead, head_lr=5e-4),
)
