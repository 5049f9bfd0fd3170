"""CSV and Excel. A label takes a row, with the user's own columns beside it."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import isfinite
from typing import Any, BinaryIO, NamedTuple

from absalab.data.example import Aspect, Category, Example
from absalab.data.formats.grids import FORMULA
from absalab.data.spool import Spool
from absalab.data.table import Cell, Row, free_name, plain
from absalab.errors import AbsaError

LABEL_COLUMNS = ("aspect", "start", "end", "polarity", "category", "confidence", "sentiment")
_ALWAYS = LABEL_COLUMNS[:4]  # the others only where they are used
_OURS = ("id", "text", *LABEL_COLUMNS)
_EXCEL_ROWS, _EXCEL_CHARACTERS, _EXCEL_DIGITS = 1_048_576, 32_767, 15


class Grid(NamedTuple):
    title: str
    rows: Iterable[list[Any]]
    merges: Iterable[str] = ()
    widths: Sequence[int] = ()  # in characters. With them the sheet is laid out to be read, under a header.


def write_csv(examples: Iterable[Example], file: BinaryIO, lost: Counter[str]) -> None:
    write_csv_rows(_labelled_rows(examples, lost), file)


def write_excel(examples: Iterable[Example], file: BinaryIO, lost: Counter[str]) -> None:
    write_workbook([Grid("reviews", _labelled_rows(examples, lost))], file, lost)


def write_csv_rows(rows: Iterable[list[Any]], file: BinaryIO) -> None:
    # The BOM tells Excel that this is UTF-8.
    text = io.TextIOWrapper(file, encoding="utf-8-sig", errors="replace", newline="")
    try:
        csv.writer(text).writerows((formula_safe(_flat(plain(cell))) for cell in row) for row in rows)
    finally:
        text.detach()


def formula_safe(cell: Any) -> Any:
    """A CSV cell that a spreadsheet shows as text. The readers take the apostrophe off again."""
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def write_workbook(grids: Iterable[Grid], file: BinaryIO, lost: Counter[str]) -> None:
    from openpyxl import Workbook
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.cell_range import MultiCellRange

    workbook = Workbook(write_only=True)
    for title, rows, merges, widths in grids:
        sheet = workbook.create_sheet(title)
        for column, width in enumerate(widths, 1):
            sheet.column_dimensions[get_column_letter(column)].width = width
        sheet.freeze_panes = "A2" if widths else None
        try:
            for number, row in enumerate(rows, 1):
                if number > _EXCEL_ROWS:
                    raise AbsaError(
                        f"Excel holds {_EXCEL_ROWS:,} rows at most; write CSV or JSON Lines instead."
                    )
                cells = [_excel_cell(sheet, cell, lost) for cell in row]
                if widths:
                    _lay_out(cells, is_header=number == 1)
                sheet.append(cells)
        except BaseException:
            sheet.close()
            raise
        sheet.merged_cells = MultiCellRange(list(merges))
    workbook.save(file)


def _lay_out(cells: list[Any], is_header: bool) -> None:
    from openpyxl.styles import Alignment, Font

    wrapped = Alignment(wrap_text=True, vertical="top")
    for cell in filter(None, cells):
        cell.alignment = wrapped
        if is_header:
            cell.font = Font(name=cell.font.name, size=cell.font.size, bold=True)


def _excel_cell(sheet: Any, given: Any, lost: Counter[str]) -> Any:
    from openpyxl.cell import WriteOnlyCell

    styled = given if isinstance(given, Cell) else Cell(_flat(given))
    value = styled.value
    if value is None or value == "":
        return None
    if isinstance(value, int) and abs(value) >= 10**_EXCEL_DIGITS:
        value = str(value)  # as a number, Excel would round it
    if isinstance(value, float) and isfinite(value):
        cell = WriteOnlyCell(sheet, repr(value))  # openpyxl would drop the last digit
        cell.data_type = "n"
    elif isinstance(value, str):
        text, replaced = re.subn("[\ud800-\udfff\ufffe\uffff]", " ", value)
        text = re.sub(r"[\0-\x08\x0b-\x1f]", lambda control: f"_x{ord(control[0]):04X}_", text)
        lost["characters that XML forbids, written as spaces"] += replaced
        lost[f"ends of cells longer than {_EXCEL_CHARACTERS:,} characters"] += len(text) > _EXCEL_CHARACTERS
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = styled.data_type or "s"  # or openpyxl would store =… as a formula
        if not styled.data_type and FORMULA.match(text):
            cell.quotePrefix = True  # and so it stays text when the user edits it
    else:
        cell = WriteOnlyCell(sheet, value)
    if styled.number_format != "General":
        cell.number_format = styled.number_format
    return cell


def label_rows(example: Example) -> Iterator[Row]:
    """Our cells for each aspect and category, or one empty row for a text with neither."""
    shared: Row = dict.fromkeys(_ALWAYS) | ({"sentiment": example.sentiment} if example.sentiment else {})
    for aspect in example.aspects:
        place = {"aspect": example.term(aspect), "start": aspect.start, "end": aspect.end}
        yield shared | place | _judgement(aspect, aspect.category)
    for category in example.categories:
        yield shared | _judgement(category, category.name)
    if not example.aspects and not example.categories:
        yield shared


def _judgement(target: Aspect | Category, category: str | None) -> Row:
    cells: Row = {"polarity": target.polarity} | ({"category": category} if category else {})
    confidence = (target.probabilities or {}).get(target.polarity or "")
    return cells if confidence is None else cells | {"confidence": round(float(confidence), 4)}


def _labelled_rows(examples: Iterable[Example], lost: Counter[str]) -> Iterator[list[Any]]:
    """The header and the rows. They wait on disk, because the last text may bring a new column."""
    used = dict.fromkeys(("id", "text", *_ALWAYS))
    with Spool[Row]() as spool:
        for example in examples:
            if not example.text.strip():
                lost["empty texts"] += 1
                continue
            lost["marks that a text has no aspect"] += example.exhaustive and not example.aspects
            lost["marks that a text may have more aspects"] += (
                bool(example.aspects) and not example.exhaustive
            )
            # Here our names stand, in any case, so that the file can be read back for its labels.
            extra = {
                free_name(f"{name} (original)", example.extra, "original")
                if name.lower() in _OURS
                else name: cell
                for name, cell in example.extra.items()
            }
            rows = [{"id": example.id, "text": example.text} | cells | extra for cells in label_rows(example)]
            used |= {name: None for row in rows for name in row}
            spool.extend(rows)
        names = [*(name for name in _OURS if name in used), *(name for name in used if name not in _OURS)]
        yield names
        yield from ([row.get(name) for name in names] for row in spool)


def _flat(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
