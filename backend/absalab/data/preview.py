"""A first look at a file, so that a page can ask what its columns and labels mean."""

from typing import NamedTuple

from absalab import classroom
from absalab.data.columns import Row
from absalab.data.mapping import Mapping
from absalab.data.readers import identify

_ROWS = 20


class Preview(NamedTuple):
    format: str
    columns: list[str]  # empty where the format has nothing to map
    rows: list[Row]  # the first few; for a format without columns, {"line": …} of its first lines
    mapping: Mapping  # the user's choices, completed with the best guesses
    labels: dict[str, str | None]  # each label of the polarity column, with a guess if there is one
    question: str | None  # why the file cannot be read without a mapping


def preview(content: bytes, name: str, mapping: Mapping | None = None) -> Preview:
    classroom.limit(len(content), classroom.MOST_UPLOAD_BYTES, "bytes")
    source, format = identify(content, name, mapping)
    table = format.table(source) if format.table else None
    if table is None:
        lines = [{"line": line[:500]} for line in source.head[:_ROWS]]
        return Preview(format.name, [], lines, source.mapping, {}, None)
    guess = table.guess(source.mapping)
    labels = guess.labels if "polarity" in guess.columns else {}
    known = {label: meaning for label, meaning in labels.items() if meaning}
    completed = Mapping(source.mapping.columns | guess.columns, known | source.mapping.labels)
    return Preview(format.name, table.names, table.sample()[:_ROWS], completed, labels, guess.question)
