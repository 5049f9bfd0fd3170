"""Arrays kept on disk between commands. What is damaged or cannot be written is simply made again."""

import os
from collections.abc import Callable
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

import numpy as np

from absalab import classroom
from absalab.paths import home, replacing

MOST_BYTES = 2**30

Arrays = dict[str, np.ndarray]


def cached(key: object, make: Callable[[], Arrays]) -> Arrays:
    """`key` must have a `repr` that names all the input of `make`."""
    if classroom.is_on():
        return make()
    path = _folder() / f"{blake2b(repr(key).encode(), digest_size=16).hexdigest()}.npz"
    # A damaged archive fails anywhere in zip or NumPy; its checksums catch the rest.
    with suppress(Exception):
        return _read(path)
    arrays = make()
    with suppress(OSError):
        _write(path, arrays)
    return arrays


def trim() -> None:
    """Deletes the files that have gone unused for longest, down to MOST_BYTES."""
    if classroom.is_on():
        return
    with suppress(OSError):
        files = {path: path.stat() for path in _folder().iterdir()}
        kept = 0
        for path in sorted(files, key=lambda path: -files[path].st_mtime):
            kept += files[path].st_size
            if kept > MOST_BYTES:
                path.unlink()


def _folder() -> Path:
    return home() / "cache" / "reports"


def _read(path: Path) -> Arrays:
    with path.open("rb") as file:
        arrays = dict(np.load(file, allow_pickle=False))
    with suppress(OSError):
        os.utime(path)
    return arrays


def _write(path: Path, arrays: Arrays) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        np.savez(draft, allow_pickle=False, **arrays)
