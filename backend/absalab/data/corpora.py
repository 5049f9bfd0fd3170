"""Whatever `--data` can name, as train, dev and test splits."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path

from absalab import classroom
from absalab.data import corrections, datasets, downloads
from absalab.data.catalogue import ALIASES, CATALOGUE
from absalab.data.example import Example
from absalab.data.mapping import Mapping
from absalab.data.readers import Reading, count, read_file
from absalab.data.writers import BACKUP
from absalab.errors import AbsaError, unknown

SAMPLE = "sample"
SPLITS = ("train", "dev", "test")
CORRECTED = "+corrections"  # after the name of a corpus; an uploaded data set always has its corrections

_SAMPLE_CREDIT = "Model-written and model-labelled for this project; not a benchmark"
_WHOLE = "whole"  # the key of a single file, which is all three splits
_SPLIT_OF_TENTH = ("train",) * 7 + ("dev",) + ("test",) * 2
_FILE_NAMES = {"train": "train|training", "dev": "dev|val|valid|validation", "test": "test"}


@dataclass
class Corpus:
    """Files are read when first needed, and once. Corrections are laid over them afresh each time."""

    name: str
    files: dict[str, str | Path]  # by split; a str is a file of the catalogue, which may need fetching
    named: bool = False
    credit: str = ""
    mapping: Mapping | None = None
    corrected: bool = False
    _readings: dict[str, Reading] = field(default_factory=dict, repr=False, compare=False)

    @property
    def single_file(self) -> bool:
        return _WHOLE in self.files

    @property
    def plain_name(self) -> str:
        """The name under which its corrections are kept."""
        return self.name.removesuffix(CORRECTED)

    @property
    def splits(self) -> tuple[str, ...]:
        given = {*self.files, "dev"} if "train" in self.files else set(self.files)
        return tuple(split for split in SPLITS if split in given or self.single_file)

    @property
    def available(self) -> bool:
        """Whether every file is here, so that nothing has to be downloaded."""
        return all(isinstance(file, Path) or downloads.find(file) for file in self.files.values())

    def fetch(self) -> list[Path]:
        return [self._path(key) for key in self.files]

    def read(self, split: str) -> Reading:
        if split not in self.splits:
            raise AbsaError(f"{self.name} has no split {split!r}. Choose from: {', '.join(self.splits)}.")
        if self.single_file:
            # By the text alone, so that no text changes sides when rows are added or labels corrected.
            whole = self._file(_WHOLE)
            return _part(whole, split, lambda example: _SPLIT_OF_TENTH[example.overlap_key % 10] == split)
        if split == "test" or "dev" in self.files:
            return self._file(split)
        train = self._file("train")
        keys = sorted({example.overlap_key for example in train.examples})  # a hash: a fixed shuffle
        dev = set(keys[: max(round(len(keys) / 10), min(1, len(keys) - 1))])
        return _part(train, split, lambda example: (example.overlap_key in dev) == (split == "dev"))

    def examples(self, split: str) -> list[Example]:
        return list(self.read(split).examples)

    def scored(self, split: str | None = None) -> Reading:
        """The split named; else the test split, or the whole of a single file."""
        return self._file(_WHOLE) if split is None and self.single_file else self.read(split or "test")

    def for_scoring(self, split: str | None = None) -> list[Example]:
        return list(self.scored(split).examples)

    def with_given_ids(self) -> list[Example]:
        """As `for_scoring`, but an id that the file repeats is not made unique."""
        examples = self.for_scoring()
        ids = {example.id for example in examples}
        firsts = [example.id.rpartition("~")[0] for example in examples]
        return [
            replace(e, id=first) if first in ids else e for e, first in zip(examples, firsts, strict=True)
        ]

    def readings(self) -> dict[str, Reading]:
        """Each file as it is, before any split is drawn from it."""
        return {key: self._file(key) for key in self.files}

    def in_memory(self) -> "Corpus":
        """A copy that needs neither its files nor its corrections, and so can go to another machine."""
        return replace(self, corrected=False, _readings=self.readings())

    def _path(self, key: str) -> Path:
        file = self.files[key]
        return file if isinstance(file, Path) else downloads.fetch(file)

    def _file(self, key: str) -> Reading:
        if key not in self._readings:
            examples, receipt = read_file(self._path(key), self.mapping)
            if self.name.startswith(datasets.PREFIX):
                receipt.name = self.name
            self._readings[key] = Reading(_with_unique_ids(examples), receipt)
        examples, receipt = self._readings[key]
        if self.corrected and (made := corrections.corrections(self.plain_name)):
            examples = [
                made[example.key].apply(example) if example.key in made else example for example in examples
            ]
        return Reading(examples, receipt)


def corpus_of(reading: Reading) -> Corpus:
    """For labelled texts that are in memory, split as a single file is."""
    examples, receipt = reading
    return Corpus(
        receipt.name, {_WHOLE: Path()}, _readings={_WHOLE: Reading(_with_unique_ids(examples), receipt)}
    )


def corpus_names() -> list[str]:
    return [SAMPLE, *CATALOGUE]


def is_english_corpus(name: str) -> bool:
    """False also where it is not known, as for a user's file."""
    name = name.removesuffix(CORRECTED)
    is_translated = name.startswith("m-absa/") and not name.endswith("/en")
    return name in corpus_names() and not (is_translated or name.startswith("chinese/"))


