"""The user's rows with our columns added: a row for each aspect, or one for each review."""

import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from itertools import groupby, repeat
from typing import Any, BinaryIO

from absalab.data import writers
from absalab.data.example import POLARITIES, Example
from absalab.data.exports import sheets
from absalab.data.formats.records import LABEL_KEYS, is_nested
from absalab.data.jsonl import as_line, to_record
from absalab.data.receipt import quoted
from absalab.data.reviews import Review, Reviews
from absalab.data.table import Cell, Row, Table, free_name, is_blank, plain, shown, text_of
from absalab.errors import AbsaError

TABLE_FORMATS = ("jsonl", "csv", "xlsx")
_REFERENCE = re.compile(r"[A-Z]\$?\d|:")
_OPINION_WORDS, _OTHER_OPINIONS, _TOPICS = "opinion_words", "said_of_no_term", "topics"
_MARK = "absalab"  # after one of our names that the user has taken


class Per(StrEnum):
    ASPECT = "aspect"
    REVIEW = "review"


class Results:
    """`rows` are those of `reviews`, answered. A table goes through them twice: the last may add a column."""

    def __init__(
        self, reviews: Reviews, rows: Iterable[Review], per: Per = Per.ASPECT, topics: Sequence[str] = ()
    ) -> None:
        """Each of `topics` gets a column, where there is a row for each review."""
        self._reviews, self._rows, self._per, self._topics = reviews, rows, per, topics
        self._names = list(dict.fromkeys(name for table in reviews.tables for name in table.names))
        self._taken = set(self._names)
        self._renamed: dict[str, str] = {}
        self._has_several_texts = any(len(columns) > 1 for columns in reviews.texts)

    def notes(self) -> list[str]:
        return [
            f"You have a column {quoted(name)}, so ours is {quoted(other)}."
            for name, other in self._renamed.items()
        ]

    def write(self, file: BinaryIO, format: str) -> list[str]:
        """Returns what the user should know of the file."""
        require_format(format, self._per)
        lost: Counter[str] = Counter()
        if format == "jsonl":
            file.writelines(f"{as_line(record)}\n".encode() for record in self.records())
        elif format == "csv":
            sheets.write_csv_rows(self._stacked().rows, file)
        elif format == "xlsx":
            grids = self._sheet_by_sheet() if self._per is Per.REVIEW else [self._stacked()]
            sheets.write_workbook(grids, file, lost)
        else:
            return writers.write(self._examples(), file, format)
        return self.notes() + writers.losses(format, lost)

    def as_bytes(self, format: str) -> tuple[bytes, list[str]]:
        buffer = io.BytesIO()
        notes = self.write(buffer, format)
        return buffer.getvalue(), notes

    def records(self) -> Iterator[Row]:
        """For JSON, where a record lists its text's aspects."""
        for row in self._rows:
            cells = {name: plain(cell) for name, cell in row.cells.items()}
            if self._per is Per.REVIEW:
                found = {
                    self._in_column(name, column): value
                    for column, example in row.examples.items()
                    for name, value in _answers(example).items()
                }
                yield cells | self._renaming(self._sheet(row) | found)
                continue
            for column, example in self._texts(row):
                source = {name: plain(cell) for name, cell in self._source(row, column).items()}
                if is_nested(cells):  # our own format, in which `aspects` means the answers
                    ours = LABEL_KEYS if example.topics is None else (*LABEL_KEYS, _TOPICS)
                    labels = {name: free_name(name, cells, "original") for name in ours}
                    yield source | _answers(example) | {labels.get(n, n): cell for n, cell in cells.items()}
                else:
                    yield source | self._renaming(_answers(example)) | cells

    def answers(self) -> Iterator[Example]:
        """The text behind each of `records`, where there is a record for each text."""
        return (example for row in self._rows for _, example in self._texts(row))

    def added(self) -> Iterator[tuple[Review, Row]]:
        """Our cells, for each row of a table."""
        for row in self._rows:
            if self._per is Per.REVIEW:
                found = {
                    self._in_column(name, column): cell
                    for column, example in row.examples.items()
                    for name, cell in (_summary(example) | _by_topic(example, self._topics)).items()
                }
                yield row, self._renaming(self._sheet(row) | found)
                continue
            for column, example in self._texts(row):
                for cells, said in zip(sheets.label_rows(example), _opinion_cells(example), strict=False):
                    yield row, self._source(row, column) | self._renaming(cells | said)

    def our_names(self) -> list[str]:
        """Those that any row uses."""
        used = {name: None for _, cells in self.added() for name in cells}
        if self._per is Per.REVIEW:
            return list(used)
        answers = (*sheets.LABEL_COLUMNS, _OPINION_WORDS, _OTHER_OPINIONS, _TOPICS)
        last = [self._renamed.get(name, name) for name in answers]
        return [*(name for name in used if name not in last), *(name for name in last if name in used)]

    def _stacked(self) -> sheets.Grid:
        """Every sheet in one."""
        ours, tables = self.our_names(), self._reviews.tables
        if self._per is Per.REVIEW and len(tables) == 1:
            return _lined_up(tables[0], ours, self.added())
        if self._per is Per.ASPECT and not self._reviews.is_numbered:
            ours.insert(0, "id")  # empty, but the columns are those of a file's output
        names = list(
            dict.fromkeys([*self._names, *ours] if self._per is Per.REVIEW else [*ours, *self._names])
        )
        cells = (added | _moved(row.cells) for row, added in self.added())
        return sheets.Grid("reviews", _below([names], names, cells))

    def _sheet_by_sheet(self) -> Iterator[sheets.Grid]:
        ours, tables = self.our_names(), self._reviews.tables
        if len(tables) > 1:
            ours.remove(self._name("sheet"))
        for sheet, added in groupby(self.added(), key=lambda pair: pair[0].sheet):
            yield _lined_up(tables[sheet], ours, added)

    def _texts(self, row: Review) -> list[tuple[str, Example]]:
        """The row's texts that are not empty; or its first, unless the row is just a gap in a sheet."""
        texts = [(column, example) for column, example in row.examples.items() if example.text.strip()]
        table = self._reviews.tables[row.sheet]
        is_gap = (
            table.header_line is not None and len(table.names) > 1 and all(map(is_blank, row.cells.values()))
        )
        return texts or ([] if is_gap else list(row.examples.items())[:1])

    def _source(self, row: Review, column: str) -> Row:
        """Where an answer came from. The user's own `id` and `text` serve, where they mean the same."""
        id_column = self._reviews.id_columns[row.sheet]
        source: Row = {}
        if id_column or self._reviews.is_numbered:
            source[self._name("id", id_column == "id")] = (
                row.cells.get(id_column) if id_column else str(row.line)
            )
        text = row.examples[column].text
        is_theirs = list(row.examples) == ["text"] and text in ("", str(shown(row.cells.get("text"))))
        source[self._name("text", is_theirs)] = text
        return source | self._renaming(
            self._sheet(row) | ({"column": column} if self._has_several_texts else {})
        )

    def _sheet(self, row: Review) -> Row:
        tables = self._reviews.tables
        return {"sheet": tables[row.sheet].sheet} if len(tables) > 1 else {}

    def _in_column(self, name: str, column: str) -> str:
        return f"{name} in {column}" if self._has_several_texts else name

    def _name(self, name: str, is_theirs: bool = False) -> str:
        if is_theirs or name not in self._taken:
            return name
        return self._renamed.setdefault(name, free_name(name, self._taken, _MARK))

    def _renaming(self, cells: Row) -> Row:
        return {self._name(name): cell for name, cell in cells.items()}

    def _examples(self) -> Iterator[Example]:
        for row in self._rows:
            id_column = self._reviews.id_columns[row.sheet]
            number = str(row.line) if self._reviews.is_numbered else ""
            for column, example in self._texts(row):
                extra = {name: cell for name, cell in row.cells.items() if name not in (column, id_column)}
                yield replace(
                    example, id=text_of(row.cells.get(id_column)) if id_column else number, extra=extra
                )


