"""Whether a whole text is negative or positive, or for some models neutral."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from absalab.data.example import POLARITIES, Example
from absalab.tasks.abilities import Abilities
from absalab.tasks.base import UNLABELLED, Answer, Target, Task, class_scores

SIDES = ("negative", "positive")


class SentenceSentiment(Task):
    name = "sentences"
    unit = "sentence"

    def __init__(self, with_neutral: bool = False) -> None:
        self.labels = POLARITIES if with_neutral else SIDES
        self.requirement = f"whole texts labelled {', '.join(self.labels[:-1])} or {self.labels[-1]}"

    @classmethod
    def abilities(cls, labels: Sequence[str]) -> Abilities:
        return Abilities(judges_texts=True, may_call_texts_neutral="neutral" in labels)

    def targets(self, example: Example) -> list[Target]:
        return [Target(0, len(example.words))]

    def gold(self, example: Example) -> list[int]:
        return [self.labels.index(example.sentiment) if example.sentiment in self.labels else UNLABELLED]

    def soft(self, example: Example) -> np.ndarray | None:
        if not example.soft_sentiment or self.labels != SIDES:
            return None
        positive = positive_share(example.soft_sentiment)
        return np.array([[1 - positive, positive]])

    def annotate(self, example: Example, answer: Answer) -> Example:
        shares = dict(zip(self.labels, answer.probabilities[0].tolist(), strict=True))
        return replace(example, sentiment=self.labels[answer.labels[0]], soft_sentiment=shares)

    def score(self, examples: Sequence[Example], answers: Sequence[Answer]) -> dict[str, float]:
        """On the hard labels; if the data has none, on the likelier side of its soft ones."""
        if any(example.sentiment in self.labels for example in examples):
            return super().score(examples, answers)
        likelier = np.array([positive_share(example.soft_sentiment or {}) > 0.5 for example in examples])
        return class_scores(likelier.astype(int), np.concatenate([answer.labels for answer in answers]))


def positive_share(shares: Mapping[str, float]) -> float:
    """Each side gets half of what is neither, so that a neutral phrase teaches 0.5 and not a coin's noise."""
    return min(max((1 + shares.get("positive", 0) - shares.get("negative", 0)) / 2, 0.0), 1.0)
