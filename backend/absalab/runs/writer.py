"""Writing one run's folder."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic, process_time
from types import TracebackType
from typing import Any, Self

import numpy as np
import pandas as pd
from filelock import FileLock, Timeout
from safetensors.numpy import save

from absalab import classroom
from absalab.errors import AbsaError, first_line
from absalab.paths import patiently, replacing
from absalab.runs.info import RunInfo
from absalab.runs.run import CANCEL, INFO, LOCK, WEIGHTS, table_path
from absalab.runs.store import folder_for


class RunWriter:
    """The run's only writer. As a context it claims the name, and on leaving it records how the run ended."""

    def __init__(self, place: str | Path, info: RunInfo, before: RunInfo | None = None) -> None:
        """`place` is a name among the user's runs, or a folder anywhere. `before` is for a resumed run."""
        classroom.forbid("write a run")
        self.folder = place if isinstance(place, Path) else folder_for(place)
        self.info = info.model_copy(update={"created": datetime.now(UTC).isoformat(timespec="milliseconds")})
        self._is_new, spent = before is None, before or info
        self._started = monotonic() - spent.seconds, process_time() - spent.processor_seconds
        self._lock = FileLock(self.folder / LOCK, timeout=1)

    def __enter__(self) -> Self:
        try:
            if self._is_new:
                self._claim()
            self._lock.acquire()
        except Timeout as error:
            raise AbsaError(f"Another job is writing the run {self.folder.name!r}.") from error
        except OSError as error:
            cause = "another job has taken its name" if self.folder.exists() else first_line(error)
            raise AbsaError(f"Cannot make the run {self.folder.name!r}: {cause}.") from error
        try:
            for leftover in self.folder.glob(".*"):
                if leftover.name != LOCK:
                    patiently(leftover.unlink)
            self.update()
        except OSError:
            self._lock.release()
            raise
        return self

    def _claim(self) -> None:
        """The folder appears with its description in it, so that no moment of death leaves it damaged."""
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=self.folder.parent) as scratch:
            (draft := Path(scratch, "run")).mkdir()
            (draft / INFO).write_text(self.info.model_dump_json(), encoding="utf-8")
            patiently(partial(draft.rename, self.folder))

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        try:
            if isinstance(error, Exception):
                with suppress(OSError):  # on a full disk it stays "running", and so reads as interrupted
                    self.update(state="failed", warnings=[*self.info.warnings, first_line(error)])
            elif self.info.state == "running":
                self.update(state="cancelled" if error else "finished")
        finally:
            self._lock.release()
            for marker in (LOCK, CANCEL):
                with suppress(PermissionError):  # on Windows, a reader may be trying the lock just now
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
