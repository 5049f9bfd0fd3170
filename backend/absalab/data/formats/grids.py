"""CSV, TSV and Excel as rows of cells."""

import csv
import io
import re
import warnings
from collections import deque
from collections.abc import Iterator
from datetime import date, time, timedelta
from typing import Any
from zipfile import ZipFile

from absalab import classroom
from absalab.data.source import Source
from absalab.errors import AbsaError, first_line

MAX_UNPACKED_BYTES = 1_000_000_000
FORMULA = re.compile(r"'*(?:[=@\t\r]|[+-](?!\d+(?:[.,]\d+)?\Z))")  # what a spreadsheet would run

GridRow = tuple[int, list[Any]]  # its line or row number, and its cells


def csv_rows(source: Source, delimiter: str, padded: bool = False) -> Iterator[GridRow]:
    """`padded` drops the spaces that follow a delimiter."""
    lines = enumerate(source.raw_lines(), 1)
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, None):
            taken.append(line)
            yield line[1]

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=padded, strict=True):
                yield taken[0][0], [_unguarded(cell) for cell in cells]
                taken.clear()
            return
        except csv.Error:
            # A stray quote would swallow the rows below: take this line as typed, and read those again.
            number, line = taken[0]
            again.extendleft(reversed(taken[1:]))
            taken.clear()
            yield number, line.rstrip("\r\n").split(delimiter)


def _unguarded(cell: str) -> str:
    """Without the apostrophe that an export puts before a would-be formula."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def is_excel(source: Source) -> bool:
    return source.content.startswith(b"PK\x03\x04")


def sheets(source: Source) -> dict[str, list[GridRow]]:
    """The visible sheets that hold anything."""
    from openpyxl import load_workbook

    name = source.receipt.name
    try:
        unpacked = sum(member.file_size for member in ZipFile(io.BytesIO(source.content)).infolist())
        classroom.limit(unpacked, classroom.MOST_UNPACKED_BYTES, "unpacked bytes")
        if unpacked > MAX_UNPACKED_BYTES:
            raise AbsaError(f"{name} unpacks to over {MAX_UNPACKED_BYTES // 10**6:,} MB; save it as CSV.")
        with warnings.catch_warnings(action="ignore"):  # about styles and drop-down lists
            workbook = load_workbook(io.BytesIO(source.content), read_only=True, data_only=True)
            found = {
                sheet.title: _rows(sheet) for sheet in workbook.worksheets if sheet.sheet_state == "visible"
            }
    except AbsaError:
        raise
    except Exception as error:  # a damaged workbook fails anywhere in zip, XML or openpyxl
        raise AbsaError(f"{name} is not a readable .xlsx workbook: {first_line(error)}") from error
    return {title: rows for title, rows in found.items() if rows}


def _rows(sheet: Any) -> list[GridRow]:
    sheet.reset_dimensions()  # some programs record the wrong size
    rows = enumerate(sheet.iter_rows(values_only=True), 1)
    return [(number, list(map(_cell, row))) for number, row in rows if any(cell is not None for cell in row)]


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return re.sub(r"_x(00[01][0-9A-F])_", lambda code: chr(int(code[1], 16)), value)
    if isinstance(value, date | time | timedelta):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else value
