"""Between pandas or plain Python, and rows."""

import json
from collections.abc import Iterable
from collections.abc import Mapping as Record
from typing import Any

import pandas as pd

from absalab.data.formats.records import is_tokens
from absalab.data.results import Results
from absalab.data.reviews import Review, Reviews
from absalab.data.table import Cell, Row
from absalab.errors import AbsaError


def rows_of(data: Any) -> list[Row]:
    """From a DataFrame, a record, a text, or any collection of records or texts. A missing value is None."""
    if isinstance(data, dict) and _are_columns(data):
        data = pd.DataFrame(data)
    if isinstance(data, pd.DataFrame):
        names = column_names(data)
        rows = data.itertuples(name=None)
        return [dict(zip(names, map(_cell, cells), strict=True)) for _, *cells in rows]
    if isinstance(data, bytes) or hasattr(data, "getvalue"):
        raise AbsaError("Give texts, records, a DataFrame, a Series or a path, and not a file's content.")
    items = data if isinstance(data, Iterable) and not isinstance(data, str | Record) else [data]
    return [
        {str(key): _cell(cell) for key, cell in item.items()}
        if isinstance(item, Record)
        else {"text": _cell(item)}
        for item in items
    ]


def _are_columns(data: Row) -> bool:
    are_lists = all(isinstance(value, list) for value in data.values())
    return are_lists and len(set(map(len, data.values()))) == 1 and not is_tokens(data)


def column_names(data: Any) -> list[str]:
    """A DataFrame's, each once."""
    names = [str(name) for name in data.columns] if isinstance(data, pd.DataFrame) else []
    return [
        name if name not in names[:place] else f"{name} ({place + 1})" for place, name in enumerate(names)
    ]


def as_json(data: Any) -> bytes:
    """A file that holds the same rows."""
    return json.dumps(rows_of(data), default=str).encode()


def frame_of(data: Any, reviews: Reviews) -> pd.DataFrame:
    """The user's side of a result: their own frame, with its index and types, or one made of the rows."""
    if isinstance(data, pd.DataFrame):
        return data
    rows = [
        {name: cell.value if isinstance(cell, Cell) else cell for name, cell in row.items()}
        for table in reviews.tables
        for _, row in table.rows()
    ]
    names = list(dict.fromkeys(name for table in reviews.tables for name in table.names))
    # As objects, or one missing cell would turn a column of long whole numbers into floats.
    frame = pd.DataFrame(rows, columns=names, dtype=object).infer_objects()
    return frame.set_axis(data.index) if isinstance(data, pd.Series) else frame


def with_answers(frame: pd.DataFrame, rows: list[Review], results: Results) -> pd.DataFrame:
    """`rows` are the frame's, answered. Each is repeated as often as the results have cells for it."""
    places = {(row.sheet, row.line): place for place, row in enumerate(rows)}
    added = list(results.added())
    answered = frame.iloc[[places[row.sheet, row.line] for row, _ in added]].copy()
    for name in results.our_names():
        if name not in frame.columns:
            cells = [ours.get(name) for _, ours in added]
            are_counts = {type(cell) for cell in cells} - {type(None)} == {int}
            answered[name] = pd.Series(cells, dtype="Int64" if are_counts else None).array
    return answered


def _cell(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers
        value = value.tolist()
    if isinstance(value, tuple):
        return list(value)
    return None if pd.api.types.is_scalar(value) and pd.isna(value) else value