def open_corpus(name: str | Path, mapping: Mapping | None = None) -> Corpus:
    """A named corpus, an upload, the user's file, or their folder of train.*, dev.* and test.*."""
    name = str(name)
    if name.endswith(CORRECTED):
        plain = open_corpus(name.removesuffix(CORRECTED), mapping)
        return plain if plain.corrected else replace(plain, name=plain.name + CORRECTED, corrected=True)
    if name.startswith(datasets.PREFIX) and name in datasets.dataset_names():
        file, stored_mapping = datasets.open_dataset(name)
        return Corpus(name, {_WHOLE: file}, mapping=stored_mapping, corrected=True)
    known = ALIASES.get(name.rstrip("/"), name.rstrip("/"))
    if known == SAMPLE:
        folder = Path(__file__).with_name(SAMPLE)
        return Corpus(SAMPLE, {split: folder / f"{split}.jsonl" for split in SPLITS}, True, _SAMPLE_CREDIT)
    if known in CATALOGUE:
        return Corpus(known, dict(CATALOGUE[known].files), True, CATALOGUE[known].credit)
    classroom.forbid("open files on the server")
    path = Path(name).expanduser()
    if name and path.is_dir():
        return Corpus(str(path.absolute()), dict(_split_files(path)), mapping=mapping)
    if name and path.exists():
        return Corpus(str(path.absolute()), {_WHOLE: path}, mapping=mapping)
    if members := [member for member in CATALOGUE if member.startswith(f"{known}/")]:
        raise AbsaError(f"{name} holds several corpora. Choose from: {', '.join(members)}.")
    if path.suffix or path.is_absolute():
        raise AbsaError(f"There is no file or folder {name}.")
    if get_close_matches(name, corpus_names(), n=1, cutoff=0.8):
        raise unknown("corpus", name, corpus_names())
    raise AbsaError(f"{name!r} is no file, folder or named corpus; `absalab data fetch` lists the corpora.")


def _split_files(folder: Path) -> Iterable[tuple[str, Path]]:
    visible = (file for file in folder.iterdir() if file.is_file() and file.name[0] not in ".~")
    files = sorted(file for file in visible if file.suffix != BACKUP)
    found = {}
    for split, names in _FILE_NAMES.items():
        exact = [file for file in files if re.fullmatch(names, file.name.partition(".")[0], re.IGNORECASE)]
        matches = exact or [
            file for file in files if re.search(rf"(?<![a-z])({names})(?![a-z])", file.name.lower())
        ]
        if len(matches) > 1:
            raise AbsaError(
                f"{folder} has several {split} files: {', '.join(file.name for file in matches)}."
            )
        if matches:
            found[split] = matches[0]
    if not found:
        raise AbsaError(f"The folder {folder} has no train.*, dev.* or test.* file.")
    return found.items()


def _part(whole: Reading, split: str, belongs: Callable[[Example], bool]) -> Reading:
    """Some of a file's examples, counted anew; the repairs and skips stay those of the whole file."""
    examples = list(filter(belongs, whole.examples))
    receipt = replace(whole.receipt, name=f"{whole.receipt.name}, {split} part", counts=Counter())
    for example in examples:
        count(example, receipt)
    return Reading(examples, receipt)


def _with_unique_ids(examples: list[Example]) -> list[Example]:
    seen: Counter[str] = Counter()
    for index, example in enumerate(examples):
        seen[example.id] += 1
        if seen[example.id] > 1:
            examples[index] = replace(example, id=f"{example.id}~{seen[example.id]}")
    return examples
