"""JSON Lines and JSON documents as tables: a record is a row, and its keys are columns."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from absalab.data.columns import named_roles
from absalab.data.formats import records
from absalab.data.mapping import Mapping, name_key
from absalab.data.receipt import Note
from absalab.data.source import Source
from absalab.data.table import Row, Table
from absalab.errors import AbsaError

_ARTS_KEY = re.compile(r"_(adv\d)$")
_FLOAT_DIGITS = 17
_TEXT_KEYS = ("text", "sentence", "review", "rawwords")

Values = Callable[[], Iterator[tuple[int, Any]]]  # a value, or the AbsaError that stands in for it


def is_json_lines(source: Source) -> bool:
    head = source.head
    if len(head) == 1:
        value = _load(head[0]) if head[0].startswith("{") else None
        return isinstance(value, dict) and _members(value) is None
    if head[0].startswith("[") or head[0].endswith(("{", "[")):
        return False
    whole = [line.startswith("{") and isinstance(_load(line), dict) for line in head]
    return whole[0] or (any(whole) and source.mostly(lambda line: line.startswith("{")))


def is_json(source: Source) -> bool:
    return bool(re.match(r'\s*(?:\{\s*["}]|\[\s*(?:[{"\]]|null\b|\[\s*["\d-])|[\[{]\s*$)', source.text))


def json_lines_tables(source: Source) -> list[Table]:
    table = _table(lambda: ((number, _load(line)) for number, line in source.lines()), source)
    table.joins_rows = table.marks_all_terms = False
    return [table]


def json_tables(source: Source) -> list[Table]:
    document = _load(source.text)
    if isinstance(document, AbsaError):
        raise AbsaError(f"{source.receipt.name}: {document}")
    is_keyed = isinstance(document, dict) and _is_keyed(document)
    if isinstance(document, dict):
        members = _members(document)
        document = [document] if members is None else members
    values = list(map(_as_record, document))
    source.receipt.unit, source.receipt.length = "record", len(values)
    table = _table(lambda: enumerate(values, 1), source)
    # BERT-PT and ARTS, the files keyed by id, leave some of a sentence's terms out.
    table.joins_rows, table.marks_all_terms = not (is_keyed and "variant" in table.names), not is_keyed
    return [table]


def _as_record(value: Any) -> Any:
    if isinstance(value, list):
        return {f"column {place}": cell for place, cell in enumerate(value, 1)}
    return {"text": value} if isinstance(value, str | None) else value


def _table(values: Values, source: Source) -> Table:
    names: dict[str, None] = {}
    for line, value in values():
        if isinstance(value, dict):
            names |= dict.fromkeys(_row(value))
        else:
            reason = str(value) if isinstance(value, AbsaError) else "A record must be a JSON object."
            source.receipt.skipped.append(Note(line, reason))
    return Table(list(names), lambda: ((n, _row(value)) for n, value in values() if isinstance(value, dict)))


def _row(record: Row) -> Row:
    """Label Studio keeps the user's columns under `data`."""
    if not isinstance(record.get("data"), dict) or "text" in record:
        return record
    rest = {name: value for name, value in record.items() if name != "data"}
    untouched: Row = {} if "completions" in rest else {"annotations": []}
    return untouched | rest | record["data"]


def _load(text: str) -> Any:
    try:
        return json.loads(text, strict=False, parse_constant=_constant, parse_float=_float)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text else ""
        return AbsaError(f"Not valid JSON at {line}column {error.colno}: {error.msg.removesuffix(' at')}.")
    except (RecursionError, ValueError):
        return AbsaError("The JSON is nested too deeply, or holds too long a number.")


def _constant(name: str) -> str | None:
    """NaN is an empty cell. Infinity, which strict JSON lacks too, stays as a word."""
    return None if name == "NaN" else name


def _float(digits: str) -> float | str:
    """A number that a float would shorten stays as text."""
    if len(digits) <= _FLOAT_DIGITS:
        return float(digits)
    significant = re.sub(r"\D", "", digits.lower().partition("e")[0]).strip("0")
    return digits if len(significant) > _FLOAT_DIGITS else float(digits)


def _members(document: Row) -> list[Any] | None:
    """The records in an object that is no record itself: keyed by id, wrapped, or column by column."""
    values = list(document.values())
    if _is_keyed(document):
        is_arts = any(map(_ARTS_KEY.search, document))
        return [_arts(key, value) if is_arts else {"id": key} | value for key, value in document.items()]
    if _is_by_column(document):
        is_counted = list(values[0]) == list(map(str, range(len(values[0]))))
        return [
            ({} if is_counted else {"index": key}) | {name: cells[key] for name, cells in document.items()}
            for key in values[0]
        ]
    if (
        document.keys() - {"index"} == {"columns", "data"}
        and _are_lists(values)
        and _are_lists(document["data"])
    ):
        return [dict(zip(map(str, document["columns"]), cells, strict=False)) for cells in document["data"]]
    if any(name_key(key) in _TEXT_KEYS and isinstance(value, str) for key, value in document.items()):
        return None
    if isinstance(document.get("data"), dict) or records.is_tokens(document) or records.is_nested(document):
        return None
    lists = [value for value in values if isinstance(value, list)]
    if len(lists) == 1 and (len(values) == 1 or any(isinstance(item, dict) for item in lists[0])):
        return lists[0]
    if len(lists) == len(values) > 1 and len(set(map(len, lists))) == 1:
        return records.objects(document, "the file")
    return None


def _are_lists(values: list[Any]) -> bool:
    return all(isinstance(value, list) for value in values)


def _is_by_column(document: Row) -> bool:
    """As pandas writes a frame: each column is an object, keyed by the index."""
    columns = list(document.values())
    if not columns or not all(
        isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns
    ):
        return False
    names_text = [("text" in named_roles(keys, Mapping())) for keys in (document, columns[0])]
    return all(key.isdigit() for key in columns[0]) or names_text == [True, False]


def _is_keyed(document: Row) -> bool:
    are_objects = bool(document) and all(isinstance(value, dict) for value in document.values())
    return are_objects and "data" not in document and not _is_by_column(document)


def _arts(key: str, record: Row) -> Row:
    variant = _ARTS_KEY.search(key)
    original = record.get("id", _ARTS_KEY.sub("", key))
    return record | {
        "id": key,
        "key": key,
        "original": original,
        "variant": variant[1] if variant else "original",
    }
