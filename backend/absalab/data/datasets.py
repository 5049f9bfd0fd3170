"""Files that the user has uploaded, kept byte for byte with what their columns mean."""

import json
import re
import shutil
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from absalab import classroom
from absalab.data import corrections, topic_journal
from absalab.data.mapping import Mapping
from absalab.errors import AbsaError, first_line
from absalab.paths import is_portable, move_folder, remove_folder

PREFIX = "my/"
FORMAT = 1
_INFO, _ORIGINAL = "dataset.json", "original"


class Dataset(NamedTuple):
    file: Path
    mapping: Mapping


def dataset_names() -> list[str]:
    return [PREFIX + info.parent.name for info in sorted(_root().glob(f"[!.]*/{_INFO}"))]


def open_dataset(name: str) -> Dataset:
    folder = _root() / name.removeprefix(PREFIX)
    try:
        info = json.loads((folder / _INFO).read_bytes())
        if info["format"] > FORMAT:
            raise ValueError("it needs a newer ABSA Lab")
        stored = info["mapping"]
        if "header" not in stored and not stored["columns"]:  # the first release found no table in it
            stored["columns"] = {"text": ""}
        return Dataset(folder / _ORIGINAL, Mapping(**stored))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise AbsaError(f"Cannot open the data set {name}: {first_line(error)}") from error


def store_dataset(content: bytes, file_name: str, mapping: Mapping) -> str:
    """Returns its name. The same file with the same mapping is stored once, so it keeps its corrections."""
    classroom.limit(len(content), classroom.MOST_UPLOAD_BYTES, "bytes")
    stem = re.sub(r"[\W_]+", "-", Path(file_name).stem.lower()).strip("-")[:60] or "reviews"
    stem = stem if is_portable(stem) else f"{stem}-data"  # Windows reserves names such as con
    for number in count(1):
        folder = _root() / (stem if number == 1 else f"{stem}-{number}")
        if not folder.exists():
            break
        stored = open_dataset(folder.name)
        if stored.mapping == mapping and stored.file.read_bytes() == content:
            return PREFIX + folder.name
    classroom.require_room(len(dataset_names()))
    draft = folder.with_name(f".{uuid4().hex}")
    draft.mkdir(parents=True)
    try:
        (draft / _ORIGINAL).write_bytes(content)
        info = {"format": FORMAT, "file": file_name, "mapping": asdict(mapping)}
        (draft / _INFO).write_text(json.dumps(info, indent=1), encoding="utf-8")
        move_folder(draft, folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return PREFIX + folder.name


def remove_dataset(name: str) -> None:
    """With the user's labels and topics, so that another file can take the name."""
    if name not in dataset_names():
        raise AbsaError(f"There is no data set {name}. It may have been removed in another tab.")
    remove_folder(_root() / name.removeprefix(PREFIX))
    corrections.forget(name)
    topic_journal.forget(name)


def _root() -> Path:
    return classroom.own_folder() / "datasets"
