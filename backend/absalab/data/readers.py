"""Files to examples. The format is told by content, and every read gives a receipt."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from absalab import classroom
from absalab.data.example import CONFLICT, Example
from absalab.data.formats import FORMATS, Format
from absalab.data.mapping import Mapping
from absalab.data.receipt import Note, Receipt
from absalab.data.regroup import regroup
from absalab.data.source import Source
from absalab.errors import AbsaError

MAX_BYTES = 200_000_000


class Reading(NamedTuple):
    examples: list[Example]
    receipt: Receipt


def read_file(path: str | Path, mapping: Mapping | None = None) -> Reading:
    examples, receipt = stream_file(path, mapping)
    return Reading(list(examples), receipt)


def read_bytes(content: bytes, name: str, mapping: Mapping | None = None) -> Reading:
    classroom.limit(len(content), classroom.MOST_UPLOAD_BYTES, "bytes")
    source, format = identify(content, name, mapping)
    return Reading(list(examples_of(source, format)), source.receipt)


def stream_file(path: str | Path, mapping: Mapping | None = None) -> tuple[Iterator[Example], Receipt]:
    """Examples are made as they are taken, except where a format spreads one text over several records."""
    source, format = identify(load(Path(path)), Path(path).name, mapping)
    return examples_of(source, format), source.receipt


def load(path: Path) -> bytes:
    try:
        with path.expanduser().open("rb") as file:
            _check_size(path.expanduser().stat().st_size, path.name)
            return file.read() if file.seekable() else file.read(MAX_BYTES + 1)  # a pipe has no size
    except OSError as error:
        raise AbsaError(f"Cannot read {path}: {error.strerror}.") from error


def identify(content: bytes, name: str, mapping: Mapping | None) -> tuple[Source, Format]:
    _check_size(len(content), name)
    source = Source(content, mapping or Mapping(), Receipt(name))
    format = next(format for format in FORMATS if format.matches(source))
    source.receipt.format = format.name
    if source.mapping.columns.get("text") == "":  # which says only that the file is no CSV
        columns = {role: name for role, name in source.mapping.columns.items() if role != "text"}
        source.mapping = replace(source.mapping, columns=columns)
    return source, format


def examples_of(source: Source, format: Format) -> Iterator[Example]:
    receipt = source.receipt
    receipt.counts.update(texts=0, aspects=0, categories=0)
    for draft in regroup(format.read(source)):
        if source.mapping.complete and not draft.aspects:
            draft.fields["exhaustive"] = True
        example = draft.finish()
        receipt.position = draft.line
        receipt.repaired += [Note(*repair) for repair in draft.repairs]
        count(example, receipt)
        yield example
    receipt.position = receipt.length
    if not receipt.counts["texts"]:
        raise nothing_to_read(receipt)


def nothing_to_read(receipt: Receipt) -> AbsaError:
    first = min(receipt.skipped, default=None)
    cause = f"; {receipt.unit} {first.line}: {first.reason}" if first else "."
    return AbsaError(f"{receipt.name} ({receipt.format}) has no readable text{cause}")


def count(example: Example, receipt: Receipt) -> None:
    counts = receipt.counts
    counts["texts"] += 1
    counts["aspects"] += len(example.aspects)
    counts["categories"] += len(example.categories)
    polarities = [aspect.polarity for aspect in example.aspects]
    polarities += [category.polarity for category in example.categories]
    counts["conflict labels"] += polarities.count(CONFLICT)


def _check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise AbsaError(
            f"{name} is over the limit of {MAX_BYTES // 1_000_000} MB; split it into smaller files."
        )
