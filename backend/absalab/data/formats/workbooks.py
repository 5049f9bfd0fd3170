"""Excel's sheets as rows of cells, with their number formats."""

import io
import re
import warnings
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from absalab import classroom
from absalab.data.formats.grids import GridRow
from absalab.data.source import Source
from absalab.data.table import Cell
from absalab.errors import AbsaError, first_line

MAX_UNPACKED_BYTES = 1_000_000_000
_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")


class Sheet(NamedTuple):
    rows: list[GridRow]  # every row, down to the last that holds anything
    merges: list[str]


def is_zip(source: Source) -> bool:
    return source.content.startswith(b"PK\x03\x04")


def open_zip(source: Source) -> ZipFile:
    name = source.receipt.name
    try:
        archive = ZipFile(io.BytesIO(source.content))
    except (BadZipFile, NotImplementedError, ValueError) as error:
        raise AbsaError(f"{name} is not a readable .xlsx or .zip file: {first_line(error)}") from error
    unpacked = sum(member.file_size for member in archive.infolist())
    classroom.limit(unpacked, classroom.MOST_UNPACKED_BYTES, "unpacked bytes")
    if unpacked > MAX_UNPACKED_BYTES:
        raise AbsaError(f"{name} unpacks to over {MAX_UNPACKED_BYTES // 10**6:,} MB; split it.")
    return archive


def read_sheets(source: Source) -> dict[str, Sheet]:
    """The visible sheets that hold anything."""
    from openpyxl import load_workbook

    open_zip(source)
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and drop-down lists
            workbook = load_workbook(io.BytesIO(source.content), read_only=True)
            visible = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            found = {sheet.title: _read_sheet(sheet) for sheet in visible}
    except Exception as error:  # a damaged workbook fails anywhere in zip, XML or openpyxl
        cause = first_line(error)
        raise AbsaError(f"{source.receipt.name} is not a readable .xlsx workbook: {cause}") from error
    return {title: sheet for title, sheet in found.items() if sheet.rows}


def _read_sheet(sheet: Any) -> Sheet:
    # openpyxl's own rows are padded to the last cell that has a style, and know nothing of merged cells.
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

    class Parser(WorkSheetParser):
        def parse_cell(self, element: Any) -> dict[str, Any]:
            cell: dict[str, Any] = super().parse_cell(element)
            formula = element.findtext(FORMULA_TAG)
            never_calculated = formula and cell["value"] is None and cell["data_type"] == "n"
            return cell | {"value": f"={formula}", "data_type": "f"} if never_calculated else cell

    book = sheet.parent
    rows: dict[int, list[Any]] = {}
    with sheet._get_source() as xml:
        formats = (book._date_formats, book._timedelta_formats)
        parser = Parser(xml, sheet._shared_strings, True, book.epoch, *formats)
        for number, cells in parser.parse():
            for cell in cells:
                if cell["value"] is not None:
                    _put(rows.setdefault(number, []), cell["column"], _cell(ReadOnlyCell(sheet, **cell)))
    last = max(rows, default=0)
    merges = parser.merged_cells.mergeCell if parser.merged_cells else []
    for merge in merges:
        for top in rows.get(merge.min_row, [])[merge.min_col - 1 : merge.min_col]:
            for number in range(merge.min_row + 1, min(merge.max_row, last) + 1):
                _put(rows.setdefault(number, []), merge.min_col, Cell(None, merged_with=top))
    return Sheet([(number, rows.get(number, [])) for number in range(1, last + 1)], [m.coord for m in merges])


def _put(row: list[Any], column: int, cell: Any) -> None:
    row += [None] * (column - len(row))
    row[column - 1] = cell


def _cell(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        value = _CONTROL.sub(lambda code: chr(int(code[1], 16)), value)
    data_type = cell.data_type if cell.data_type in ("e", "f") else ""
    is_bare = cell.number_format == "General" and cell.data_type not in ("d", "e", "f")
    return value if is_bare else Cell(value, cell.number_format, data_type)
