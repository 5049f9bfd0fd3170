"""A list that waits on disk."""

import pickle
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import Generic, Self, TypeVar

Item = TypeVar("Item")


class Spool(Generic[Item]):
    """Filled first, then read as often as needed. Only this process ever sees the file."""

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        self._sizes: list[int] = []  # of the batches that are written whole

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def extend(self, batch: list[Item]) -> None:
        pickle.dump(batch, self._file)
        self._sizes.append(len(batch))

    def __len__(self) -> int:
        return sum(self._sizes)

    def __iter__(self) -> Iterator[Item]:
        self._file.seek(0)
        for _ in self._sizes:
            yield from pickle.load(self._file)
