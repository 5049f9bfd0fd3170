"""Files that take long to make and can always be made again. Deleting any of them loses nothing."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar
from uuid import uuid4

from absalab.paths import home

MOST_BYTES = 3 * 10**9  # beyond this, the entries that were used longest ago go
_SIZES = "sizes.json"

Files = Mapping[str, Path | bytes]  # by name: in the cache, or else in memory
Loaded = TypeVar("Loaded")


def cache_folder() -> Path:
    return home() / "cache" / "serving"


def entry_name(kind: str, made_from: Iterable[str | bytes]) -> str:
    """It changes with anything that the entry is made from, so a stale entry is never found."""
    digests = [hashlib.sha256(part.encode() if isinstance(part, str) else part) for part in made_from]
    return f"{kind}-{hashlib.sha256(b''.join(digest.digest() for digest in digests)).hexdigest()[:24]}"


def is_cached(name: str) -> bool:
    return _whole_files(cache_folder() / name) is not None


def cached(name: str, make: Callable[[], Mapping[str, bytes]], load: Callable[[Files], Loaded]) -> Loaded:
    """Loads the entry. One that is missing or damaged is made, and kept if the disk allows it."""
    entry = cache_folder() / name
    loaded = _load_entry(entry, load)
    if loaded is not None:
        return loaded
    made = make()
    with suppress(OSError):
        _store(entry, made)
        _make_room(entry)
    loaded = _load_entry(entry, load)  # a file can be mapped into memory, and need not be held there
    return load(made) if loaded is None else loaded


def content(file: Path | bytes) -> bytes:
    return file.read_bytes() if isinstance(file, Path) else file


def _load_entry(entry: Path, load: Callable[[Files], Loaded]) -> Loaded | None:
    files = _whole_files(entry)
    if files is None:
        return None
    with suppress(OSError):
        os.utime(entry)
    try:
        return load(files)
    except Exception:  # a damaged file raises whatever its parser does
        return None


def _whole_files(entry: Path) -> dict[str, Path] | None:
    try:
        sizes = dict(json.loads((entry / _SIZES).read_bytes()))
        is_whole = all((entry / name).stat().st_size == size for name, size in sizes.items())
    except (OSError, ValueError, TypeError):
        return None
    return {name: entry / name for name in sizes} if is_whole else None


def _store(entry: Path, files: Mapping[str, bytes]) -> None:
    """The entry appears whole, by a rename. So of two processes that make it at once, either may win."""
    draft = entry.with_name(f".{uuid4().hex[:8]}.{entry.name}")
    try:
        draft.mkdir(parents=True)
        for name, data in files.items():
            (draft / name).write_bytes(data)
        (draft / _SIZES).write_bytes(json.dumps({name: len(data) for name, data in files.items()}).encode())
        shutil.rmtree(entry, ignore_errors=True)
        draft.rename(entry)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _make_room(newest: Path) -> None:
    """The draft of a process that was killed counts as an entry, and goes in its turn."""
    total = 0
    for entry in sorted(newest.parent.iterdir(), key=lambda entry: -entry.stat().st_mtime_ns):
        total += sum(file.stat().st_size for file in entry.glob("*"))
        if total > MOST_BYTES and entry != newest:
            shutil.rmtree(entry, ignore_errors=True)
