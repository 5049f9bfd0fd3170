"""The Aspect Robustness Test Set (Xing et al., 2020): an item counts only if all its variants are right."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from absalab.analysis.bootstrap import mean_interval
from absalab.analysis.variants import ADD, FLIP, FLIP_OTHERS
from absalab.data.example import Example

ORIGINAL, WHOLE = "Original", "ARTS score"
KINDS = {"original": ORIGINAL, "adv1": FLIP, "adv2": FLIP_OTHERS, "adv3": ADD}
# As Xing et al. report them; none was measured here.
PUBLISHED = {
    "arts/rest": {"ATAE-LSTM": 0.146, "ASGCN": 0.247, "TD-LSTM": 0.302, "BERT": 0.548, "BERT-PT": 0.593},
    "arts/laptop": {"ATAE-LSTM": 0.099, "ASGCN": 0.199, "TD-LSTM": 0.226, "BERT": 0.509, "BERT-PT": 0.533},
}

Item = list[Example]  # an original, then its variants; each has one aspect


def items(examples: Sequence[Example]) -> list[Item]:
    """In a fixed shuffle, so that the first few are a fair sample."""
    grouped: dict[str, Item] = {}
    for example in sorted(examples, key=lambda example: list(KINDS).index(example.extra["variant"])):
        grouped.setdefault(example.extra["original"], []).append(example)
    found = list(grouped.values())
    return [found[index] for index in np.random.default_rng(0).permutation(len(found))]


def outcomes(scored: Sequence[Item], answers: Sequence[str | None]) -> pd.DataFrame:
    """A row for each example of the items, which `answers` follows in order."""
    rows = [
        (number, item[0].key, KINDS[example.extra["variant"]], example.aspects[0].polarity)
        for number, item in enumerate(scored)
        for example in item
    ]
    table = pd.DataFrame(rows, columns=["item", "sentence", "kind", "gold"]).assign(answer=answers)
    return table.assign(right=table.gold == table.answer)


def scores(outcomes: pd.DataFrame) -> pd.DataFrame:
    """Accuracy on each kind of variant, and on whole items. Items of one sentence are resampled together."""
    whole = outcomes.groupby("item").agg(sentence=("sentence", "first"), right=("right", "all"))
    parts = {kind: outcomes[outcomes.kind == kind] for kind in KINDS.values()} | {WHOLE: whole}
    rows = [
        (name, *mean_interval(part.right, part.sentence), len(part))
        for name, part in parts.items()
        if len(part)
    ]
    return pd.DataFrame(rows, columns=["name", "value", "low", "high", "count"])


def failing(outcomes: pd.DataFrame, kind: str) -> list[int]:
    """The items wrong on this kind, or on any for WHOLE. Those whose original is right come first."""
    wrong = outcomes[~outcomes.right]
    lost_already = set(wrong.item[wrong.kind == ORIGINAL])
    chosen = wrong if kind == WHOLE else wrong[wrong.kind == kind]
    return sorted(chosen.item.unique().tolist(), key=lambda item: item in lost_already)
