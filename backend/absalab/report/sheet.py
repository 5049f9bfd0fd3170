"""The user's file as a report needs it: each review's texts, and its cells in the other columns."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from absalab.data.mapping import name_key
from absalab.data.receipt import quoted
from absalab.data.reviews import Review, Reviews
from absalab.data.table import free_name, shown, text_of
from absalab.errors import AbsaError, unknown

_BLANKS = frozenset({"", "-", "–", "—", "n/a", "#n/a", "nan", "nat", "null"})


@dataclass
class Sheet:
    """A review is a row with any words. It has several texts if the file has several text columns."""

    name: str
    text_columns: list[str]
    columns: dict[str, list[str]]  # the others, with a cell for each review; "" if it is blank
    texts: list[list[str]] = field(default_factory=list)
    places: list[str] = field(default_factory=list)  # where to find each review, such as "row 12"
    empty_rows: int = 0  # which have no text that can be read, but something else

    @classmethod
    def of(cls, reviews: Reviews, rows: Iterable[Review]) -> Self:
        """`rows` are those that `reviews` reads."""
        tables = reviews.tables
        text_columns = list(dict.fromkeys(name for names in reviews.texts for name in names))
        names = [name for table in tables for name in table.names if name not in text_columns]
        sheet_column = free_name("sheet", names, "absalab")
        names += [sheet_column] if len(tables) > 1 else []
        sheet = cls(reviews.receipt.name, text_columns, {name: [] for name in names})
        for row in rows:
            title = tables[row.sheet].sheet
            texts = [example.text for example in row.examples.values() if example.words]
            if not texts:
                sheet.empty_rows += any(map(_cell, row.cells.values()))
                continue
            cells = {sheet_column: title} | row.cells
            for name, column in sheet.columns.items():
                column.append(_cell(cells.get(name)))
            sheet.texts.append(texts)
            place = f"{reviews.receipt.unit} {row.line}"
            sheet.places.append(f"{title}, {place}" if len(tables) > 1 else place)
        if not sheet.texts:
            raise AbsaError(f"{sheet.name} has no review with any words.")
        return sheet

    def __len__(self) -> int:
        return len(self.texts)

    def text(self, review: int) -> str:
        """A line apart, where it has several."""
        return "\n".join(self.texts[review])

    def column_named(self, wanted: str) -> str:
        """In any letter case, and with or without its spaces."""
        if wanted in self.columns:
            return wanted
        by_key = {name_key(name) or name: name for name in (*self.text_columns, *reversed(self.columns))}
        name = by_key.get(name_key(wanted) or wanted)
        if name in self.text_columns:
            raise AbsaError(f"The column {quoted(name)} holds the reviews; break them down by another.")
        if not self.columns:
            raise AbsaError(f"{self.name} has no column but its reviews, so none named {quoted(wanted)}.")
        if name is None:
            raise unknown("column", wanted, self.columns)
        return name


def _cell(cell: object) -> str:
    text = " ".join(text_of(shown(cell)).split())
    return "" if text.lower() in _BLANKS else text
