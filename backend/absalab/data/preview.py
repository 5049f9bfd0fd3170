"""A first look at a file, so that a page can show it beside the choices of how to read it."""

from dataclasses import dataclass, field, replace
from itertools import islice

from absalab import classroom
from absalab.data.columns import find_texts
from absalab.data.formats import PLAIN_TEXT, Format
from absalab.data.formats.rows import RowReader
from absalab.data.mapping import Mapping, UnclearCodes
from absalab.data.readers import identify
from absalab.data.source import Source
from absalab.data.table import Row, Table

_ROWS = 20


@dataclass
class Preview:
    format: str
    mapping: Mapping  # the user's choices, completed with the best guesses
    rows: list[Row]  # the first few
    columns: list[str] = field(default_factory=list)  # empty where the format has none
    labels: dict[str, str | None] = field(default_factory=dict)  # each label, with a guess if there is one
    question: str | None = None  # why the file cannot be read without a mapping
    sheets: tuple[str, ...] = ()
    header: int | None = None  # as found; None where the format has no header to choose
    encoding: str = ""  # as found; empty for a workbook
    texts: list[str] = field(default_factory=list)  # the text columns, as chosen or guessed in each sheet
    is_text_in_doubt: bool = False
    has_flat_labels: bool = False  # a label would be a cell, in a column that the user can choose


def preview(content: bytes, name: str, mapping: Mapping | None = None) -> Preview:
    classroom.limit(len(content), classroom.MOST_UPLOAD_BYTES, "bytes")
    source, format = identify(content, name, mapping)
    find_tables = format is not PLAIN_TEXT and format.tables
    look = _of_tables(source, format, find_tables(source)) if find_tables else _of_texts(source, format)
    return replace(look, sheets=source.sheets, encoding=source.encoding)


def _of_texts(source: Source, format: Format) -> Preview:
    try:
        rows = [{"line": draft.line, "text": draft.text} for draft in islice(format.read(source), _ROWS)]
    except UnclearCodes as unclear:
        rows = [{"line": line} for line in source.head[:_ROWS]]
        return Preview(
            format.name, source.mapping, rows, labels=dict(unclear.proposal), question=str(unclear)
        )
    return Preview(format.name, source.mapping, rows)


def _of_tables(source: Source, format: Format, tables: list[Table]) -> Preview:
    first, given = tables[0], source.mapping
    samples = [table.sample() for table in tables]
    texts = [find_texts(table.names, table.sample(), given.for_columns(table.names)) for table in tables]
    look = Preview(
        format.name,
        replace(given, sheets=tuple(table.sheet for table in tables if table.sheet)),
        rows=[row for sample in samples for row in sample[: max(2, _ROWS // len(tables))]],
        columns=list(dict.fromkeys(name for table in tables for name in table.names)),
        header=first.header_line,
        texts=list(dict.fromkeys(name for found in texts for name in found.texts)),
        is_text_in_doubt=any(found.question for found in texts),
    )
    reader = RowReader(first, given.for_columns(first.names))
    guess = reader.guess
    look.has_flat_labels = not any(map(reader.shape, samples[0]))
    look.labels = guess.labels if "polarity" in guess.columns else {}
    look.question = source.question or guess.question
    try:
        if not look.has_flat_labels:
            reader.with_token_codes()
    except UnclearCodes as unclear:
        look.labels, look.question = dict(unclear.proposal), str(unclear)
    known = {label: meaning for label, meaning in look.labels.items() if meaning}
    look.mapping = replace(look.mapping, columns=guess.columns | given.columns, labels=known | given.labels)
    return look
