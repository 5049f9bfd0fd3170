"""Reading a file to analyse it: every row comes back, and the only question is where the text is."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from absalab.data.columns import find_texts, named_roles
from absalab.data.draft import Draft
from absalab.data.example import Example
from absalab.data.formats.records import text_in
from absalab.data.formats.rows import RowReader
from absalab.data.formats.votes import settle
from absalab.data.mapping import Mapping
from absalab.data.readers import examples_of, identify, nothing_to_read
from absalab.data.receipt import Note, Receipt, quoted
from absalab.data.table import Row, Table, plain_row, text_of
from absalab.errors import AbsaError, unknown

_CHUNK_ROWS, _CHUNK_WORDS = 512, 30_000  # held in memory at once
_SYNTAX_KEYS = {"heads", "tree"}

Analyse = Callable[[Iterable[list[Example]]], Iterable[list[Example]]]  # each chunk's answers, in order


class Review(NamedTuple):
    """One row."""

    sheet: int  # its table's place among those that are read
    line: int
    cells: Row
    examples: dict[str, Example]  # by text column; one with no words where there is nothing to analyse


class Targets(NamedTuple):
    """What a run judges, if a row names it."""

    terms: bool = False
    categories: Collection[str] = ()


NO_TARGETS = Targets()


@dataclass
class Reviews:
    """Rows are read as they are taken, and the receipt is filled in meanwhile."""

    tables: list[Table]
    mapping: Mapping
    receipt: Receipt
    given: list[Example] | None = None  # for each row, where the format has no cells
    is_numbered: bool = True  # whether a row without an id column is known by its line

    def __post_init__(self) -> None:
        names = [name for table in self.tables for name in table.names]
        for wanted in (name for name in (*self.mapping.columns.values(), *self.mapping.more_texts) if name):
            if not named_roles(names, Mapping({"text": wanted})).get("text"):
                raise unknown("column", wanted, set(names))
        self.texts = [self._text_columns(table) for table in self.tables]  # by table

    @cached_property
    def id_columns(self) -> list[str | None]:
        return [named_roles(table.names, self.mapping).get("id") for table in self.tables]

    def read(self, targets: Targets = NO_TARGETS) -> Iterator[Review]:
        receipt = self.receipt
        receipt.counts.clear()
        for sheet, table in enumerate(self.tables):
            reader = self._target_reader(table, targets)
            for line, cells in table.rows():
                receipt.position = line
                if line in table.faults:
                    receipt.repaired.append(Note(line, table.faults[line]))
                examples = {column: self._example(line, cells, column) for column in self.texts[sheet]}
                if len(examples) == 1:
                    (column,) = examples
                    marked = (
                        self.given[line - 1]
                        if self.given
                        else self._marked(reader, line, cells, column, targets)
                    )
                    examples[column] = (
                        self._with_targets(marked, line, targets) if marked else examples[column]
                    )
                receipt.counts["rows"] += 1
                receipt.counts["texts"] += sum(bool(example.words) for example in examples.values())
                yield Review(sheet, line, cells, examples)
        receipt.position = receipt.length

    def _text_columns(self, table: Table) -> list[str]:
        if self.given:
            return ["text"]
        mapping = self.mapping.for_columns(table.names) if len(self.tables) > 1 else self.mapping
        found = find_texts(table.names, table.sample(), mapping)
        if found.question:
            raise AbsaError(f"{self.receipt.name}: {found.question}")
        self.receipt.remarks += [remark for remark in found.remarks if remark not in self.receipt.remarks]
        return found.texts

    def _example(self, line: int, cells: Row, column: str) -> Example:
        text = text_in(cells, column)
        try:
            return Draft(line, text).base
        except AbsaError as error:
            self.receipt.skipped.append(Note(line, f"{error} The row comes back without an answer."))
            return Example("", text, ())

    def _target_reader(self, table: Table, targets: Targets) -> RowReader | None:
        if self.given or not (targets.terms or targets.categories or _SYNTAX_KEYS & set(table.names)):
            return None
        mapping = self.mapping.for_columns(table.names)
        return RowReader(table, _Unjudged(mapping.columns, mapping.labels, mapping.more_texts))

    def _marked(
        self, reader: RowReader | None, line: int, cells: Row, column: str, targets: Targets
    ) -> Example | None:
        """The text with the aspects and the parse that its row gives, if it gives any that can be used."""
        row = plain_row(cells)
        if reader is None or not text_of(row.get(column)).strip():
            return None
        try:
            item = reader.draft(line, row, column, reader.shape(row))
            marked = next((draft.finish() for draft in settle([item], reader.mapping, Receipt(""))), None)
        except AbsaError as error:
            self.receipt.repaired.append(Note(line, f"{error} The text is analysed by itself."))
            return None
        is_merged = not text_of(cells.get(column))
        return None if is_merged and marked and not (marked.aspects or marked.categories) else marked

    def _with_targets(self, marked: Example, line: int, targets: Targets) -> Example:
        known = tuple(category for category in marked.categories if category.name in targets.categories)
        for category in marked.categories if targets.categories else ():
            if category not in known:
                self.receipt.repaired.append(
                    Note(line, f"The run knows no category {quoted(category.name)}.")
                )
        return replace(marked, id="", categories=known, extra={})


class _Unjudged(Mapping):
    """Reads no polarity, so that none can be wrong."""

    def polarity(self, label: object) -> None:
        return None

    def with_codes(self, labels: Iterable[object], fillers: Iterable[object] = ()) -> "_Unjudged":
        return self


def open_reviews(content: bytes, name: str, mapping: Mapping | None = None) -> Reviews:
    source, format = identify(content, name, mapping)
    if format.tables is None:
        return reviews_of(list(examples_of(source, format)), source.receipt)
    tables = format.tables(source)
    if source.question:
        raise AbsaError(f"{name}: {source.question}")
    if not any(table.sample() for table in tables):
        raise nothing_to_read(source.receipt)
    return Reviews(tables, source.mapping, source.receipt)


def reviews_of(examples: list[Example], receipt: Receipt) -> Reviews:
    """For texts that come in no table."""
    rows = [{**example.extra, "id": example.id, "text": example.text} for example in examples]
    names = list(dict.fromkeys(["id", "text", *(name for row in rows for name in row)]))
    receipt.length = len(rows)
    return Reviews([Table(names, lambda: enumerate(rows, 1))], Mapping(), receipt, examples)


def reviews_in(rows: list[Row], mapping: Mapping, name: str, columns: Sequence[str] = ()) -> Reviews:
    """For rows that are in memory."""
    names = list(dict.fromkeys([*columns, *(name for row in rows for name in row)])) or ["text"]
    receipt = Receipt(name, "in memory", "row", length=len(rows))
    return Reviews([Table(names, lambda: enumerate(rows, 1))], mapping, receipt, is_numbered=False)


def answered(rows: Iterable[Review], analyse: Analyse) -> Iterator[list[Review]]:
    """The rows, a chunk at a time, with answers in place of their examples."""
    waiting: deque[list[Review]] = deque()

    def questions() -> Iterator[list[Example]]:
        for chunk in _chunks(rows):
            waiting.append(chunk)
            yield [example for row in chunk for example in row.examples.values()]

    for answers in map(iter, analyse(questions())):
        yield [
            row._replace(examples={name: next(answers) for name in row.examples}) for row in waiting.popleft()
        ]


def _chunks(rows: Iterable[Review]) -> Iterator[list[Review]]:
    chunk: list[Review] = []
    words = 0
    for row in rows:
        chunk.append(row)
        words += sum(len(example.words) for example in row.examples.values())
        if len(chunk) == _CHUNK_ROWS or words >= _CHUNK_WORDS:
            yield chunk
            chunk, words = [], 0
    if chunk:
        yield chunk
