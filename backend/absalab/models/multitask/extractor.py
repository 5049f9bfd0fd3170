"""The CNN that finds aspect terms for the models that only judge them."""

import torch
from torch import Tensor, nn

from absalab.data.example import Example
from absalab.models.core.model import Scores
from absalab.models.core.recipe import Vocabulary
from absalab.models.multitask.reading import StaticModel, Words
from absalab.models.multitask.settings import ExtractorSettings
from absalab.tasks.base import Target, Task
from absalab.tasks.tagging import Tagging
from absalab.tasks.windows import windows
from absalab.views.base import View, WordLabels

_KERNEL = 3


class CnnExtractor(StaticModel):
    def __init__(self, settings: ExtractorSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary, [Tagging("bio", with_polarity=False)])
        width, self.places = settings.hidden, 2 * settings.reach + 2 - _KERNEL  # of a filter in a window
        self.convolution = nn.Conv1d(self.vectors.width, width, _KERNEL, padding=settings.reach)
        # Without a bias for each place, the maximum could not tell the window's own word from its neighbours.
        self.place_bias = nn.Parameter(torch.randn(width, self.places))
        self.dense = nn.Sequential(nn.Linear(width, width), nn.ReLU(), self.dropout)
        self.classifier = nn.Linear(width, len(self.tasks[0].labels))

    def readings(self, task: Task, example: Example) -> list[Target]:
        return [Target(window.start, window.stop) for window in windows(example)]

    def forward(self, inputs: Words, embeddings: Tensor | None = None) -> dict[str, Scores]:
        filtered = self.convolution(self.padded_vectors(inputs, embeddings).mT).mT
        around = inputs.passages.flatten(filtered.unfold(1, self.places, 1))  # [words, width, places]
        return {Tagging.name: Scores(self.classifier(self.dense((around + self.place_bias).amax(-1).relu())))}

    def views(self, example: Example, focus: Target) -> list[View]:
        words = next(window for window in windows(example) if focus.first in window)
        tags = self(self.prepare([example]))[Tagging.name].logits[words.start : words.stop].softmax(-1)
        return [WordLabels("Tags", words, self.tasks[0].labels, tags.numpy(force=True))]
