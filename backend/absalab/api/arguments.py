"""From a caller's arguments to our own types, and from our notes to warnings."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from absalab.errors import AbsaError, unknown

if TYPE_CHECKING:
    from absalab.data.corpora import Corpus
    from absalab.data.mapping import Mapping
    from absalab.data.receipt import Receipt
    from absalab.data.reviews import Reviews

Data = str | PathLike[str] | Iterable[Any]  # a name, a path, a DataFrame, a Series or records
_SHOWN_NOTES = 5
_AS_ARGUMENTS = {
    "--column": "columns={ROLE: NAME}",
    "--label": "labels={VALUE: POLARITY}",
    "--sheet": "sheet=NAME",
    "--header": "header_row=ROW",
    "--encoding": "encoding=NAME",
    "--complete": "complete=True",
    "--aspect": "aspect=TERM",
    "--given": "given=True",
    "--kind": "kind=KIND",
    "--question": "question=NAME",
}


class Choices(TypedDict, total=False):
    """How the data is read. These are the command line's flags."""

    columns: str | Sequence[str] | dict[str, Any]  # the text column or columns; or a name for each role
    labels: dict[Any, str]
    sheet: str | Sequence[str]
    header_row: int  # from 1; 0 if there is none
    encoding: str
    complete: bool


@contextmanager
def telling() -> Iterator[list[str]]:
    """Notes become warnings at the caller's line. They and errors name arguments beside the flags."""
    notes: list[str] = []
    try:
        yield notes
    except AbsaError as error:
        if (message := _with_arguments(str(error))) == str(error):
            raise
        raise AbsaError(message) from None
    for note in notes:
        warnings.warn(_with_arguments(note), stacklevel=4)


def _with_arguments(message: str) -> str:
    arguments = [argument for flag, argument in _AS_ARGUMENTS.items() if flag in message]
    return f"{message} (In Python: {', '.join(arguments)})" if arguments else message


def receipt_notes(receipt: "Receipt") -> list[str]:
    details = receipt.details(_SHOWN_NOTES)
    return ["\n  ".join([receipt.summary(), *details])] if details else []


def mapping_of(choices: Choices) -> "Mapping":
    from absalab.data.mapping import Mapping

    for key in choices.keys() - Choices.__annotations__.keys():
        raise unknown("argument", key, Choices.__annotations__)
    given = choices.get("columns")
    columns = given if isinstance(given, dict) else {} if given is None else {"text": given}
    return Mapping.from_options(
        [f"{role}={name}" for role, names in columns.items() for name in _listed(names) or [""]],
        [f"{label}={meaning}" for label, meaning in (choices.get("labels") or {}).items()],
        _listed(choices.get("sheet")),
        choices.get("header_row"),
        choices.get("encoding"),
        choices.get("complete", False),
    )


def _listed(value: object) -> list[str]:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [str(item) for item in value]
    return [] if value is None else [str(value)]


def reviews_of(data: Data | None, mapping: "Mapping") -> "Reviews":
    from absalab import classroom
    from absalab.data import frames, readers
    from absalab.data.example import require_short
    from absalab.data.reviews import open_reviews, reviews_in

    if isinstance(data, PathLike):
        classroom.forbid("open files on the server")
        return open_reviews(readers.load(Path(data)), Path(data).name, mapping)
    if isinstance(data, str):
        require_short(data)
    return reviews_in(frames.rows_of(data), mapping, "The data", frames.column_names(data))


def corpus_from(data: Data, mapping: "Mapping") -> "Corpus":
    from absalab.data.corpora import corpus_of, open_corpus

    if isinstance(data, str | PathLike):
        return open_corpus(fspath(data), mapping)
    from absalab.data import frames, readers

    return corpus_of(readers.read_bytes(frames.as_json(data), "The data", mapping))
