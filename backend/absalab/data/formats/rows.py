"""Flat rows, from a table or from JSON: a text, and at most one aspect or category."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from absalab.data.columns import SAMPLE_ROWS, Guess, Row, guess
from absalab.data.draft import Draft
from absalab.data.mapping import Mapping
from absalab.data.source import Source
from absalab.errors import AbsaError

_NO_TERM = ("", "NULL")


@dataclass
class Table:
    names: list[str]
    rows: Callable[[], Iterator[tuple[int, Row]]]  # each with its line; may be called again
    faults: dict[int, str] = field(default_factory=dict)  # the lines that `rows` has had to leave out

    def sample(self) -> list[Row]:
        return [row for _, row in islice(self.rows(), SAMPLE_ROWS)]

    def guess(self, mapping: Mapping) -> Guess:
        return guess(self.names, self.sample(), (row for _, row in self.rows()), mapping)


class RowReader:
    """Turns rows into drafts, under one settled mapping."""

    def __init__(self, table: Table, source: Source) -> None:
        result = table.guess(source.mapping)
        if result.question:
            raise AbsaError(f"{source.receipt.name}: {result.question}")
        source.receipt.remarks += result.remarks
        self.columns, self.source = result.columns, source
        self.named: Counter[tuple[str, str]] = Counter()
        self.faulty: set[str] = set()  # texts that have lost a row

    def draft(self, line: int, row: Row, joined: bool, exhaustive: bool) -> Draft:
        cells = {role: value for role, name in self.columns.items() if (value := row.get(name)) is not None}
        if isinstance(cells.get("text"), list | dict | None):
            raise AbsaError(f"There is no text in {self.columns['text']!r}.")
        extra = {name: value for name, value in row.items() if name not in self.columns.values()}
        draft = Draft(line, str(cells["text"]), id=str(cells.get("id", "")).strip(), extra=extra)
        draft.named = self.named
        try:
            self._label(draft, cells)
        except AbsaError:
            self.faulty.add(draft.text)
            raise
        draft.partial = joined and bool(draft.aspects or draft.categories)
        draft.fields["exhaustive"] = exhaustive and bool(draft.aspects)
        return draft

    def _label(self, draft: Draft, cells: Row) -> None:
        mapping = self.source.mapping
        polarity = mapping.polarity(cells.get("polarity"))
        term, start, category = (str(cells.get(role, "")).strip() for role in ("aspect", "start", "category"))
        has_offsets = start and start != str(cells.get("end", "")).strip()
        if term not in _NO_TERM or has_offsets:
            span = draft.locate(term, start, cells.get("end"), cells.get("ordinal"))
            draft.add_aspect(span, polarity, category)
        elif category:
            draft.add_category(category, polarity)
        elif polarity:
            draft.fields["sentiment"] = polarity
        if mapping.meaning(cells.get("sentiment")) and (overall := mapping.polarity(cells.get("sentiment"))):
            draft.fields["sentiment"] = overall
        elif "sentiment" in cells and str(cells["sentiment"]).strip():
            draft.fields["extra"][self.columns["sentiment"]] = cells["sentiment"]

    def mark_incomplete(self, drafts: Iterable[Draft]) -> Iterator[Draft]:
        """Pass the drafts on; at the end, a text that lost a row no longer claims to have all its terms."""
        claiming = []
        for draft in drafts:
            if draft.partial:
                claiming.append(draft)
            yield draft
        for draft in claiming:
            if draft.text in self.faulty:
                draft.fields["exhaustive"] = False
