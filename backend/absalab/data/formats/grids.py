"""CSV and TSV as rows of cells."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from absalab.data.source import Source

FORMULA = re.compile(r"'*(?:[=@\t\r]|[+-](?![\d.,]*+(?:[eE][+-]?\d+)?%?\Z))")  # what a spreadsheet would run

_NUMBERED = re.compile(r"\d+[,;|]")

GridRow = tuple[int, list[Any]]  # its line or row number, and its cells
Grid = Callable[[], Iterator[GridRow]]

csv.field_size_limit(2**31 - 1)  # past its limit the reader fails in the middle of a cell


def csv_rows(
    source: Source, delimiter: str, padded: bool = False, doubts: dict[int, str] | None = None
) -> Iterator[GridRow]:
    """`padded` drops the spaces after a delimiter. `doubts` gains the lines whose quotes may be stray."""
    lines = enumerate(source.raw_lines(), 1)
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []
    doubts = {} if doubts is None else doubts
    width = 0

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, None):
            taken.append(line)
            yield line[1]

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=padded, strict=True):
                first, last = taken[0][0], taken[-1][0]
                if last > first and width > 1:
                    typed = [line for _, line in taken]
                    if _are_rows(typed, delimiter, width):
                        doubts[first] = f"Its quote would run on to line {last}; read as part of the text."
                        break
                    if all(line.count(delimiter) == width - 1 for line in typed) and ", " not in typed[-1]:
                        doubts[first] = f"Its quote closes on line {last}, so the lines between are one cell."
                width = len(cells) or width
                yield first, [_unguarded(cell) for cell in cells]
                taken.clear()
            else:
                return
        except csv.Error:
            pass
        # A stray quote would swallow the rows below: take this line as typed, and read those again.
        number, line = taken[0]
        again.extendleft(reversed(taken[1:]))
        taken.clear()
        yield number, line.rstrip("\r\n").split(delimiter)


def _are_rows(lines: list[str], delimiter: str, width: int) -> bool:
    """Whether the lines of a quoted cell are plainly rows: prose holds no tabs, and is not numbered so."""
    are_wide = all(line.count(delimiter) >= width - 1 for line in lines)
    return are_wide and (delimiter == "\t" or all(map(_NUMBERED.match, lines)))


def _unguarded(cell: str) -> str:
    """Without the apostrophe that an export puts before a would-be formula."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell
