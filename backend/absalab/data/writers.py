"""Examples to files. Each call returns one line for each kind of thing that the format could not hold."""

import io
import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from absalab.data.example import Example
from absalab.data.exports import sheets, texts
from absalab.errors import AbsaError, unknown
from absalab.paths import is_locked, replacing

BACKUP = ".bak"
_PARTS: dict[str, Callable[[Example], int]] = {
    "categories": lambda example: (
        len(example.categories) + sum(bool(aspect.category) for aspect in example.aspects)
    ),
    "opinion words": lambda example: sum(bool(opinion.words) for opinion in example.opinions),
    "opinions with no term": lambda example: len(example.opinions_without_term),
    "the separate labels of a term's opinions": lambda example: sum(
        (opinion.polarity, opinion.category) != (aspect.polarity, aspect.category)
        for aspect in example.aspects
        for opinion in aspect.opinions
    ),
    "probabilities": lambda example: (
        sum(bool(aspect.probabilities) for aspect in example.aspects)
        + sum(bool(category.probabilities) for category in example.categories)
    ),
    "sentiments of whole texts": lambda example: bool(example.sentiment),
    "soft labels": lambda example: bool(example.soft_sentiment),
    "parses and trees": lambda example: bool(example.heads or example.tree),
    "cells of your own columns": lambda example: len(example.extra),
    "ids": lambda example: bool(example.id),
}
_IN_SHEETS = ("categories", "probabilities", "sentiments of whole texts", "cells of your own columns", "ids")


class Writer(NamedTuple):
    title: str
    suffixes: tuple[str, ...]  # the first is the usual one
    mime: str
    write: Callable[[Iterable[Example], BinaryIO, Counter[str]], None]
    holds: tuple[str, ...]  # of _PARTS; every format holds texts, spans and polarities


_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
WRITERS = {
    "jsonl": Writer(
        "JSON Lines", (".jsonl", ".json"), "application/jsonl", texts.write_json_lines, (*_PARTS,)
    ),
    "csv": Writer("CSV", (".csv",), "text/csv", sheets.write_csv, _IN_SHEETS),
    "xlsx": Writer("Excel", (".xlsx",), _XLSX, sheets.write_excel, _IN_SHEETS),
    "xml": Writer("SemEval XML", (".xml",), "application/xml", texts.write_xml, ("categories", "ids")),
    "raw": Writer("Three-line $T$", (".raw", ".txt"), "text/plain", texts.write_placeholder, ()),
}


def write(examples: Iterable[Example], file: BinaryIO, format: str) -> list[str]:
    writer = _writer(format)
    lost: Counter[str] = Counter()

    def counted() -> Iterator[Example]:
        for example in examples:
            lost.update({part: size(example) for part, size in _PARTS.items() if part not in writer.holds})
            yield example

    writer.write(counted(), file, lost)
    return losses(format, lost)


def losses(format: str, lost: Counter[str]) -> list[str]:
    title = _writer(format).title
    return [f"{title} cannot hold {what} ({number:,})." for what, number in lost.items() if number]


def write_bytes(examples: Iterable[Example], format: str) -> tuple[bytes, list[str]]:
    buffer = io.BytesIO()
    losses = write(examples, buffer, format)
    return buffer.getvalue(), losses


def write_file(examples: Iterable[Example], path: Path, format: str | None = None) -> list[str]:
    """The format defaults to that of the name's ending."""
    chosen = format or format_of(path)
    return save(path, lambda file: write(examples, file, chosen))


def save(path: Path, fill: Callable[[BinaryIO], list[str]]) -> list[str]:
    """Failure leaves an old file as it was, and success a copy of it. Returns what to tell the user."""
    require_writable(path)
    try:
        with replacing(path) as draft:
            with draft.open("wb") as file:
                notes = fill(file)
            if path.is_file() and path.stat().st_size:
                with replacing(backup_of(path)) as copy:
                    shutil.copy2(path, copy)
                notes.append(f"{path} existed; its old content is now in {backup_of(path)}.")
    except OSError as error:
        raise AbsaError(f"Cannot write {path}: {error.strerror}.") from error
    return notes


def backup_of(path: Path) -> Path:
    return path.with_name(path.name + BACKUP)


def require_writable(path: Path, read: Iterable[Path] = ()) -> None:
    """`read` are the files that the work starts from."""
    if path.is_dir():
        raise AbsaError(f"Cannot write {path}: it is a folder.")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise AbsaError(f"Cannot write {path}: its folder is missing or read-only.")
    if is_locked(path):
        raise AbsaError(f"Cannot write {path}: another program, such as Excel, has it open. Close it first.")
    for file in read:
        for target in (path, backup_of(path)) if path.exists() else ():
            if target.exists() and file.exists() and target.samefile(file):
                raise AbsaError(f"{target} is the file being read; give --out another name.")


def format_of(path: Path) -> str:
    for format, writer in WRITERS.items():
        if path.suffix.lower() in writer.suffixes:
            return format
    endings = ", ".join(writer.suffixes[0] for writer in WRITERS.values())
    raise AbsaError(f"Cannot tell which format {path.name} should have; end its name with one of {endings}.")


def _writer(format: str) -> Writer:
    if format.lower() not in WRITERS:
        raise unknown("format", format, WRITERS)
    return WRITERS[format.lower()]
