"""JSON Lines and JSON documents. Each record is read by its own shape."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from absalab.data.columns import SAMPLE_ROWS, Row, named_roles
from absalab.data.draft import Draft
from absalab.data.formats import annotators, records
from absalab.data.formats.rows import RowReader, Table
from absalab.data.source import Source
from absalab.errors import AbsaError

_SHAPES = (
    ("", records.is_nested, records.read_nested),
    ("tagged tokens", records.is_tokens, records.read_tokens),
    ("Label Studio", annotators.is_label_studio, annotators.read_label_studio),
    ("doccano", annotators.is_doccano, annotators.read_doccano),
)
_ARTS_KEY = re.compile(r"_(adv\d)$")

Records = Callable[[], Iterator[tuple[int, Any]]]  # a value, or the AbsaError that stands in for it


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
    return bool(re.match(r'\s*(?:\{\s*["}]|\[\s*[{"\]]|[\[{]\s*$)', source.text))


def read_json_lines(source: Source) -> Iterator[Draft]:
    return _read(source, _lines(source), joined=False, exhaustive=False)


def read_json(source: Source) -> Iterator[Draft]:
    values, keyed = _document(source)
    is_arts = keyed and any(isinstance(value, dict) and "variant" in value for _, value in values())
    # BERT-PT and ARTS, the files keyed by id, leave some of a sentence's terms out.
    return _read(source, values, joined=not is_arts, exhaustive=not keyed)


def json_lines_table(source: Source) -> Table | None:
    return _table(_lines(source))


def json_table(source: Source) -> Table | None:
    return _table(_document(source)[0])


def _load(text: str) -> Any:
    try:
        return json.loads(text, strict=False, parse_constant=lambda _: None)  # NaN is an empty cell
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text else ""
        return AbsaError(f"Not valid JSON at {line}column {error.colno}: {error.msg.removesuffix(' at')}.")
    except (RecursionError, ValueError):
        return AbsaError("The JSON is nested too deeply, or holds too long a number.")


def _lines(source: Source) -> Records:
    return lambda: ((number, _load(line)) for number, line in source.lines())


def _members(document: Row) -> list[Any] | None:
    """The records in an object that is no record itself: keyed by id, wrapped, or column by column."""
    values = list(document.values())
    if values and all(isinstance(value, dict) for value in values) and "data" not in document:
        is_arts = any(map(_ARTS_KEY.search, document))
        return [_arts(key, value) if is_arts else {"id": key} | value for key, value in document.items()]
    if any(isinstance(records.first_of(document, key), str) for key in ("text", "sentence", "review")):
        return None
    if isinstance(document.get("data"), dict) or records.is_tokens(document) or records.is_nested(document):
        return None
    lists = [value for value in values if isinstance(value, list)]
    if len(lists) == 1 and (len(values) == 1 or any(isinstance(item, dict) for item in lists[0])):
        return lists[0]
    if len(lists) == len(values) > 1 and len(set(map(len, lists))) == 1:
        return records.objects(document, "the file")
    return None


def _arts(key: str, record: Row) -> Row:
    variant = _ARTS_KEY.search(key)
    original = record.get("id", _ARTS_KEY.sub("", key))
    return record | {
        "id": key,
        "key": key,
        "original": original,
        "variant": variant[1] if variant else "original",
    }


def _document(source: Source) -> tuple[Records, bool]:
    document = _load(source.text)
    if isinstance(document, AbsaError):
        raise AbsaError(f"{source.receipt.name}: {document}")
    keyed = isinstance(document, dict) and all(isinstance(value, dict) for value in document.values())
    if isinstance(document, dict):
        members = _members(document)
        document = [document] if members is None else members
    values = [{"text": value} if isinstance(value, str) else value for value in document]
    source.receipt.unit, source.receipt.length = "record", len(values)
    return lambda: enumerate(values, 1), keyed


def _is_flat(value: Any) -> bool:
    return isinstance(value, dict) and not any(fits(value) for _, fits, _ in _SHAPES)


def _table(values: Records) -> Table | None:
    """The flat records, if the file begins with some."""
    names = {name: None for _, value in islice(values(), SAMPLE_ROWS) if _is_flat(value) for name in value}
    return Table(list(names), lambda: (item for item in values() if _is_flat(item[1]))) if names else None


def _read(source: Source, values: Records, joined: bool, exhaustive: bool) -> Iterator[Draft]:
    table = _table(values)
    has_text = table and "text" in named_roles(table.names, source.mapping)
    mixed = any(isinstance(value, dict) and not _is_flat(value) for _, value in islice(values(), SAMPLE_ROWS))
    rows = RowReader(table, source) if table and (has_text or not mixed) else None
    container = source.receipt.format

    def drafts() -> Iterator[Draft]:
        for line, value in values():
            with source.receipt.record(line):
                if isinstance(value, AbsaError):
                    raise value
                if not isinstance(value, dict):
                    raise AbsaError("A record must be a JSON object.")
                name, read = next(((name, read) for name, fits, read in _SHAPES if fits(value)), ("", None))
                if name:
                    source.receipt.format = f"{container}, {name}"
                if read is None and rows:
                    yield rows.draft(line, value, joined, exhaustive)
                else:
                    yield (read or records.read_nested)(line, value, source.mapping)

    return rows.mark_incomplete(drafts()) if rows else drafts()
