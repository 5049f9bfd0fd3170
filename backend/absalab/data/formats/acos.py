"""ACOS: a text, then a cell such as `1,2 LAPTOP#PRICE 0 12,14` for each quad."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from absalab.data.draft import Draft
from absalab.data.formats.opinion_lines import Labelled, read_lines
from absalab.data.formats.stated import COUNTINGS
from absalab.data.mapping import CODES_FROM_ZERO, Mapping
from absalab.data.receipt import quoted
from absalab.data.source import Source
from absalab.errors import AbsaError

_RANGE = re.compile(r"(-?\d{1,9}),(-?\d{1,9})")
_QUOTED = re.compile(r'"(?!\s)((?:[^"]|"")*+)"')
_SIGNED_CODE = re.compile(r"\s-1\s++-?\d++,-?\d")
_DELIMITERS = "\t;,"  # the last two, once a spreadsheet has saved it
_COUNTINGS = [counting for counting in COUNTINGS if counting.excludes_end]


def is_acos(source: Source) -> bool:
    return _delimiter(source) is not None


def read_acos(source: Source) -> Iterator[Draft]:
    mapping = source.mapping
    if not _SIGNED_CODE.search(source.text):
        mapping = replace(mapping, labels=CODES_FROM_ZERO | mapping.labels)
    return read_lines(source, partial(_split, delimiter=_delimiter(source) or "\t"), mapping, _COUNTINGS)


def _delimiter(source: Source) -> str | None:
    def has_quad(line: str, delimiter: str) -> bool:
        cells = _cells(line, delimiter) if _RANGE.search(line) else []
        return len(cells) > 1 and any(_is_quad(cell) and _has_polarity(cell) for cell in cells)

    fitting = (mark for mark in _DELIMITERS if source.mostly(partial(has_quad, delimiter=mark)))
    return next(fitting, None)


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter != "\t":
        return next(csv.reader([line], delimiter=delimiter))
    # The published files quote nothing, so a text may open a quotation that it never closes.
    cells = line.split("\t")
    return [cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in cells]


def _is_quad(cell: str) -> bool:
    fields = cell.split()
    if len(fields) > 4:  # the words to spare must be a category's, between the aspect and a coded polarity
        is_coded = re.fullmatch(r"-1|[012]", fields[-2])
        return bool(is_coded and _RANGE.fullmatch(fields[0]) and _RANGE.fullmatch(fields[-1]))
    return len(fields) > 2 and sum(bool(_RANGE.fullmatch(field)) for field in fields) == 2


def _has_polarity(cell: str) -> bool:
    return any(field in CODES_FROM_ZERO or Mapping().meaning(field) for field in cell.split())


def _split(line: str, delimiter: str) -> Labelled:
    cells = {place: cell.strip() for place, cell in enumerate(_cells(line, delimiter), 1) if cell.strip()}
    quads = [_quad(cell) for cell in cells.values() if _is_quad(cell)]
    others = {f"column {place}": cell for place, cell in cells.items() if not _is_quad(cell)}
    if not others:
        raise AbsaError("The line has no text.")
    if not quads and len(others) > 1:
        raise AbsaError("The line has several cells, but no quad such as 1,2 LAPTOP#PRICE 0 12,14.")
    damaged = [cell for cell in list(others.values())[1:] if _RANGE.match(cell)]
    if damaged:
        raise AbsaError(f"{quoted(damaged[0])} is not a quad such as 1,2 LAPTOP#PRICE 0 12,14.")
    text = others.pop(max(others, key=lambda name: len(others[name].split())))
    return Labelled(text, quads, others)


def _quad(cell: str) -> list[Any]:
    fields = cell.split()
    if len(fields) > 4:
        fields = [fields[0], " ".join(fields[1:-2]), *fields[-2:]]
    return [list(map(int, field.split(","))) if _RANGE.fullmatch(field) else field for field in fields]
