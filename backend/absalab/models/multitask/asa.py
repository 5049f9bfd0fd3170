"""ASA-DTL and ASA-MTL: several tasks on one BiGRU with self-attention."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from absalab.data.example import Example
from absalab.models.core.model import Gold, LossPart, Scores, chosen_loss
from absalab.models.core.recipe import Vocabulary
from absalab.models.multitask.attention import AspectAttention, TermDistance
from absalab.models.multitask.reading import Asked, StaticModel, Words
from absalab.models.multitask.settings import DualSettings, MultiSettings
from absalab.nn.losses import Loss
from absalab.tasks.base import Target, Task
from absalab.tasks.polarity import CategoryPolarity, TermPolarity
from absalab.tasks.reconstruction import Reconstruction
from absalab.views.base import SelfAttention, View, WordWeights
from absalab.views.multitask import RecoveredTerms

_SHOWN_TERMS = 8
_RARE = -6.0  # the logit at which a word starts: nearly all of them are absent from any one sentence


class Reconstructor(nn.Module):
    def __init__(self, width: int, words: int) -> None:
        super().__init__()
        self.decoder = nn.GRU(width, width // 2, batch_first=True, bidirectional=True)
        self.classifier = nn.Linear(width, words)
        nn.init.constant_(self.classifier.bias, _RARE)

    def forward(self, states: Tensor, asked: Asked) -> Tensor:
        decoded = asked.words.recur(self.decoder, asked.of(states))
        return self.classifier(decoded.masked_fill(~asked.words.mask[..., None], -torch.inf).amax(1))


class Asa(StaticModel):
    def __init__(self, settings: DualSettings, vocabulary: Vocabulary) -> None:
        weights = _task_weights(settings, vocabulary)
        super().__init__(settings, vocabulary, list(weights))
        self.shares = {task.name: weight / sum(weights.values()) for task, weight in weights.items()}
        width = settings.hidden
        self.gru = nn.GRU(self.vectors.width, width // 2, batch_first=True, bidirectional=True)
        self.query_key_value = nn.Linear(width, 3 * width, bias=False)
        self.heads = nn.ModuleDict({
            task.name: Reconstructor(width, len(task.labels))
            if task.multi_label
            else AspectAttention(settings, self.vectors.width)
            for task in self.tasks
        })  # fmt: skip
        self.residual = settings.residual
        self.distance = TermDistance(width) if settings.distance and TermPolarity.name in self.heads else None

    def forward(self, inputs: Words, embeddings: Tensor | None = None) -> dict[str, Scores]:
        vectors = self.padded_vectors(inputs, embeddings)
        states = self._share(inputs, vectors)
        logits = {task.name: states.new_zeros(0, len(task.labels)) for task in self.tasks}
        for name, asked in inputs.asked.items():
            if name == Reconstruction.name:
                logits[name] = self.heads[name](states, asked)
            else:
                logits[name] = self._judge(name, asked, states, vectors)[0]
        return {name: Scores(of_task) for name, of_task in logits.items()}

    def objective(self, losses: Mapping[str, Loss]) -> list[LossPart]:
        return [
            chosen_loss(name, losses[name], share) if name in losses else LossPart(name, _binary_loss, share)
            for name, share in self.shares.items()
        ]

    def views(self, example: Example, focus: Target) -> list[View]:
        task, inputs = self.task_for(focus), self.prepare([example])
        words, asked = self.passage(task, example, focus), inputs.asked[task.name]
        vectors = self.padded_vectors(inputs, None)
        states = self._share(inputs, vectors)
        weights = self._judge(task.name, asked, states, vectors)[1][0]
        matrix = self._self_attention(inputs, vectors)[None]  # one layer of one head
        views = [
            WordWeights("Aspect attention", words, weights.numpy(force=True)),
            SelfAttention("Self-attention", words, matrix.numpy(force=True)),
        ]
        if Reconstruction.name in self.heads:
            views.append(self._recovered(example, words, asked, states))
        return views

    def _share(self, inputs: Words, vectors: Tensor) -> Tensor:
        """H, `[passages, longest, width]`."""
        read = inputs.passages.recur(self.gru, vectors)
        query, key, value = self.query_key_value(read)[:, None].chunk(3, dim=-1)  # one head
        real = inputs.passages.mask[:, None, None]
        mixed = nn.functional.scaled_dot_product_attention(query, key, value, real)[:, 0]
        return mixed + read if self.residual else mixed

    def _self_attention(self, inputs: Words, vectors: Tensor) -> Tensor:
        """`[1, words, words]`: the weights that `_share` gives a single passage."""
        query, key, _ = self.query_key_value(inputs.passages.recur(self.gru, vectors)).chunk(3, dim=-1)
        return (query @ key.mT / key.shape[-1] ** 0.5).softmax(-1)

    def _judge(self, task: str, asked: Asked, states: Tensor, vectors: Tensor) -> tuple[Tensor, Tensor]:
        distances = self.distance(asked.marked) if self.distance and task == TermPolarity.name else 0.0
        return self.heads[task](asked.of(states), self.aspect_vectors(asked, vectors), asked.words, distances)

    def _recovered(self, example: Example, words: range, asked: Asked, states: Tensor) -> RecoveredTerms:
        task = self.tasks[-1]
        likeliest = self.heads[task.name](states, asked)[0].sigmoid()
        probabilities, columns = likeliest.topk(min(_SHOWN_TERMS, len(task.labels)))
        terms = tuple(task.labels[column] for column in columns.tolist())
        present = {example.forms[word].lower() for word in words}
        in_sentence = torch.tensor([term in present for term in terms]).numpy()
        return RecoveredTerms("Recovered terms", words, terms, probabilities.numpy(force=True), in_sentence)


def _task_weights(settings: DualSettings, vocabulary: Vocabulary) -> dict[Task, float]:
    """The tasks that the data has labels for; with none, those asked for, so that a refusal names them."""
    wishes: dict[Task, float] = {
        TermPolarity(): settings.term_weight,
        CategoryPolarity(): settings.category_weight,
    }
    asked = {task: weight for task, weight in wishes.items() if weight}
    weights = {task: weight for task, weight in asked.items() if vocabulary[task.name]} or asked
    if isinstance(settings, MultiSettings) and vocabulary["terms"]:
        weights[Reconstruction(vocabulary["terms"])] = settings.reconstruction_weight
    return weights


def _binary_loss(scores: Scores, gold: Gold) -> Tensor:
    """Summed over the words, and averaged over the sentences."""
    if gold.soft is None:
        return scores.logits.new_zeros((), dtype=torch.float32)
    total = nn.functional.binary_cross_entropy_with_logits(scores.logits.float(), gold.soft, reduction="sum")
    return total / len(gold.soft)
