"""CSV and Excel as tables: the delimiter, the sheets, and the rows below the header."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import takewhile, zip_longest
from typing import Any, NamedTuple

from absalab.data.columns import find_texts
from absalab.data.formats import unread
from absalab.data.formats.grids import Grid, GridRow, csv_rows
from absalab.data.formats.headers import Head, find_header, find_single_header, has_values, head_of, roles_in
from absalab.data.formats.workbooks import Sheet, read_sheets
from absalab.data.mapping import ALL_SHEETS, Mapping
from absalab.data.receipt import counted, quoted
from absalab.data.source import Source
from absalab.data.table import Row, Table, is_blank, shown
from absalab.errors import AbsaError, unknown

_DELIMITERS = "\t;,|"
_MAX_COLUMNS = 16_384  # as in Excel


class _Layout(NamedTuple):
    """Ordered so that the greatest is the likeliest."""

    roles: int  # that the header names
    has_header: bool
    width: int
    header: int
    delimiter: str
    padded: bool = False


def is_csv(source: Source) -> bool:
    return source.mapping.columns.get("text") != "" and _csv_layout(source) is not None


def csv_tables(source: Source) -> list[Table]:
    layout = _csv_layout(source)
    if layout is None:
        raise AbsaError(f"{source.receipt.name} is not a table.")
    doubts: dict[int, str] = {}
    grid = partial(csv_rows, source, layout.delimiter, layout.padded, doubts)
    rows = partial(_one_column, grid, layout) if layout.width == 1 else _without_gaps(grid)
    table = _table(rows, layout.header)
    if layout.width > 1:
        width = len(table.top[-1]) if table.top else layout.width
        table.faults = {
            line: f"The row has {len(cells)} cells, but the header {width}; "
            f"put quotes round a text that holds {layout.delimiter!r}."
            for line, cells in grid()
            if line > layout.header and not all(map(is_blank, cells[width:]))
        }
    else:
        source.receipt.remarks += unread.in_lines(source)
    source.receipt.remarks += _remarks(table, source.mapping)
    source.receipt.remarks += [f"Line {line}: {doubt}" for line, doubt in list(doubts.items())[:10]]
    return [table]


def excel_tables(source: Source) -> list[Table]:
    found = {
        title: _sheet_table(title, sheet, source.mapping) for title, sheet in read_sheets(source).items()
    }
    if not found:
        raise AbsaError(f"{source.receipt.name} is empty.")
    source.sheets = tuple(found)
    tables = _chosen_sheets(found, source)
    read = [table.sheet for table in tables]
    left = [title for title in found if title not in read]
    if left and not set(source.mapping.sheets) & found.keys():
        source.receipt.remarks.append(
            f"Read the sheet {_titles(read)}, and not {_titles(left)}; --sheet NAME or --sheet all chooses."
        )
    source.receipt.remarks += dict.fromkeys(
        remark for table in tables for remark in _remarks(table, source.mapping)
    )
    source.receipt.unit = "row"
    source.receipt.length = max((line for table in tables for line, _ in table.rows()), default=0)
    return tables


def _sheet_table(title: str, sheet: Sheet, mapping: Mapping) -> Table:
    head = head_of(sheet.rows)
    columns = {column for _, cells in head for column, cell in enumerate(cells) if cell}
    header = find_header(head, mapping) if len(columns) > 1 else find_single_header(head, mapping, True)
    table = _table(lambda: iter(sheet.rows), header)
    table.sheet, table.merges = title, sheet.merges
    return table


def _chosen_sheets(found: dict[str, Table], source: Source) -> list[Table]:
    mapping = source.mapping
    ranks = {title: _sheet_rank(table, mapping) for title, table in found.items()}
    if ALL_SHEETS in mapping.sheets and ALL_SHEETS not in found:
        return [table for title, table in found.items() if ranks[title]] or list(found.values())
    for title in mapping.sheets:
        if title not in found:
            raise unknown("sheet", title, found)
    if mapping.sheets:
        return [found[title] for title in dict.fromkeys(mapping.sheets)]
    best = [table for title, table in found.items() if ranks[title] == max(ranks.values())]
    if not mapping.texts and any(table.names != best[0].names for table in best):
        titles = _titles(list(found))
        source.question = (
            f"Which sheet holds the texts? Give --sheet all, or --sheet NAME with one of {titles}."
        )
    return best[:1]


def _sheet_rank(table: Table, mapping: Mapping) -> int:
    """0 where there is no text to read, and the most where a header names it."""
    try:
        has_text = find_texts(table.names, table.sample(), mapping.for_columns(table.names)).texts
    except AbsaError:
        return 0
    return 1 + bool(table.header_line) + ("text" in roles_in(table.names, mapping)) if has_text else 0


def _titles(titles: list[str]) -> str:
    return ", ".join(map(quoted, titles[:12])) + (", …" if len(titles) > 12 else "")


def _csv_layout(source: Source) -> _Layout | None:
    layouts = [_divided(source, delimiter) for delimiter in _DELIMITERS]
    if any(layouts):
        return max(filter(None, layouts))
    # Only its name or its quotes tell a table of one column from a review a line.
    is_named = source.receipt.name.lower().endswith((".csv", ".tsv")) or source.mapping.header is not None
    has_quotes = any(re.fullmatch(r'"[^"]*[,;][^"]*"', line) for line in source.head)
    head = _head(source, ",")
    header = find_single_header(head, source.mapping, is_named)
    if head and not header and has_quotes and source.head[0].endswith("?"):
        header = head[0][0]
    return _Layout(0, bool(header), 1, header, ",") if header or is_named else None


def _head(source: Source, delimiter: str, padded: bool = False) -> Head:
    return head_of(row for row in csv_rows(source, delimiter, padded) if len(row[1]) <= _MAX_COLUMNS)


def _divided(source: Source, delimiter: str) -> _Layout | None:
    """The layout, if this delimiter makes columns of the rows, and is not just the prose's punctuation."""
    head, mapping = _head(source, delimiter), source.mapping
    header = find_header(head, mapping)
    names = dict(head).get(header, [])
    padded = len(names) > 1 and all(name.startswith(" ") for name in names[1:])
    body = [row for row in (_head(source, delimiter, True) if padded else head) if row[0] > header]
    widths = Counter(len(cells) for _, cells in body)
    width = len(names) or max(widths, key=widths.__getitem__, default=0)
    if width < 2:
        return None
    roles = roles_in(names, mapping)
    is_regular = bool(body) and widths[width] >= 0.6 * len(body)
    is_prose = delimiter != "\t" and 2 * sum(_is_prose(cells) for _, cells in body) > len(body)
    if len(roles) > 1 or (names and mapping.header):
        fits = True
    elif roles:
        fits = is_regular if _is_prose(names) else delimiter == "\t" or 2 * widths[1] <= len(body)
    elif names:
        may_be_prose = _is_prose(names) or (is_prose and header != head[0][0])
        fits = is_regular and (not may_be_prose or has_values(body, mapping))
    else:
        is_certain = mapping.header == 0 or (delimiter == "\t" and len(body) > 1)
        fits = is_regular and not is_prose and (is_certain or has_values(body, mapping))
    return _Layout(len(roles), bool(names), width, header, delimiter, padded) if fits else None


