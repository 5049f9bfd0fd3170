"""CSV and Excel: a row for each aspect or category, with the user's own columns beside it."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import Any, BinaryIO

from absalab.data.example import Aspect, Category, Example
from absalab.data.formats.grids import FORMULA
from absalab.errors import AbsaError

_ALWAYS = ("id", "text", "aspect", "start", "end", "polarity")
_IF_USED = ("category", "confidence", "sentiment")
_OURS = frozenset(_ALWAYS + _IF_USED)
_EXCEL_ROWS, _EXCEL_CHARACTERS = 1_048_576, 32_767


def write_csv(examples: Iterable[Example], file: BinaryIO, lost: Counter[str]) -> None:
    # The BOM tells Excel that this is UTF-8.
    text = io.TextIOWrapper(file, encoding="utf-8-sig", errors="replace", newline="")
    with _grid(examples, lost) as rows:
        csv.writer(text).writerows(map(formula_safe, row) for row in rows)
    text.detach()


def formula_safe(cell: Any) -> Any:
    """A CSV cell that a spreadsheet shows as text. The readers take the apostrophe off again."""
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def write_excel(examples: Iterable[Example], file: BinaryIO, lost: Counter[str]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("reviews")

    def as_cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text, replaced = re.subn("[\ud800-\udfff\ufffe\uffff]", " ", value)
        text = re.sub(r"[\0-\x08\x0b-\x1f]", lambda control: f"_x{ord(control[0]):04X}_", text)
        lost["characters that XML forbids, written as spaces"] += replaced
        lost[f"ends of cells longer than {_EXCEL_CHARACTERS:,} characters"] += len(text) > _EXCEL_CHARACTERS
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"  # or openpyxl would store =… as a formula
        if FORMULA.match(text):
            cell.quotePrefix = True  # and so it stays text when the user edits it
        return cell

    with _grid(examples, lost) as rows:
        for number, row in enumerate(rows, 1):
            if number > _EXCEL_ROWS:
                sheet.close()
                raise AbsaError(f"Excel holds {_EXCEL_ROWS:,} rows at most; write CSV or JSON Lines instead.")
            sheet.append([as_cell(value) for value in row])
    workbook.save(file)


@contextmanager
def _grid(examples: Iterable[Example], lost: Counter[str]) -> Iterator[Iterator[list[Any]]]:
    """The header and the rows. They wait on disk, because the last text may bring a new column."""
    used: dict[str, None] = {}
    with TemporaryFile("w+", encoding="ascii") as spool:
        for example in examples:
            if not example.text.strip():
                lost["empty texts"] += 1
                continue
            lost["marks that a text has no aspect"] += example.exhaustive and not example.aspects
            lost["marks that a text may have more aspects"] += (
                bool(example.aspects) and not example.exhaustive
            )
            for row in _rows(example):
                used |= dict.fromkeys(
                    name for name, cell in row.items() if cell is not None or name not in _OURS
                )
                spool.write(json.dumps(row, default=str) + "\n")
        spool.seek(0)
        ours = [*_ALWAYS, *(name for name in _IF_USED if name in used)]
        names = ours + [name for name in used if name not in _OURS]

        def lines() -> Iterator[list[Any]]:
            yield names
            for row in map(json.loads, spool):
                yield [_flat(row.get(name)) for name in names]

        yield lines()


def _rows(example: Example) -> Iterator[dict[str, Any]]:
    shared = {"id": example.id, "text": example.text, "sentiment": example.sentiment}
    shared |= {
        f"{name} (original)" if name.lower() in _OURS else name: value
        for name, value in example.extra.items()
    }
    for aspect in example.aspects:
        place = {"aspect": example.term(aspect), "start": aspect.start, "end": aspect.end}
        yield shared | place | {"category": aspect.category} | _judgement(aspect)
    for category in example.categories:
        yield shared | {"category": category.name} | _judgement(category)
    if not example.aspects and not example.categories:
        yield shared


def _judgement(target: Aspect | Category) -> dict[str, Any]:
    confidence = (target.probabilities or {}).get(target.polarity or "")
    return {
        "polarity": target.polarity,
        "confidence": None if confidence is None else round(float(confidence), 4),
    }


def _flat(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
