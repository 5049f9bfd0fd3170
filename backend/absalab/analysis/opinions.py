"""What a set of reviews praises and criticises."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from absalab.data.example import POLARITIES, Example
from absalab.data.words import Span

NO_TERM = "(No term)"  # the group of the opinions that have none; a term is in lower case, so never this


def labels_first(predicted: Sequence[Example], labelled: Iterable[Example]) -> tuple[list[Example], int]:
    """Each text with its labels if they say what it praises, else as predicted; and how many had labels."""
    judged = {example.key: example for example in labelled if _is_judged(example)}
    chosen = [judged.get(example.key, example) for example in predicted]
    return chosen, sum(example.key in judged for example in predicted)


def _is_judged(example: Example) -> bool:
    """That a text has no aspect is a judgement too. Terms that are only marked are none."""
    if example.aspects:
        return any(aspect.polarity for aspect in example.aspects)
    return example.exhaustive or any(opinion.polarity for opinion in example.opinions_without_term)


def mentions(examples: Sequence[Example], moved: Mapping[str, str]) -> pd.DataFrame:
    """A row for each judged aspect: `example` (an index), `start`, `end`, `term`, `polarity` and `group`."""
    rows = [
        (index, *aspect.span, _plain(example, aspect.span), aspect.polarity)
        for index, example in enumerate(examples)
        for aspect in example.aspects
        if aspect.polarity
    ]
    table = pd.DataFrame(rows, columns=["example", "start", "end", "term", "polarity"])
    groups = {**first_groups(set(table.term)), **moved}
    return table.assign(group=table.term.map(groups))


def statements(examples: Sequence[Example], mentioned: pd.DataFrame) -> pd.DataFrame:
    """A row for each opinion that has words or no term: `example`, `group`, `words` and `polarity`.

    `mentioned` is from `mentions`. Where no words state the opinion, `words` is empty.
    """
    groups = dict(zip(mentioned.term.tolist(), mentioned.group.tolist(), strict=True))
    rows = []
    for index, example in enumerate(examples):
        for aspect in example.aspects:
            if aspect.polarity and aspect.opinions:
                group = groups[_plain(example, aspect.span)]
                stated = [opinion for opinion in aspect.opinions if opinion.words]
                rows += [
                    (index, group, _plain(example, opinion.words), opinion.polarity or "")
                    for opinion in stated
                ]
        for opinion in example.opinions_without_term:
            rows.append((index, NO_TERM, _plain(example, opinion.words), opinion.polarity or ""))
    return pd.DataFrame(rows, columns=["example", "group", "words", "polarity"])


def commonest_words(stated: pd.DataFrame) -> pd.DataFrame:
    """Of `statements`: `group`, `words`, `polarity`, and how many `reviews` say so, the most first."""
    once_a_review = stated[stated.words != ""].drop_duplicates()
    counts = once_a_review.groupby(["group", "words", "polarity"]).size()
    return counts.sort_values(ascending=False, kind="stable").reset_index(name="reviews")


def _plain(example: Example, span: Span | None) -> str:
    return " ".join(example.term(span).lower().split()) if span else ""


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
