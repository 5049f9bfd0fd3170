"""Parts of a test set on which a model may do worse. A slicing names the part that each case is in."""

from collections.abc import Callable, Collection, Sequence

import pandas as pd

from absalab.analysis.outcomes import score
from absalab.data.example import POLARITIES, Example

_NEGATIONS = frozenset(
    [
        "not",
        "n't",
        "no",
        "never",
        "nothing",
        "nobody",
        "none",
        "neither",
        "nor",
        "without",
        "hardly",
        "barely",
        "cannot",
        "不",
        "没",
    ]
)
_CONTRASTS = frozenset(
    ["but", "however", "although", "though", "yet", "whereas", "despite", "except", "while", "但", "却"]
)
_MOST_PARTS = 12


def has_negation(example: Example) -> bool:
    return not _NEGATIONS.isdisjoint(map(str.lower, example.forms))


def has_contrast(example: Example) -> bool:
    return not _CONTRASTS.isdisjoint(map(str.lower, example.forms))


def is_mixed(example: Example) -> bool:
    polarities = {a.polarity for a in example.aspects} or {c.polarity for c in example.categories}
    return len(polarities.intersection(POLARITIES)) > 1


def _length(example: Example) -> str:
    limit = next((limit for limit in (10, 20, 30) if len(example.words) <= limit), None)
    return f"{limit - 9} to {limit} words" if limit else "over 30 words"


BY_TEXT: dict[str, Callable[[Example], str]] = {
    "length": _length,
    "negation": lambda example: "negated" if has_negation(example) else "no negation",
    "contrast": lambda example: "with a contrast" if has_contrast(example) else "no contrast",
    "mixed polarity": lambda example: "mixed polarity" if is_mixed(example) else "not mixed",
}


def by_text(cases: pd.DataFrame, examples: Sequence[Example], slicing: str) -> pd.Series:
    return cases.example.map(pd.Series([BY_TEXT[slicing](example) for example in examples]))


def by_column(cases: pd.DataFrame, examples: Sequence[Example], column: str) -> pd.Series:
    """A column of many numbers goes by quartile; of many other values, by the commonest."""
    values = pd.Series([str(example.extra.get(column, "")).strip() or "(empty)" for example in examples])
    if values.nunique() > _MOST_PARTS:
        numbers = pd.to_numeric(values, errors="coerce").replace([float("inf"), -float("inf")], None)
        if numbers.notna().mean() > 0.9:
            values = (
                pd.qcut(numbers.astype(float), 4, duplicates="drop").map(str).astype(object).fillna("(empty)")
            )
        else:
            values = values.where(values.isin(values.value_counts().index[:_MOST_PARTS]), "(other)")
    return cases.example.map(values)


def by_novelty(cases: pd.DataFrame, examples: Sequence[Example], trained_terms: Collection[str]) -> pd.Series:
    terms = [examples[case.example].text[case.start : case.end].lower() for case in cases.itertuples()]
    parts = [
        "term seen in training" if term in trained_terms else "term unseen in training" for term in terms
    ]
    return pd.Series(parts, index=cases.index, dtype=str)


def scores(cases: pd.DataFrame, parts: pd.Series) -> pd.DataFrame:
    rows = [(part, len(members), *score(members)) for part, members in cases.groupby(parts)]
    return pd.DataFrame(rows, columns=["part", "cases", "score", "low", "high"])
