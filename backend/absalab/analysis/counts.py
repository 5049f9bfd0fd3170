"""Which kinds of label a data set has."""

from collections.abc import Sequence

import pandas as pd

from absalab.data.example import Example
from absalab.tasks.base import UNLABELLED, Task
from absalab.tasks.nodes import NodeSentiment
from absalab.tasks.polarity import CategoryPolarity, TermPolarity
from absalab.tasks.sentence import SentenceSentiment
from absalab.tasks.tagging import Tagging

TASKS: dict[str, Task] = {
    "Tags": Tagging(),
    "Tags without polarity": Tagging("bio", with_polarity=False),
    "Terms": TermPolarity(),
    "Categories": CategoryPolarity(),
    "Nodes": NodeSentiment(),
    "Sentences": SentenceSentiment(),
}


def labelled_tasks(examples: Sequence[Example]) -> list[str]:
    """Those of TASKS for which the examples have a label."""
    examples = [example for example in examples if example.words]
    return [
        name
        for name, task in TASKS.items()
        if any(label != UNLABELLED for example in examples for label in task.gold(example))
    ]


def commonest_first(counts: pd.DataFrame) -> pd.Series:
    """From `label_counts`: the count of each label that occurs."""
    present = counts["count"][counts["count"] > 0]
    return present.sort_values(ascending=False, kind="stable")
