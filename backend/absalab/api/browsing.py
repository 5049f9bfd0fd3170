"""Reading data and listing runs from Python."""

from typing import Any, Unpack

from absalab.api.arguments import Choices, Data, corpus_from, mapping_of, receipt_notes, telling


def read(data: Data, split: str | None = None, **choices: Unpack[Choices]) -> list[dict[str, Any]]:
    """The labelled records of the test split, or of the whole of a single file or of rows."""
    from absalab.data.jsonl import to_record

    with telling() as notes:
        examples, receipt = corpus_from(data, mapping_of(choices)).scored(split)
        notes += receipt_notes(receipt)
    return [to_record(example) for example in examples]


def runs() -> list[dict[str, Any]]:
    """The starter runs and the user's own, as `absalab runs --json` prints them."""
    from absalab.runs.store import list_runs

    return [run.summary() for run in list_runs()]
