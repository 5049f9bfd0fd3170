"""Writing one run's folder."""

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from time import monotonic, process_time
from types import TracebackType
from typing import Any, Self

import numpy as np
import pandas as pd
from filelock import FileLock
from safetensors.numpy import save

from absalab.errors import AbsaError, first_line
from absalab.paths import replacing
from absalab.runs.info import RunInfo
from absalab.runs.run import CANCEL, INFO, LOCK, WEIGHTS, table_path
from absalab.runs.store import folder_for


class RunWriter:
    """The run's only writer. As a context it claims the name, and on leaving it records how the run ended."""

    def __init__(self, place: str | Path, info: RunInfo) -> None:
        """`place` is a name among the user's runs, or a folder anywhere."""
        self.folder = place if isinstance(place, Path) else folder_for(place)
        self.info = info
        self._lock = FileLock(self.folder / LOCK)

    def __enter__(self) -> Self:
        try:
            self.folder.mkdir(parents=True)
        except OSError as error:
            raise AbsaError(f"Cannot make the run {self.folder.name!r}: {first_line(error)}") from error
        self._lock.acquire()
        self._started = monotonic(), process_time()
        self.update(created=datetime.now(UTC).isoformat(timespec="milliseconds"))
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        try:
            if isinstance(error, Exception):
                self.update(state="failed", warnings=[*self.info.warnings, first_line(error)])
            elif self.info.state == "running":
                self.update(state="cancelled" if error else "finished")
        finally:
            self._lock.release()
            for marker in (LOCK, CANCEL):
                (self.folder / marker).unlink(missing_ok=True)

    @property
    def cancelled(self) -> bool:
        return (self.folder / CANCEL).exists()

    def update(self, **changes: Any) -> None:
        changes["seconds"] = round(monotonic() - self._started[0], 1)
        changes["processor_seconds"] = round(process_time() - self._started[1], 1)
        self.info = self.info.model_copy(update=changes)
        with replacing(self.folder / INFO) as draft:
            draft.write_text(self.info.model_dump_json(indent=1) + "\n", encoding="utf-8")

    def write_table(self, name: str, table: pd.DataFrame, encodings: Mapping[str, str] | None = None) -> None:
        with replacing(table_path(self.folder, name)) as draft:
            table.to_parquet(
                draft,
                index=False,
                compression="zstd",
                compression_level=15,
                use_dictionary=False,
                column_encoding=encodings and dict(encodings),
            )

    def write_weights(self, weights: Mapping[str, np.ndarray]) -> None:
        """In float16, at half the size. A run's scores are measured on the weights as stored."""
        with replacing(self.folder / WEIGHTS) as draft:
            draft.write_bytes(save({name: array.astype(np.float16) for name, array in weights.items()}))
