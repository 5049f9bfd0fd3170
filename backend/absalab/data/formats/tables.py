"""Spreadsheets: telling the delimiter and the header, and reading the rows below it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, takewhile
from typing import Any, NamedTuple

from absalab.data.columns import Row, named_roles
from absalab.data.draft import Draft
from absalab.data.formats.grids import GridRow, csv_rows, sheets
from absalab.data.formats.rows import RowReader, Table
from absalab.data.mapping import Mapping
from absalab.data.receipt import Note, counted, quoted
from absalab.data.source import Source
from absalab.errors import AbsaError

_DELIMITERS = "\t;,|"
_HEAD_ROWS, _HEAD_CHARACTERS = 60, 1000  # what the layout is judged by
_MAX_COLUMNS = 16_384  # as in Excel

Grid = Callable[[], Iterator[GridRow]]


class _Layout(NamedTuple):
    strength: int  # of the evidence: the most for a header whose names are known
    header: int  # its line, or 0 where there is none
    cells: list[Any]


def is_csv(source: Source) -> bool:
    return source.mapping.columns.get("text") != "" and _best_csv(source) is not None


def csv_table(source: Source) -> Table:
    found = _best_csv(source)
    assert found
    layout, delimiter = found
    padded = len(layout.cells) > 1 and all(cell.startswith(" ") for cell in layout.cells[1:])
    return _table(partial(csv_rows, source, delimiter, padded), layout, source, delimiter)


def excel_table(source: Source) -> Table:
    found = sheets(source)
    if not found:
        raise AbsaError(f"{source.receipt.name} is empty.")
    layouts = {}
    for title, rows in found.items():
        head = rows[:_HEAD_ROWS]
        width = max(len(cells) for _, cells in head)
        head = [(number, cells + [""] * (width - len(cells))) for number, cells in head]
        layouts[title] = _layout(head, source.mapping, certain=True) or _Layout(0, 0, [""] * width)
    title = max(layouts, key=lambda title: min(layouts[title].strength, 3))
    if len(found) > 1:
        source.receipt.remarks.append(f"Read the sheet {quoted(title)} only, of {len(found)} sheets.")
    source.receipt.unit, source.receipt.length = "row", found[title][-1][0]
    return _table(lambda: iter(found[title]), layouts[title], source)


def read_csv(source: Source) -> Iterator[Draft]:
    return _read(csv_table(source), source)


def read_excel(source: Source) -> Iterator[Draft]:
    return _read(excel_table(source), source)


def _read(table: Table, source: Source) -> Iterator[Draft]:
    reader = RowReader(table, source)

    def drafts() -> Iterator[Draft]:
        for line, row in table.rows():
            with source.receipt.record(line):
                text = str(row.get(reader.columns["text"], "")).strip()
                if not text:
                    raise AbsaError(f"There is no text in {quoted(reader.columns['text'])}.")
                if len(row) > 1 and text.lower() in ("total", "totals", "grand total"):
                    raise AbsaError("A row of totals is no review.")
                yield reader.draft(line, row, joined=True, exhaustive=True)
        source.receipt.skipped += [Note(*fault) for fault in table.faults.items()]

    return reader.mark_incomplete(drafts())


def _blank(cell: Any) -> bool:
    return not str(cell).strip()


def _best_csv(source: Source) -> tuple[_Layout, str] | None:
    found = []
    for delimiter in _DELIMITERS:
        rows = (
            (line, [cell[:_HEAD_CHARACTERS] for cell in cells])
            for line, cells in csv_rows(source, delimiter)
            if len(cells) <= _MAX_COLUMNS and not all(map(_blank, cells))
        )
        if layout := _layout(list(islice(rows, _HEAD_ROWS)), source.mapping, certain=delimiter == "\t"):
            found.append((layout, delimiter))
    # With one column there is nothing to tell the delimiter by, and any will do.
    return max(found, key=lambda pair: (pair[0].strength, len(pair[0].cells)), default=None)


def _layout(head: list[GridRow], mapping: Mapping, certain: bool) -> _Layout | None:
    """Where the header is, if these rows are a table. `certain`: prose would not be divided like this."""
    named = [layout for index in range(len(head)) if (layout := _named_header(head, index, mapping, certain))]
    if named:
        return max(named, key=lambda layout: layout.strength)
    width, agreeing = Counter(len(cells) for _, cells in head).most_common(1)[0] if head else (0, 0)
    body = [row for row in head if len(row[1]) == width]
    if width < 2 or agreeing < 0.6 * len(head):
        return None
    full = next((row for row in body if sum(not _blank(cell) for cell in row[1]) > 1), body[0])
    if not certain and 2 * sum(_is_prose(cells) for _, cells in body) >= len(body):
        return None
    is_header = sum(not _blank(cell) for cell in full[1]) > 1 and all(_is_name(c, mapping) for c in full[1])
    if is_header and len(body) > 1:
        return _Layout(2, *full)
    labelled = any(
        all(not _blank(cells[at]) and mapping.meaning(cells[at]) for _, cells in body) for at in range(width)
    )
    return _Layout(1, 0, [""] * width) if labelled or (certain and len(body) > 1) else None


def _named_header(head: list[GridRow], index: int, mapping: Mapping, certain: bool) -> _Layout | None:
    line, cells = head[index]
    roles = named_roles([str(cell).strip() for cell in cells], mapping)
    if not ("text" in roles or len(roles) > 1) or any(len(str(cell)) > 200 for cell in cells):
        return None
    below = [len(cells) for _, cells in head[index + 1 :]]
    if sum(not _blank(cell) for cell in cells) == 1:
        # Of a single column, if it is near the top, no sentence, and not a title above the real header.
        is_title = any(
            named_roles(map(str, cells), mapping).get("text") for _, cells in head[index + 1 : index + 2]
        )
        is_header = index < 5 and not is_title and not roles["text"].endswith((".", "!", "?"))
        return _Layout(3, line, cells) if is_header else None
    if _is_prose(cells) and len(roles) < 2 and not (below and below.count(len(cells)) >= 0.8 * len(below)):
        return None
    fits = certain or len(roles) > 1 or 2 * sum(width > 1 for width in below) >= len(below)
    return _Layout(3 + len(roles), line, cells) if fits else None


def _is_prose(cells: list[Any]) -> bool:
    return any(str(cell).startswith(" ") for cell in cells[1:])


def _is_name(cell: Any, mapping: Mapping) -> bool:
    name = str(cell).strip()
    return not name or not (
        len(name.split()) > 3 or re.search(r"^[-+\d]|[.!]$", name) or mapping.meaning(name)
    )


def _names(cells: list[Any]) -> list[str]:
    names, seen = [], Counter[str]()
    for place, cell in enumerate(cells, 1):
        name = str(cell).strip() or f"column {place}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def _table(grid: Grid, layout: _Layout, source: Source, delimiter: str | None = None) -> Table:
    names = _names(layout.cells)
    unnamed = {name for name, cell in zip(names, layout.cells, strict=True) if _blank(cell)}
    above = takewhile(lambda row: row[0] < layout.header, grid())
    if titles := sum(not all(map(_blank, cells)) for _, cells in above):
        source.receipt.remarks.append(f"Passed over {counted(titles, 'rows')} above the header.")
    header = [str(cell).strip() for cell in layout.cells]
    faults: dict[int, str] = {}

    def rows() -> Iterator[tuple[int, Row]]:
        for line, cells in grid():
            if line <= layout.header or all(map(_blank, cells)) or [str(c).strip() for c in cells] == header:
                continue
            if delimiter and not all(map(_blank, cells[len(names) :])):
                if len(names) > 1:
                    faults[line] = (
                        f"The row has {len(cells)} cells, but the header {len(names)}; "
                        f"put quotes round a text that holds {delimiter!r}."
                    )
                    continue
                cells = [delimiter.join(cells)]
            cells = cells + [""] * (len(names) - len(cells))
            beyond = [f"column {place}" for place in range(len(names) + 1, len(cells) + 1)]
            pairs = zip(names + beyond, cells, strict=True)
            yield (
                line,
                {
                    name: cell
                    for name, cell in pairs
                    if not (_blank(cell) and (name in unnamed or name in beyond))
                },
            )

    return Table(names, rows, faults)