def require_format(format: str, per: Per) -> None:
    if per is Per.REVIEW and format not in TABLE_FORMATS:
        raise AbsaError("A row for each review can be written as CSV, Excel or JSON Lines.")


def _answers(example: Example) -> Row:
    record = to_record(replace(example, id="", extra={}))
    del record["text"]
    for aspect in record["aspects"]:
        aspect.setdefault("opinions", [])
    return record


def _opinion_cells(example: Example) -> Iterator[Row]:
    """For each of `label_rows`. Topics, and opinions with no term, stand on all the rows of their text."""
    shared = _without_term(example) | _topics(example)
    for aspect in example.aspects:
        words = "; ".join(map(example.term, aspect.opinion_words))
        yield shared | ({_OPINION_WORDS: words} if words else {})
    yield from repeat(shared)


def _without_term(example: Example) -> Row:
    opinions = example.opinions_without_term
    said = [f"{example.term(opinion.words)}: {opinion.polarity}" for opinion in opinions if opinion.words]
    return {_OTHER_OPINIONS: "; ".join(said)} if said else {}


def _topics(example: Example) -> Row:
    if example.topics is None:
        return {}
    return {_TOPICS: "; ".join(f"{mention.topic}: {mention.polarity}" for mention in example.topics)}


def _by_topic(example: Example, topics: Sequence[str]) -> Row:
    """What the text makes of each topic: a polarity, "mixed", or nothing."""
    cells: Row = {}
    for topic in topics:
        said = {mention.polarity for mention in example.topics or () if mention.topic == topic}
        sides = said - {"neutral"} or said
        cells[f"topic: {topic}"] = "mixed" if len(sides) > 1 else next(iter(sides), None)
    return cells


def _summary(example: Example) -> Row:
    """What was found, in words, and how many of each polarity. Empty where there was nothing to analyse."""
    found = [(example.term(aspect), aspect.polarity) for aspect in example.aspects]
    found += [(category.name, category.polarity) for category in example.categories]
    counts = Counter(polarity for _, polarity in found)
    cells: Row = {
        "aspects": "; ".join(f"{name}: {polarity}" if polarity else name for name, polarity in found)
    }
    cells |= {polarity: counts[polarity] if example.words else None for polarity in reversed(POLARITIES)}
    cells |= _without_term(example) | _topics(example)
    return cells | ({"sentiment": example.sentiment} if example.sentiment else {})


def _lined_up(table: Table, ours: list[str], added: Iterable[tuple[Review, Row]]) -> sheets.Grid:
    """A sheet as it was, titles and all, with our columns on its right. One without a header gains one."""
    *titles, heading = table.top or [table.names]
    header = [*heading, *[None] * (len(table.names) - len(heading)), *ours]
    cells = (cells | (row.cells if table.top else _moved(row.cells)) for row, cells in added)
    rows = _below([*titles, header], [*table.names, *ours], cells)
    return sheets.Grid(table.sheet or "reviews", rows, table.merges if table.top else ())


def _moved(cells: Row) -> Row:
    """For another place in a sheet, where a formula would point at the wrong cells. It becomes text."""
    return {
        name: cell.value
        if isinstance(cell, Cell) and cell.data_type == "f" and _REFERENCE.search(cell.value)
        else cell
        for name, cell in cells.items()
    }


def _below(top: list[list[Any]], names: Collection[str], rows: Iterable[Row]) -> Iterator[list[Any]]:
    yield from top
    for row in rows:
        yield [row.get(name) for name in names]
