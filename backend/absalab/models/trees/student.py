"""The student and its baselines: one BERT classifier of whole texts. Only their training data differs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd
import torch
from torch import Tensor, nn

from absalab.data.example import Example
from absalab.models.core.model import Gold, LossPart, Model, Scores
from absalab.models.core.portable import PortableForm
from absalab.models.core.settings import EncoderSettings
from absalab.nn.dropout import Dropout
from absalab.nn.encoder import Passage, Pieces, load_encoder
from absalab.nn.losses import Loss
from absalab.nn.ragged import mean_by_group
from absalab.tasks.base import Target
from absalab.tasks.sentence import SIDES, SentenceSentiment
from absalab.tasks.windows import LONGEST, windows
from absalab.views.base import SelfAttention, View
from absalab.views.trees import PHRASE_LENGTHS


class Texts(NamedTuple):
    pieces: Pieces
    text_of: Tensor  # [passages]
    texts: int

    @property
    def owners(self) -> Tensor:
        return self.pieces.owners


class Student(Model[Texts]):
    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__()
        self.tasks = (SentenceSentiment(),)
        self.encoder = load_encoder(settings.encoder, settings.rank)
        self.dropout = Dropout(settings.dropout)
        self.classifier = nn.Linear(self.encoder.width, len(SIDES))

    def prepare(self, examples: Sequence[Example]) -> Texts:
        parts = [(index, passage) for index, example in enumerate(examples) for passage in _passages(example)]
        text_of, passages = zip(*parts, strict=True)
        return Texts(self.encoder.prepare(passages), torch.tensor(text_of, device=self.device), len(examples))

    def in_fixed_shapes(self, inputs: Texts) -> Texts | None:
        pieces = self.encoder.in_fixed_shapes(inputs.pieces)
        if pieces is None:
            return None
        filler = len(pieces.starts) - len(inputs.text_of)
        return Texts(pieces, nn.functional.pad(inputs.text_of, (0, filler), value=-1), len(pieces.starts))

    def embed(self, inputs: Texts) -> Tensor:
        return self.encoder.embed(inputs.pieces)

    def forward(self, inputs: Texts, embeddings: Tensor | None = None) -> dict[str, Scores]:
        starts = self.encoder(inputs.pieces, embeddings, top_at=inputs.pieces.starts).states[-1]
        pooled = mean_by_group(starts.float(), inputs.text_of, inputs.texts)
        return {SentenceSentiment.name: Scores(self.classifier(self.dropout(pooled)))}

    def objective(self, losses: Mapping[str, Loss]) -> list[LossPart]:
        """Both terms are means over the whole batch, so a hard label weighs as much as a soft one."""
        loss = losses[SentenceSentiment.name]

        def hard(scores: Scores, gold: Gold) -> Tensor:
            return loss(scores.logits, gold.labels) * (gold.labels >= 0).sum() / _texts_in(gold)

        return [LossPart(SentenceSentiment.name, hard), LossPart(SentenceSentiment.name, _soft)]

    def portable_form(self) -> PortableForm:
        return PortableForm(self.encoder, self.classifier)

    def views(self, example: Example, focus: Target) -> list[View]:
        passage = next(passage for passage in _passages(example) if focus.first in passage.words)
        return [SelfAttention("Self-attention", passage.words, self.encoder.attention(passage))]

    def reports(self, train: Sequence[Example], dev: Sequence[Example]) -> dict[str, pd.DataFrame]:
        """The nodes of the trees that a teacher labelled, by length, before any threshold."""
        trees = [example.tree for example in train if example.tree and example.soft_sentiment]
        phrases = Counter(node.stop - node.first for tree in trees for node in tree[:-1])
        sentences = Counter(tree[-1].stop for tree in trees)
        rows = [(length, phrases[length], sentences[length]) for length in sorted(phrases | sentences)]
        return {PHRASE_LENGTHS: pd.DataFrame(rows, columns=["words", "phrases", "sentences"])} if rows else {}


def _soft(scores: Scores, gold: Gold) -> Tensor:
    log_p = scores.logits.float().log_softmax(-1)
    if gold.soft is None:
        return log_p.new_zeros(())
    return -(gold.soft.nan_to_num() * log_p).sum() / _texts_in(gold)


def _texts_in(gold: Gold) -> Tensor:
    """The rows that have a label of either kind; any others are padding."""
    has_label = gold.labels >= 0
    if gold.soft is not None:
        has_label = has_label | ~gold.soft[:, 0].isnan()
    return has_label.sum().clamp(min=1)


def _passages(example: Example) -> list[Passage]:
    """A text that is too long to read at once is read a sentence at a time."""
    whole = range(len(example.words))
    return [Passage(example, words) for words in ([whole] if len(whole) <= LONGEST else windows(example))]
