"""A text a line, bare or after a 0 or 1."""

import re
from collections.abc import Iterator

from absalab.data.draft import Draft
from absalab.data.formats import unread
from absalab.data.source import Source
from absalab.data.table import Table
from absalab.errors import AbsaError

_LABELLED = re.compile(r"([01])\s++([^\t]+)")


def is_labelled(source: Source) -> bool:
    # A review may well begin "1 star", so nearly every line has to.
    labelled = sum(bool(_LABELLED.fullmatch(line)) for line in source.head)
    has_header = "\t" in source.head[0] and not _LABELLED.fullmatch(source.head[0])
    return labelled > 1 and labelled >= 0.75 * len(source.head) and not has_header


def read_labelled(source: Source) -> Iterator[Draft]:
    meanings = {"0": "negative", "1": "positive"}
    for number, line in source.lines():
        with source.receipt.record(number):
            if not (match := _LABELLED.fullmatch(line)):
                raise AbsaError("The line does not begin with 0 or 1 and a space.")
            label = match[1] if match[1] in source.mapping.labels else meanings[match[1]]
            yield Draft(number, match[2], sentiment=source.mapping.polarity(label))


def read_plain(source: Source) -> Iterator[Draft]:
    for number, row in plain_tables(source)[0].rows():
        with source.receipt.record(number):
            yield Draft(number, row["text"])


def plain_tables(source: Source) -> list[Table]:
    if wanted := source.mapping.columns.get("text"):
        raise AbsaError(f"{source.receipt.name} has no header with a column {wanted!r}.")
    source.receipt.remarks += unread.in_lines(source)
    return [Table(["text"], lambda: ((number, {"text": line}) for number, line in source.lines()))]