def _is_prose(cells: list[str]) -> bool:
    return any(cell.startswith(" ") for cell in cells[1:])


def _without_gaps(grid: Grid) -> Grid:
    """Among several columns, a line with not even a delimiter is no row."""
    return lambda: (row for row in grid() if row[1])


def _one_column(grid: Grid, layout: _Layout) -> Iterator[GridRow]:
    """A comma belongs to the text, quoted or not. An empty line is an empty text, unless no row follows."""
    gaps: list[GridRow] = []
    for line, cells in grid():
        if cells:
            yield from gaps
            gaps.clear()
            yield line, [layout.delimiter.join(cells)]
        elif line > layout.header:
            gaps.append((line, [""]))


def _table(grid: Grid, header: int) -> Table:
    top = list(takewhile(lambda row: row[0] <= header, grid()))
    if header and (not top or top[-1][0] != header):
        raise AbsaError(f"No row begins on line {header}; give --header another.")
    heading = top[-1][1] if top else []
    names = _names(heading + [None] * (max((len(cells) for _, cells in grid()), default=0) - len(heading)))
    unnamed = {name for name, cell in zip_longest(names, heading) if is_blank(cell) and len(names) > 1}
    blanks = {name: "" for name in names if name not in unnamed}

    def rows() -> Iterator[tuple[int, Row]]:
        for line, cells in grid():
            if line > header:
                pairs = zip(names, cells, strict=False)
                yield line, blanks | {name: cell for name, cell in pairs if cell not in (None, "")}

    return Table(names, rows, header_line=header, top=[cells for _, cells in top])


def _names(heading: list[Any]) -> list[str]:
    names: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for place, cell in enumerate(heading, 1):
        name = given = f"column {place}" if is_blank(cell) else str(shown(cell)).strip()
        while name in names:
            seen[given] += 1
            name = f"{given} ({seen[given] + 1})"
        names[name] = None
    return list(names)


def _remarks(table: Table, mapping: Mapping) -> list[str]:
    titles = sum(not all(map(is_blank, cells)) for cells in table.top[:-1])
    if titles:
        return [f"Passed over {counted(titles, 'rows')} above the header; --header ROW chooses another."]
    return (
        []
        if table.header_line or mapping.header == 0
        else ["Read with no header; if there is one, give --header ROW."]
    )
