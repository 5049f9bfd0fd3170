"""Rows and cells as the user has them, whether they came from CSV, Excel, JSON or Python."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from itertools import islice
from typing import Any

SAMPLE_ROWS = 200

Row = dict[str, Any]

_LIST = re.compile(r"""\s*+(?:\[\s*+[\]\[({'"\d-]|\{\s*+['"])""")
_ITEM = re.compile(r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|\d++)(\s++(?=['"\d-]))?""")


@dataclass(frozen=True, slots=True)
class Cell:
    """A workbook's cell that is more than its value."""

    value: Any
    number_format: str = "General"
    data_type: str = ""  # "e" for an error such as #N/A, "f" for a formula that was never calculated
    merged_with: Any = None  # the cell above, which covers this one


@dataclass
class Table:
    names: list[str]  # of the columns, each once
    rows: Callable[[], Iterator[tuple[int, Row]]]  # each with its line; may be called again
    sheet: str = ""
    header_line: int | None = None  # 0 where a grid has no header; None for records, whose keys are names
    top: list[list[Any]] = field(default_factory=list)  # a grid's rows down to its header
    merges: list[str] = field(default_factory=list)  # such as A2:A3
    faults: dict[int, str] = field(default_factory=dict)  # by line, rows whose cells may be out of place
    joins_rows: bool = True  # the rows of one text hold its labels together
    marks_all_terms: bool = True
    annotator: str = ""  # whose labels these are, where each annotator has a table

    def sample(self) -> list[Row]:
        return [plain_row(row) for _, row in islice(self.rows(), SAMPLE_ROWS)]


def plain(cell: Any) -> Any:
    """A cell as CSV and JSON can hold it: a date as text, and a padded number with its zeros."""
    if not isinstance(cell, Cell):
        return cell
    if isinstance(cell.value, date | time | timedelta):
        return str(cell.value).removesuffix(" 00:00:00")
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))
    return cell.value


def shown(cell: Any) -> Any:
    """As `plain`, but a cell under a merged one has that one's value."""
    return plain(cell.merged_with if isinstance(cell, Cell) and cell.value is None else cell)


def plain_row(row: Row) -> Row:
    return {name: shown(cell) for name, cell in row.items()}


def is_blank(cell: Any) -> bool:
    value = shown(cell)
    return value is None or (isinstance(value, str) and not value.strip())


def parsed(cell: Any) -> Any:
    """The list or object that a cell spells as JSON, Python or NumPy print them; else the cell."""
    if not isinstance(cell, str) or not _LIST.match(cell) or not cell.rstrip().endswith(("]", "}")):
        return cell
    with_commas = _ITEM.sub(
        lambda item: item[1] + ("," if item[2] else ""), cell.strip()
    )  # NumPy prints none
    try:
        return json.loads(with_commas)
    except (ValueError, RecursionError):
        pass
    try:
        with warnings.catch_warnings(action="ignore"):  # about a backslash in the user's text
            return json.loads(json.dumps(ast.literal_eval(with_commas)))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return cell


def text_of(cell: Any) -> str:
    """What there is to read in a cell. A list of tokens is a text with spaces between them."""
    value = plain(cell)
    if isinstance(value, list) and all(isinstance(token, str) for token in value):
        return " ".join(value)
    return "" if value is None or isinstance(value, list | dict) else str(value)


def free_name(name: str, taken: Container[str], mark: str) -> str:
    """`name`, with `(mark)` after it as often as it takes not to be one of `taken`."""
    while name in taken:
        name = f"{name} ({mark})"
    return name
