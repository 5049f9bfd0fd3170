"""What each review says of topics and aspects, as tables of offsets that hold no answer whole."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from absalab.analysis.opinions import first_groups
from absalab.data.example import CONFLICT, Aspect, Example
from absalab.report.sheet import Sheet

TOPIC, ASPECT = "topic", "aspect"
COMPLAINTS, PRAISE = "negative", "positive"
SIDES = (COMPLAINTS, PRAISE)
_WEIGHT_WITHOUT_TERM = 0.5  # such an opinion comes with no confidence, and is often misread
_COLUMNS = {"review": int, "name": object, "polarity": object, "score": float, "start": int, "end": int}


class Subject(NamedTuple):
    kind: str  # TOPIC or ASPECT
    name: str


@dataclass(frozen=True)
class Mentions:
    """Offsets are into `Sheet.text`."""

    table: pd.DataFrame  # `kind` and _COLUMNS: a review's clearest mention of each subject and side
    opinions: np.ndarray  # [reviews, SIDES]: the weight of each one's opinions, on whatever subject

    @classmethod
    def of(cls, sheet: Sheet, answers: Iterable[Example], moved: Mapping[str, str] | None = None) -> Self:
        """`answers` has one for each text of the sheet. `moved` has the user's own groups of terms."""
        topics, terms = [], []
        opinions = np.zeros((len(sheet), len(SIDES)))
        for (review, shift), answer in zip(_origins(sheet), answers, strict=True):
            topics += [
                (review, said.topic, said.polarity, said.score, said.start + shift, said.end + shift)
                for said in answer.topics or ()
            ]
            for aspect in answer.aspects:
                term = " ".join(answer.term(aspect).lower().split())
                span = (aspect.start + shift, aspect.end + shift)
                terms += [(review, term, side, score, *span) for side, score in _sides(aspect).items()]
            opinions[review] += [_weight(answer, side) for side in SIDES]
        aspects = _table(terms, ASPECT)
        aspects["name"] = aspects.name.map({**first_groups(set(aspects.name)), **(moved or {})})
        table = pd.concat([_table(topics, TOPIC), aspects], ignore_index=True)
        clearest_first = table[table.polarity.isin(SIDES)].sort_values(
            "score", ascending=False, kind="stable"
        )
        return cls(clearest_first.drop_duplicates(["kind", "name", "polarity", "review"]), opinions)

    def by_subject(self, subjects: Iterable[Subject]) -> dict[tuple[Subject, str], pd.DataFrame]:
        """The rows of each subject and side, the clearest first."""
        rows = self.table.groupby(["kind", "name", "polarity"], sort=False).indices
        return {
            (subject, side): self.table.iloc[rows.get((*subject, side), [])]
            for subject in subjects
            for side in SIDES
        }

    def commonest_aspects(self, most: int) -> list[Subject]:
        """Half of them are the most criticised, which praise would crowd out of a happy file."""
        aspects = self.table[self.table.kind == ASPECT]
        criticised = aspects.name[aspects.polarity == COMPLAINTS].value_counts().index[: most // 2]
        names = dict.fromkeys([*criticised, *aspects.name.value_counts().index[:most]])
        return [Subject(ASPECT, name) for name in names][:most]


def _origins(sheet: Sheet) -> Iterable[tuple[int, int]]:
    """For each text: its review, and where it begins in that review."""
    for review, texts in enumerate(sheet.texts):
        shift = 0
        for text in texts:
            yield review, shift
            shift += len(text) + 1


def _sides(aspect: Aspect) -> dict[str | None, float]:
    """With the model's confidence. "Tasty but cold" is both praise and a complaint."""
    sides = SIDES if aspect.polarity == CONFLICT else [opinion.polarity for opinion in aspect.all_opinions]
    return {side: (aspect.probabilities or {}).get(side or "", 1.0) for side in sides}


def _weight(answer: Example, side: str) -> float:
    """An aspect weighs as much as the model is sure of it."""
    on_terms = sum(_sides(aspect).get(side, 0.0) for aspect in answer.aspects)
    without_term = [opinion.polarity for opinion in answer.opinions_without_term] + [answer.sentiment]
    return on_terms + _WEIGHT_WITHOUT_TERM * without_term.count(side)


def _table(rows: list[tuple], kind: str) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS).assign(kind=kind)
