"""The sentiment of every node of a binary tree, in five classes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from absalab.data.example import POLARITIES, Example, Tree
from absalab.errors import AbsaError
from absalab.tasks.abilities import Abilities
from absalab.tasks.base import UNLABELLED, Answer, Target, Task, class_scores, class_tallies

GRADES = ("very negative", "negative", "neutral", "positive", "very positive")
_NEUTRAL = GRADES.index("neutral")


class NodeSentiment(Task):
    name = "nodes"
    unit = "node"
    labels = GRADES
    requirement = "bracketed trees with labels from 0 to 4, at least at the root"

    @classmethod
    def abilities(cls, labels: Sequence[str]) -> Abilities:
        return Abilities(judges_texts=True, may_call_texts_neutral=True)

    def targets(self, example: Example) -> list[Target]:
        return [Target(node.first, node.stop) for node in example.tree or ()]

    def gold(self, example: Example) -> list[int]:
        return [UNLABELLED if node.label is None else node.label for node in example.tree or ()]

    def teaches(self, example: Example) -> bool:
        return bool(example.tree and example.tree[-1].label is not None)

    def annotate(self, example: Example, answer: Answer) -> Example:
        rows = zip(tree_of(example), answer.labels.tolist(), answer.probabilities.tolist(), strict=True)
        root = polarity_masses(answer.probabilities[-1])
        return replace(
            example,
            tree=tuple(replace(node, label=label, probabilities=tuple(row)) for node, label, row in rows),
            sentiment=POLARITIES[root.argmax()],
            soft_sentiment=dict(zip(POLARITIES, root.tolist(), strict=True)),
        )

    def score(self, examples: Sequence[Example], answers: Sequence[Answer]) -> dict[str, float]:
        """Five classes at the root; two classes at the roots that are not neutral; five at every node."""
        gold = np.array([self.gold(example)[-1] for example in examples])
        roots = np.stack([answer.probabilities[-1] for answer in answers])
        scores = class_scores(gold, roots.argmax(1))
        if (polar := gold != _NEUTRAL).any():
            negative, _, positive = polarity_masses(roots[polar]).T
            scores["binary_accuracy"] = float(np.mean((positive > negative) == (gold[polar] > _NEUTRAL)))
        return scores | {"node_accuracy": super().score(examples, answers)["accuracy"]}

    def tally(self, example: Example, answer: Answer) -> dict[str, np.ndarray]:
        return class_tallies(np.array(self.gold(example)[-1:]), answer.labels[-1:], len(GRADES))


def tree_of(example: Example) -> Tree:
    if not example.tree:
        raise AbsaError("The text has no tree.")
    return example.tree


def polarity_masses(grades: np.ndarray) -> np.ndarray:
    """`[..., 3]` in the order of POLARITIES, from `[..., 5]`."""
    return np.add.reduceat(grades, [0, _NEUTRAL, _NEUTRAL + 1], axis=-1)
