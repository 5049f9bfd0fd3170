"""A table's rows as labelled texts. A flat row has at most one aspect or category; others hold lists."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from typing import Any

from absalab.data.columns import Guess, find_texts, guess, named_roles
from absalab.data.draft import Draft
from absalab.data.formats import annotators, opinion_columns, records, unread
from absalab.data.formats.annotators import Task
from absalab.data.formats.opinion_lists import OpinionLists
from absalab.data.formats.votes import settle
from absalab.data.mapping import Mapping
from absalab.data.receipt import Receipt, quoted
from absalab.data.table import SAMPLE_ROWS, Row, Table, is_blank, parsed, plain_row, text_of
from absalab.errors import AbsaError

_NO_TERM = ("", "NULL")
_OURS, _TOKENS, _OPINIONS = "our records", "tagged tokens", "lists of opinions"


def read_tables(tables: list[Table], mapping: Mapping, receipt: Receipt) -> Iterator[Draft]:
    readers = [
        RowReader(table, mapping.for_columns(table.names) if len(tables) > 1 else mapping) for table in tables
    ]
    for reader in readers:
        if reader.guess.question:
            raise AbsaError(f"{receipt.name}: {reader.guess.question}")
    receipt.remarks += dict.fromkeys(remark for reader in readers for remark in reader.remarks())
    items = chain.from_iterable(reader.read(receipt, len(tables) > 1) for reader in readers)
    return settle(items, mapping, receipt)


class RowReader:
    """Turns rows into drafts, under one settled mapping."""

    def __init__(self, table: Table, mapping: Mapping) -> None:
        self.table, self.mapping = table, mapping
        self._sample = [row for _, row in islice(self._rows(), SAMPLE_ROWS)]
        self._opinion_column = opinion_columns.find_column(list(map(self._record, self._sample)), mapping)
        self.guess = self._guess()
        self.columns = self.guess.columns
        self.named: Counter[tuple[str, str]] = Counter()
        self._token_mapping: Mapping | None = None

    def remarks(self) -> list[str]:
        if self._opinion_column:
            return self.guess.remarks + self._opinion_lists.remarks
        if self.columns.keys() & {"aspect", "start", "category"} or any(map(self.shape, self._sample)):
            return self.guess.remarks
        return self.guess.remarks + unread.in_columns(map(self._record, self._sample))

    def shape(self, row: Row) -> str | None:
        """The name of the shape in which the row holds lists of labels; None for a flat one."""
        record = self._record(row)
        if self.mapping.more_texts:
            return None
        if self._opinion_column:
            return _OPINIONS
        if not (self.table.annotator or _may_hold_lists(record)):
            return None
        if records.is_nested(record) and "annotation_id" not in record:
            return _OURS
        if records.is_tokens(record):
            return _TOKENS
        if self.mapping.columns.get("aspect") or self.mapping.columns.get("category"):
            return None
        return annotators.tool_of(record, self.mapping) or ("doccano" if self.table.annotator else None)

    def read(self, receipt: Receipt, names_sheet: bool) -> Iterator[Draft | Task]:
        claiming: list[Draft] = []
        faulty: set[str] = set()  # texts that have lost a row
        container = receipt.format.partition(",")[0]
        for line, row in self._rows():
            shape = self.shape(row)
            if shape not in (None, _OURS):
                receipt.format = f"{container}, {shape}"
            if shape == _TOKENS:
                self.with_token_codes()  # unclear codes are the whole file's fault, and not this row's
            filled = [name for name in self.guess.texts if not is_blank(row.get(name))]
            for column in filled or self.guess.texts[:1] or ["text"]:
                with receipt.record(line):
                    try:
                        self._check(line, row, column)
                        item = self.draft(line, row, column, shape)
                    except AbsaError:
                        faulty.add(text_of(row.get(column)))
                        raise
                    draft = item.draft if isinstance(item, Task) else item
                    if names_sheet and self.table.sheet:
                        draft.fields["extra"].setdefault("sheet", self.table.sheet)
                    if draft.partial:
                        claiming.append(draft)
                    yield item
                    if self._opinion_column:
                        receipt.counts["opinions"] += len(self._opinions(row))
        for draft in claiming:
            if draft.text in faulty:
                draft.fields["exhaustive"] = False

    def draft(self, line: int, row: Row, column: str, shape: str | None) -> Draft | Task:
        if shape and row.get(column) is None:  # records of several shapes may name their texts differently
            column = named_roles(row, Mapping()).get("text", column)
        if row.get(column) is None or (isinstance(row[column], list | dict) and not text_of(row[column])):
            raise AbsaError(
                f"There is no text in {quoted(column)}; --column text=NAME chooses another column."
            )
        taken = {column, self.columns.get("id"), *(() if shape else self.columns.values())}
        extra = {name: cell for name, cell in row.items() if name not in {*taken, *self.guess.texts}}
        if self.mapping.more_texts:
            extra.setdefault("column", column)
        draft = Draft(
            line, records.text_in(row, column), id=text_of(row.get(self.columns.get("id", ""))).strip()
        )
        draft.fields["extra"] = extra
        record = {name: cell for name, cell in self._record(row).items() if name != column} if shape else row
        if shape == _OURS:
            records.add_nested(draft, record, self.mapping)
        elif self._opinion_column and shape:
            self._add_opinions(draft, record, self._opinion_column)
        elif shape == _TOKENS:
            records.add_tokens(draft, self._record(row), self.with_token_codes())
        elif shape:
            return annotators.read_task(draft, record, self.mapping)
        else:
            self._add_flat(draft, row)
        return draft

    @cached_property
    def _opinion_lists(self) -> OpinionLists:
        def listed() -> Iterator[tuple[str, list[Any]]]:
            for _, row in self._rows():
                yield records.text_in(row, self.columns.get("text", "text")), self._opinions(row)

        return OpinionLists(listed, self.mapping)

    def _opinions(self, row: Row) -> list[Any]:
        return opinion_columns.opinions_in(self._record(row), self._opinion_column or "") or []

    def _add_opinions(self, draft: Draft, record: Row, column: str) -> None:
        """A row with an empty cell has not been labelled; one with an empty list has no opinion."""
        opinions = opinion_columns.opinions_in(record, column)
        if opinions is not None:
            self._opinion_lists.add(draft, opinions)
        elif not is_blank(record.get(column)):
            raise AbsaError(f"{quoted(record[column])} is not a list of opinions.")
        records.leave_out(draft, opinion_columns.used_keys(record, column))

    def _rows(self) -> Iterator[tuple[int, Row]]:
        rows = ((line, plain_row(row)) for line, row in self.table.rows())
        is_grid = self.table.header_line is not None
        return ((line, row) for line, row in rows if not (is_grid and all(map(is_blank, row.values()))))

    def _record(self, row: Row) -> Row:
        return {name: parsed(cell) for name, cell in row.items()}

    def _guess(self) -> Guess:
        table = self.table

        def flat_rows() -> Iterator[Row]:
            rows = (row for line, row in self._rows() if line not in table.faults and not _is_header(row))
            return (row for row in rows if not self.shape(row))

        sample = self._sample
        if sample and not any(map(self.shape, sample)):
            return guess(table.names, list(islice(flat_rows(), SAMPLE_ROWS)), flat_rows(), self.mapping)
        flat = [row for row in sample if not self.shape(row)]
        names = list({name: None for row in flat for name, cell in row.items() if not is_blank(cell)})
        texts = find_texts(table.names, sample, self.mapping) if table.names else Guess({})
        if texts.texts and texts.texts[0] in names:
            return guess(table.names, flat, flat_rows(), self.mapping)
        if id_column := named_roles(table.names, self.mapping).get("id"):
            texts.columns["id"] = id_column
        return texts

    def with_token_codes(self) -> Mapping:
        """The mapping, with the scale that the rows' lists of polarities show."""
        if self._token_mapping is None:
            rows = (self._record(row) for _, row in self._rows())
            self._token_mapping = records.with_token_codes(filter(records.is_tokens, rows), self.mapping)
        return self._token_mapping

    def _check(self, line: int, row: Row, column: str) -> None:
        """A spreadsheet has rows that are no reviews."""
        if self.table.header_line is None:
            return
        text = text_of(row.get(column)).strip()
        if line in self.table.faults:
            raise AbsaError(self.table.faults[line])
        if not text:
            raise AbsaError(f"There is no text in {quoted(column)}.")
        if _is_header(row):
            raise AbsaError("The header is repeated.")
        if len(row) > 1 and text.lower() in ("total", "totals", "grand total"):
            raise AbsaError("A row of totals is no review.")

    def _add_flat(self, draft: Draft, row: Row) -> None:
        mapping = self.mapping
        cells = {role: row[name] for role, name in self.columns.items() if row.get(name) is not None}
        draft.named = self.named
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
        draft.partial = self.table.joins_rows and bool(draft.aspects or draft.categories)
        draft.fields["exhaustive"] = self.table.marks_all_terms and bool(draft.aspects)


def _may_hold_lists(record: Row) -> bool:
    """A quick test that most flat rows fail. A tree, and doccano's labels in CSV, are lists in a string."""
    if "tree" in record or "annotation_id" in record:
        return True
    return any(isinstance(cell, list | dict) or "#" in str(cell) for cell in record.values())


def _is_header(row: Row) -> bool:
    return bool(row) and all(str(cell).strip() == name for name, cell in row.items())
