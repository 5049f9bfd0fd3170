"""Predictions as plain lists and dictionaries, which a notebook shows as marked text."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from absalab.data.example import Example

_MOST_SHOWN = 50


class Record(dict[str, Any]):
    answer: "Example | None" = None  # kept apart, since a user's column may have the name of one of our keys

    @classmethod
    def of(cls, fields: Mapping[str, Any], answer: "Example") -> "Record":
        record = cls(fields)
        record.answer = answer
        return record

    def _repr_html_(self) -> str | None:
        return _as_html([self])


class Records(list[Record]):
    def _repr_html_(self) -> str | None:
        return _as_html(self[:_MOST_SHOWN], more=max(len(self) - _MOST_SHOWN, 0))


def _as_html(records: Iterable[object], more: int = 0) -> str | None:
    """None makes the notebook print them as data, as it must once a caller has put in items of their own."""
    from absalab.plots.markup import for_notebook, with_answers

    answers = [getattr(record, "answer", None) for record in records]
    if not answers or None in answers:
        return None
    texts = [with_answers(answer) for answer in answers if answer]
    return for_notebook(texts, f"and {more:,} more" if more else "")
