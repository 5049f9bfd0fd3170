"""A trial is what a study keeps of one run: how it was made, and each test sentence's part in its scores."""

import json
import lzma
from collections.abc import Iterable
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError

from absalab.paths import home, replacing
from absalab.studies.declaration import Setup

FORMAT = 1
SHIPPED = Path(__file__).with_name("results")
ARCHIVE = ".jsonl.xz"  # many trials in one file, as they ship
_KEY = np.dtype("<u4")

Tallies = list[list[list[int | float]]]  # [classes, 2, sentences], as `Task.tally` defines them


class Trial(BaseModel):
    format: int = FORMAT
    command: str
    recipe: str
    preset: str
    data: tuple[str, ...]
    seed: int
    settings: dict[str, Any]
    changed: list[str]  # the settings that are not the preset's
    contents: dict[str, str]  # a hash of each data set, the tested ones too
    state: str  # a collapsed run counts, with the scores that it got
    hardware: str
    versions: dict[str, str]
    seconds: float
    headline: str
    dev: float
    epochs: dict[str, list[float]]
    measures: dict[str, dict[str, Tallies]]  # by test set, then by name
    folds: int = 0  # if set, each sentence of the data was scored by the fold that left it out
    sentences: dict[str, str] = {}  # by test set: a short hash of each sentence, as `pack_keys` writes them
    gradients: dict[str, list[Any]] = {}  # a tagger's, as the columns of `gradient_summary`

    def is_of(self, setup: Setup) -> bool:
        return (
            (self.recipe, self.preset, self.data) == (setup.recipe, setup.preset, setup.data)
            and self.folds == setup.folds
            and setup.test in self.measures
            and setup.settings.keys() >= set(self.changed)
            and setup.settings.items() <= self.settings.items()
        )

    def has_measures(self, test: str, names: Iterable[str]) -> bool:
        """A trial that an earlier release made may lack one."""
        return self.measures[test].keys() >= set(names)

    def tallies(self, test: str, measure: str) -> np.ndarray:
        return np.array(self.measures[test][measure], dtype=float)

    def sentence_keys(self, test: str) -> np.ndarray | None:
        """Equal for a sentence that two test sets share. Older trials have none."""
        packed = self.sentences.get(test)
        return np.frombuffer(bytes.fromhex(packed), _KEY) if packed else None

    @property
    def name(self) -> str:
        """The same for any two trials of one setup and seed."""
        changes = {key: self.settings[key] for key in self.changed}
        folds = [self.folds] if self.folds else []
        setup = json.dumps([self.preset, self.data, changes, sorted(self.measures), *folds], sort_keys=True)
        return f"{self.recipe}-{blake2b(setup.encode(), digest_size=5).hexdigest()}-{self.seed}"

    def save(self) -> None:
        users_folder().mkdir(parents=True, exist_ok=True)
        with replacing(users_folder() / f"{self.name}.json") as draft:
            draft.write_text(self.model_dump_json() + "\n", encoding="utf-8")


def pack_keys(overlap_keys: Iterable[int]) -> str:
    return np.fromiter(overlap_keys, np.int64).astype(_KEY).tobytes().hex()


def users_folder() -> Path:
    return home() / "trials"


def read_trials(folder: Path) -> list[Trial]:
    """The oldest first. One that is damaged, or from a newer release, counts as not run."""
    archives = [lzma.decompress(path.read_bytes()) for path in sorted(folder.glob(f"*{ARCHIVE}"))]
    files = sorted(folder.glob("[!.]*.json"), key=lambda path: path.stat().st_mtime_ns)
    records = [line for archive in archives for line in archive.splitlines()]
    records += [path.read_bytes() for path in files]
    found = []
    for record in records:
        try:
            found.append(Trial.model_validate_json(record))
        except ValidationError:
            continue
    return [trial for trial in found if trial.format <= FORMAT]


def by_seed(trials: Iterable[Trial], setup: Setup) -> dict[int, Trial]:
    return {trial.seed: trial for trial in trials if trial.is_of(setup)}
