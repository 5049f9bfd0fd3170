"""Reading one run's folder."""

import json
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from absalab.errors import AbsaError, first_line
from absalab.paths import STARTERS, patiently
from absalab.runs.abilities import abilities_of
from absalab.runs.info import FORMAT, RunInfo
from absalab.tasks.abilities import Abilities

if TYPE_CHECKING:
    import pandas as pd

INFO, WEIGHTS, LOCK, CANCEL = "run.json", "weights.safetensors", ".writer", ".cancel"
CHECKPOINT, FORMER_NAMES = "checkpoint.safetensors", "former-names.txt"
IMPORTED = "imported-"  # begins the recipe of a checkpoint from elsewhere
HUB = "hf:"  # begins its name on the command line
IMPORTED_FOLDER = "model"  # holds that checkpoint, as transformers saves it


@dataclass(frozen=True)
class Run:
    """A run as it stood when it was read. A damaged one counts, so that it can be listed and deleted."""

    folder: Path
    info: RunInfo
    state: str  # the stored state, or "interrupted" or "damaged"
    damage: str = ""

    @classmethod
    def read(cls, folder: Path) -> Self:
        being_written = _has_writer(folder)  # asked first: a writer stores its last state before it lets go
        try:
            stored = json.loads((folder / INFO).read_bytes())
            if stored["format"] > FORMAT:
                raise ValueError(f"its format is {stored['format']}, so it needs a newer ABSA Lab")
            info = RunInfo.model_validate(stored)
        except (OSError, ValueError, KeyError, TypeError) as error:
            state = "running" if being_written else "damaged"
            return cls(folder, RunInfo(recipe=""), state, f"{INFO}: {first_line(error)}")
        weights = f"{IMPORTED_FOLDER}/model.safetensors" if info.recipe.startswith(IMPORTED) else WEIGHTS
        if info.selected_step is not None and not (folder / weights).is_file():
            return cls(folder, info, "damaged", f"{weights} is missing")
        is_interrupted = info.state == "running" and not being_written
        return cls(folder, info, "interrupted" if is_interrupted else info.state)

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def is_starter(self) -> bool:
        return self.folder.parent == STARTERS

    @property
    def can_answer(self) -> bool:
        return self.info.selected_step is not None and self.state not in ("running", "damaged")

    @cached_property
    def abilities(self) -> Abilities:
        """None, if it has no weights to answer with."""
        return abilities_of(self.info) if self.can_answer else Abilities()

    @property
    def is_imported(self) -> bool:
        """Whether it is another's checkpoint, which was not trained here."""
        return self.info.recipe.startswith(IMPORTED)

    @property
    def can_resume(self) -> bool:
        return self.state in ("interrupted", "cancelled", "failed") and bool(self.info.command)

    @property
    def identity(self) -> str:
        """Changes when the name comes to stand for other contents, so it can key a cache."""
        return f"{self.folder} {self.info.created} {self.state} {self.info.selected_step}"

    def steps_taken(self) -> int:
        """Fewer than the planned `info.steps`, if it is still training or was stopped."""
        if self.state == "finished":
            return self.info.steps
        return len(self.table("steps")) if self.state != "damaged" and self.has_table("steps") else 0

    def summary(self) -> dict[str, Any]:
        shown = {"recipe", "data", "preset", "seed", "parent", "encoder", "settings", "metrics", "command"}
        return {
            "name": self.name,
            "state": self.state,
            "starter": self.is_starter,
            **self.info.model_dump(include=shown),
            "warnings": [self.damage] if self.state == "damaged" else self.info.warnings,
        }

    def headline(self) -> str:
        """The main test scores, in a few words."""
        return "; ".join(
            f"{name} {100 * scores[metric]:.1f} on {data}"
            for data, scores in self.info.metrics.items()
            for metric, name in {"f1": "F1", "accuracy": "accuracy"}.items()
            if data != "dev" and metric in scores
        )

    def has_table(self, name: str) -> bool:
        return table_path(self.folder, name).is_file()

    def table(self, name: str) -> "pd.DataFrame":
        import pandas as pd  # here, since it takes longer to import than a sentence takes to answer

        try:
            # In one read: given a path, Arrow takes the size first, and the writer may then replace the file.
            return pd.read_parquet(BytesIO(patiently(table_path(self.folder, name).read_bytes)))
        except (OSError, ValueError) as error:
            raise AbsaError(f"Cannot read {name} of run {self.name!r}: {first_line(error)}") from error

    def seen(self) -> set[int]:
        """The overlap keys of the sentences that it is known to have been trained on."""
        return set() if self.is_imported else set(self.table("seen").overlap_key)

    def require_weights(self) -> None:
        if not self.can_answer:
            raise AbsaError(f"Run {self.name!r} is {self.state}: {self.damage or 'it has no weights'}.")

    def model_files(self) -> list[Path]:
        """Those that loading its model reads."""
        return (
            sorted((self.folder / IMPORTED_FOLDER).iterdir()) if self.is_imported else [self.folder / WEIGHTS]
        )

    def weights(self) -> dict[str, np.ndarray]:
        try:
            return load_file(self.folder / WEIGHTS)
        except (OSError, SafetensorError) as error:
            raise AbsaError(f"Cannot read the weights of run {self.name!r}: {first_line(error)}") from error


def table_path(folder: Path, name: str) -> Path:
    return folder / f"{name}.parquet"


def _has_writer(folder: Path) -> bool:
    """The system frees a lock when its process dies, which no file's contents could promise."""
    if not (folder / LOCK).exists():
        return False
    from filelock import FileLock, Timeout

    try:
        with FileLock(folder / LOCK, timeout=0.05):
            return False
    except Timeout:
        return True
    except OSError:  # a copy on a read-only disk
        return False
