"""Which row of a grid names its columns."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from absalab.data.columns import named_roles
from absalab.data.formats.grids import GridRow
from absalab.data.mapping import Mapping
from absalab.data.table import is_blank, shown

_HEAD_ROWS, _HEAD_CHARACTERS = 60, 1000  # what the layout is judged by
_TITLE_ROWS = 4  # at most, above the header of a single column
_NUMBER = re.compile(r"[-+]?\d[\d.,:/ TZ+%-]*")  # or a date

Head = list[tuple[int, list[str]]]


def head_of(rows: Iterable[GridRow]) -> Head:
    """The first rows that hold anything, as text."""
    filled = (row for row in rows if not all(map(is_blank, row[1])))
    return [
        (line, ["" if is_blank(cell) else str(shown(cell))[:_HEAD_CHARACTERS] for cell in cells])
        for line, cells in islice(filled, _HEAD_ROWS)
    ]


def roles_in(cells: Sequence[str], mapping: Mapping) -> dict[str, str]:
    """The roles that these cells would name, if they are enough to show a header."""
    names = [cell.strip() for cell in cells]
    roles = named_roles(names, mapping.for_columns(names))
    return roles if "text" in roles or len(roles) > 1 else {}


def find_header(head: Head, mapping: Mapping) -> int:
    """Its line, or 0 where there is none. Of a title, a row of groups and the names, it is the fullest."""
    if mapping.header is not None:
        return mapping.header
    filled = [sum(map(bool, cells)) for _, cells in head]
    usual = Counter(filled).most_common(1)[0][0] if head else 0
    top = next((index for index, count in enumerate(filled) if count >= usual), 0)
    ranks = {}
    for index, (line, cells) in enumerate(head):
        roles = roles_in(cells, mapping)
        is_chosen = bool(mapping.texts) and "text" in roles
        are_names = all(_is_name(cell, mapping) for cell in cells)
        if index <= top or (index == top + 1 and filled[index] > filled[top]):
            below = head[index + 1 :]
            stands_out = _heads_values(cells, below, mapping) or _heads_sentences(cells, below, mapping)
            fits = bool(roles) or (filled[index] > 1 and (are_names or stands_out))
        else:
            fits = is_chosen or (bool(roles) and are_names)
        if fits:
            ranks[line] = (is_chosen, filled[index], len(roles))
    return _unless_by_place(max(ranks, key=ranks.__getitem__, default=0), head, mapping)


def find_single_header(head: Head, mapping: Mapping, is_table: bool) -> int:
    """The same for one column. Unless it `is_table`, only a first line can be told from the reviews."""
    if mapping.header is not None:
        return mapping.header
    found = 0
    for line, cells in head[: 1 + _TITLE_ROWS if is_table or mapping.texts else 1]:
        name = "".join(cells).strip()
        is_named = "text" in roles_in([name], mapping)
        if is_named and (mapping.texts or not name.endswith((".", "!", "?"))):
            found = line
        elif found or (_is_sentence(name) and not mapping.texts):
            break
    asks = head and "".join(head[0][1]).rstrip().endswith(("?", ":"))
    return _unless_by_place(found or (head[0][0] if is_table and asks else 0), head, mapping)


def _unless_by_place(header: int, head: Head, mapping: Mapping) -> int:
    """Whoever asks for `column 2` says that the column has no name."""
    place = re.fullmatch(r"column (\d{1,5})", mapping.columns.get("text", ""))
    names = dict(head).get(header, [])
    is_named = (
        place and any(names[int(place[1]) - 1 : int(place[1])]) and "text" not in roles_in(names, mapping)
    )
    return 0 if is_named else header


def has_values(head: Head, mapping: Mapping) -> bool:
    """Whether some column holds only numbers, dates or polarities."""
    return any(_holds_values(column, head, mapping) for column in range(len(head[0][1])))


def _heads_values(cells: list[str], below: Head, mapping: Mapping) -> bool:
    """Whether the row has words above a column of values, as a survey's long questions do."""
    return any(
        cell and not _is_value(cell, mapping) and _holds_values(column, below, mapping)
        for column, cell in enumerate(cells)
    )


def _heads_sentences(cells: list[str], below: Head, mapping: Mapping) -> bool:
    """Whether the row has neither a value nor a full stop, where most of the rows below have a sentence."""
    if any(cell and (_is_value(cell, mapping) or _is_sentence(cell)) for cell in cells):
        return False
    return 2 * sum(any(map(_is_sentence, row)) for _, row in below) >= max(1, len(below))


def _is_sentence(cell: str) -> bool:
    return cell.rstrip().endswith((".", "!", "。", "！"))


def _holds_values(column: int, rows: Head, mapping: Mapping) -> bool:
    cells = [cells[column] for _, cells in rows if column < len(cells) and cells[column]]
    return bool(cells) and all(_is_value(cell, mapping) for cell in cells)


def _is_value(cell: str, mapping: Mapping) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()) or mapping.meaning(cell))


def _is_name(cell: str, mapping: Mapping) -> bool:
    name = cell.strip()
    if not name or name.endswith(("?", ":")):
        return True
    return len(name.split()) <= 3 and not _is_sentence(name) and not _is_value(name, mapping)
