"""A column of a table, or a key of JSON records, that holds each text's list of opinions."""

from collections.abc import Sequence
from typing import Any

from absalab.data.columns import named_roles
from absalab.data.formats import opinion_objects, records
from absalab.data.formats.field_order import chosen_fields
from absalab.data.mapping import NO_LABEL, Mapping, name_key
from absalab.data.table import Row, is_blank

_OPINION_WORDS = "opinions"  # BARTABSA lists them beside `aspects`, in the same order
_KEYS_OF_PAIRS = ("label", "labels", "entities", "cats", "aspects", "aspectterms")  # other readers'


def find_column(sample: Sequence[Row], mapping: Mapping) -> str | None:
    """None too where the records have their labels in another shape."""
    spellings = mapping.with_other_spellings()
    names = list(dict.fromkeys(name for record in sample for name in record))
    column = next((name for name in names if _holds_opinions(name, sample, spellings)), None)
    if column is None:
        return None
    others = [{name: cell for name, cell in record.items() if name != column} for record in sample]
    if any(records.is_nested(record) or records.is_tokens(record) for record in others):
        return None
    given = {role for role in ("aspect", "category") if role in mapping.columns}
    if given - chosen_fields(mapping).keys():
        return None
    terms = named_roles([name for name in names if name != column], Mapping()).get("aspect", "")
    is_flat = any(isinstance(record.get(terms), str) and record[terms] for record in sample)
    return None if is_flat else column


def opinions_in(record: Row, column: str) -> list[Any] | None:
    """None where the cell is no list."""
    items = record.get(column)
    if not isinstance(items, list):
        return None
    words = _words_beside(record, column)
    if not words:
        return items
    return [item | {"opinion": phrase} for item, phrase in zip(items, words, strict=True)]


def used_keys(record: Row, column: str) -> set[str]:
    return {column, _OPINION_WORDS} if _words_beside(record, column) else {column}


def _words_beside(record: Row, column: str) -> list[Any]:
    items, words = record.get(column), record.get(_OPINION_WORDS)
    if column == _OPINION_WORDS or not (isinstance(items, list) and isinstance(words, list)):
        return []
    are_parallel = len(items) == len(words) and all(isinstance(item, dict) for item in (*items, *words))
    return words if are_parallel else []


def _holds_opinions(name: str, sample: Sequence[Row], mapping: Mapping) -> bool:
    cells = [record[name] for record in sample if not is_blank(record.get(name))]
    items = [item for cell in cells if isinstance(cell, list) for item in cell]
    return 2 * sum(_is_opinion(item, name, mapping) for item in items) > len(items)


def _is_opinion(item: Any, column: str, mapping: Mapping) -> bool:
    if isinstance(item, dict):
        if column not in records.LABEL_KEYS:
            return opinion_objects.is_opinion(item)
        return opinion_objects.has_words(item) or isinstance(item.get("term"), list)  # which ours never has
    if not isinstance(item, list) or not item or isinstance(item[0], int | float):  # doccano's offsets
        return False
    if len(item) == 2 and name_key(column) in _KEYS_OF_PAIRS:
        return False
    is_judged = any(
        mapping.meaning(field) not in (None, NO_LABEL) for field in item if isinstance(field, str)
    )
    has_names = any(isinstance(field, str | list) for field in item)
    is_coded = len(item) > 2 and has_names and any(field in (-1, 0, 1, 2) for field in item)
    return 2 <= len(item) <= 4 and (is_judged or is_coded)
