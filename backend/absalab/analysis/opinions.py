"""What a set of reviews praises and criticises."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from absalab.data.example import POLARITIES, Example


def labels_first(predicted: Sequence[Example], labelled: Iterable[Example]) -> tuple[list[Example], int]:
    """Each text with its labels if they say what it praises, else as predicted; and how many had labels."""
    judged = {example.key: example for example in labelled if _is_judged(example)}
    chosen = [judged.get(example.key, example) for example in predicted]
    return chosen, sum(example.key in judged for example in predicted)


def _is_judged(example: Example) -> bool:
    """That a text has no aspect is a judgement too. Terms that are only marked are none."""
    return any(aspect.polarity for aspect in example.aspects) if example.aspects else example.exhaustive


def mentions(examples: Sequence[Example], moved: Mapping[str, str]) -> pd.DataFrame:
    """A row for each aspect: `example` (an index), `start`, `end`, `term`, `polarity` and `group`."""
    rows = [
        (index, *aspect.span, " ".join(example.term(aspect).lower().split()), aspect.polarity)
        for index, example in enumerate(examples)
        for aspect in example.aspects
        if aspect.polarity in POLARITIES
    ]
    table = pd.DataFrame(rows, columns=["example", "start", "end", "term", "polarity"])
    groups = {**first_groups(set(table.term)), **moved}
    return table.assign(group=table.term.map(groups))


def first_groups(terms: set[str]) -> dict[str, str]:
    """A term joins its singular, or else its last word, if that is a term too: "hotel rooms", "room"."""

    def group(term: str) -> str:
        forms = [term.rpartition(" ")[2], term]
        shorter = [form.removesuffix(ending) for form in forms for ending in ("s", "es", "")]
        return next(candidate for candidate in shorter if candidate in terms)

    return {term: group(term) for term in terms}


def tally(table: pd.DataFrame) -> pd.DataFrame:
    """Mentions by group, a column for each polarity."""
    return pd.crosstab(table.group, table.polarity).reindex(columns=POLARITIES, fill_value=0)
