"""The baselines: one task each, on an LSTM."""

import torch
from torch import Tensor, nn

from absalab.data.example import POLARITIES, Example
from absalab.models.core.model import Scores
from absalab.models.core.recipe import Vocabulary
from absalab.models.multitask.attention import AspectAttention
from absalab.models.multitask.reading import StaticModel, Words, last_states
from absalab.models.multitask.settings import AttentionLstmSettings, OneTaskSettings, StaticSettings
from absalab.tasks.base import Target, Task
from absalab.tasks.polarity import CategoryPolarity, TermPolarity
from absalab.views.base import View, WordWeights

# These LSTMs read left to right, so the padding after a sentence reaches none of its states.


class PlainLstm(StaticModel):
    def __init__(self, settings: OneTaskSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary, [_task(settings, vocabulary)])
        self.lstm = nn.LSTM(self.vectors.width, settings.hidden, batch_first=True)
        self.classifier = nn.Linear(settings.hidden, len(POLARITIES))

    def forward(self, inputs: Words, embeddings: Tensor | None = None) -> dict[str, Scores]:
        ((task, asked),) = inputs.asked.items()
        last = last_states(_states(self.lstm, self.padded_vectors(inputs, embeddings)), inputs.passages)
        return {task: Scores(self.classifier(self.dropout(last[asked.passage])))}


class TargetLstm(StaticModel):
    """TD-LSTM, or with `connected` TC-LSTM."""

    def __init__(self, settings: StaticSettings, vocabulary: Vocabulary, connected: bool) -> None:
        super().__init__(settings, vocabulary, [TermPolarity()])
        self.connected = connected
        self.from_left = nn.LSTM(self.vectors.width * (1 + connected), settings.hidden, batch_first=True)
        self.from_right = nn.LSTM(self.vectors.width * (1 + connected), settings.hidden, batch_first=True)
        self.classifier = nn.Linear(2 * settings.hidden, len(POLARITIES))

    def forward(self, inputs: Words, embeddings: Tensor | None = None) -> dict[str, Scores]:
        asked, vectors = inputs.asked[TermPolarity.name], self.padded_vectors(inputs, embeddings)
        words = asked.of(vectors)
        if self.connected:
            words = _beside(words, self.aspect_vectors(asked, vectors))
        rows, places = (torch.arange(size, device=words.device) for size in asked.marked.shape)
        mirrored = (asked.words.mask.sum(1, keepdim=True) - 1 - places) % len(places)  # padding stays last
        backwards = rows[:, None], mirrored
        ends = [
            _states(lstm, read)[rows, (marked * places).amax(1)]  # at the last of the term's words
            for lstm, read, marked in (
                (self.from_left, words, asked.marked),
                (self.from_right, words[backwards], asked.marked[backwards]),
            )
        ]
        return {TermPolarity.name: Scores(self.classifier(self.dropout(torch.cat(ends, dim=-1))))}


class AttentionLstm(StaticModel):
    """AT-LSTM, or with `connected` ATAE-LSTM."""

    def __init__(self, settings: AttentionLstmSettings, vocabulary: Vocabulary, connected: bool) -> None:
        super().__init__(settings, vocabulary, [_task(settings, vocabulary)])
        self.connected = connected
        self.lstm = nn.LSTM(self.vectors.width * (1 + connected), settings.hidden, batch_first=True)
        self.attention = AspectAttention(settings, self.vectors.width)

    def forward(self, inputs: Words, embeddings: Tensor | None = None) -> dict[str, Scores]:
        return {self.tasks[0].name: Scores(self._attend(inputs, embeddings)[0])}

    def views(self, example: Example, focus: Target) -> list[View]:
        words = self.passage(self.task_for(focus), example, focus)
        weights = self._attend(self.prepare([example]))[1][0]
        return [WordWeights("Aspect attention", words, weights.numpy(force=True))]

    def _attend(self, inputs: Words, embeddings: Tensor | None = None) -> tuple[Tensor, Tensor]:
        asked, vectors = inputs.asked[self.tasks[0].name], self.padded_vectors(inputs, embeddings)
        words, aspects = asked.of(vectors), self.aspect_vectors(asked, vectors)
        states = _states(self.lstm, _beside(words, aspects) if self.connected else words)
        return self.attention(states, aspects, asked.words)


def _task(settings: OneTaskSettings, vocabulary: Vocabulary) -> Task:
    return CategoryPolarity() if settings.task == "categories" or vocabulary["categories"] else TermPolarity()


def _beside(words: Tensor, aspects: Tensor) -> Tensor:
    return torch.cat([words, aspects[:, None].expand_as(words)], dim=-1)


def _states(lstm: nn.LSTM, padded: Tensor) -> Tensor:
    with torch.autocast(padded.device.type, enabled=False):  # rounding builds up along a sequence
        return lstm(padded.float())[0]
