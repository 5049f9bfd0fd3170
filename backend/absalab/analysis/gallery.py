"""The kinds of case that the papers show, found among two runs' paired cases."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd

from absalab.analysis.outcomes import MISSED, POLARITY
from absalab.analysis.slices import has_contrast, has_negation, is_mixed
from absalab.data.example import Example

_SURE = 0.8


class CaseKind(NamedTuple):
    title: str
    paper: str
    # Given the paired cases, the side that should lose ("a" or "b"), the other, and each case's example.
    finds: Callable[[pd.DataFrame, str, str, pd.Series], pd.Series]


def _mended(cases: pd.DataFrame, loser: str, winner: str, fault: str) -> pd.Series:
    return (cases[f"outcome_{loser}"] == fault) & (cases[f"outcome_{winner}"] == "correct")


def _polarity_mended_where(holds: Callable[[Example], bool]) -> Callable[..., pd.Series]:
    return lambda cases, loser, winner, texts: (
        _mended(cases, loser, winner, POLARITY) & texts.map(holds).astype(bool)
    )


KINDS = (
    CaseKind(
        "An aspect missed as O", "GHM", lambda cases, loser, winner, _: _mended(cases, loser, winner, MISSED)
    ),
    CaseKind("A wrong polarity", "GHM, P-SUM and H-SUM", _polarity_mended_where(lambda _: True)),
    CaseKind(
        "A doubtful gold label, which one follows and the other firmly rejects",
        "GHM",
        lambda cases, follower, rejecter, _: (
            _mended(cases, rejecter, follower, POLARITY) & (cases[f"confidence_{rejecter}"] >= _SURE)
        ),
    ),
    CaseKind(
        "Two aspects with opposite opinions", "ASA-MTL, latent graphs", _polarity_mended_where(is_mixed)
    ),
    CaseKind(
        "An opinion turned by “not” or “but”",
        "Tree-BERT",
        _polarity_mended_where(lambda example: has_negation(example) or has_contrast(example)),
    ),
)


def find(
    kind: CaseKind, cases: pd.DataFrame, examples: Sequence[Example]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The cases that go the paper's way, with A its baseline and B its method, and those that do not."""
    texts = pd.Series([examples[index] for index in cases.example], index=cases.index, dtype=object)
    return cases[kind.finds(cases, "a", "b", texts)], cases[kind.finds(cases, "b", "a", texts)]
