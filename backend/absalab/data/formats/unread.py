"""Labels in a shape that no reader knows. The receipt says so, lest they be lost in silence."""

import re
from collections.abc import Iterable

from absalab.data.receipt import quoted
from absalab.data.source import Source
from absalab.data.table import Row

_POLARITY = r"(?i:positive|negative|neutral|pos|neg|neu)"
_LABELS_IN_LINE = re.compile(
    rf"""\#\#\#\#|\$T\$|__label__|\[[-+][123]\]
    | ^{_POLARITY}\s*[\t|:]
    | (?:[\t|:=]\s*|[,;]){_POLARITY}$
    | (?:\t|\|\|\|)\s*-?\d$
    | [\[({{'"<=]\s*{_POLARITY}\s*[\])}}'">,]
    | [/\\=_][BIT]-[A-Z]{{3}} | (?:[/\\=]O\s.*?){{2}}""",
    re.VERBOSE,
)
_LABEL_IN_LIST = re.compile(rf"(?<![a-zA-Z]){_POLARITY}(?![a-zA-Z])")
_HEAD_CHARACTERS = 5000


def in_lines(source: Source) -> list[str]:
    """For a file that is read as a text a line."""
    suspects = [line for line in source.head if _LABELS_IN_LINE.search(line[-_HEAD_CHARACTERS:])]
    if 5 * len(suspects) < len(source.head):
        return []
    return [
        f"Lines such as {quoted(suspects[0][-59:])} seem to hold labels, but in no known format; "
        "they were read as plain text."
    ]


def in_columns(kept: Iterable[Row]) -> list[str]:
    """For the cells that are kept as they are, in records that gave no label."""
    suspects = dict.fromkeys(
        name
        for cells in kept
        for name, cell in cells.items()
        if isinstance(cell, list | dict) and _LABEL_IN_LIST.search(str(cell))
    )
    return [
        f"{quoted(name)} seems to hold labels, but in no known shape; kept as a column." for name in suspects
    ]
