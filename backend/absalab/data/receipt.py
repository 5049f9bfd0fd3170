"""What happened while a file was read."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from absalab.errors import AbsaError


class Note(NamedTuple):
    line: int
    reason: str


@dataclass
class Receipt:
    """Filled in as the file is read, so it is complete once the last example has been taken."""

    name: str
    format: str = ""
    unit: str = "line"  # what `Note.line` counts: a line, a sheet's row or a JSON document's record
    counts: Counter[str] = field(default_factory=Counter)  # texts, aspects, categories, conflict labels
    repaired: list[Note] = field(default_factory=list)
    skipped: list[Note] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # on the file as a whole
    length: int = 0  # in units
    position: int = 0

    @property
    def progress(self) -> float:
        """The share of the file that has been read."""
        return min(1.0, self.position / max(1, self.length))

    @contextmanager
    def record(self, line: int) -> Iterator[None]:
        """Read one record. A fault in it skips that record and no other."""
        try:
            yield
        except AbsaError as error:
            self.skipped.append(Note(line, str(error)))

    def summary(self) -> str:
        counts = [counted(number, noun) for noun, number in self.counts.items() if number]
        faults = f"{len(self.repaired):,} repaired, {len(self.skipped):,} skipped"
        return f"{self.name} ({self.format}): read {', '.join(counts) or 'nothing'}; {faults}."

    def details(self, limit: int | None = None) -> list[str]:
        """The remarks, then at most `limit` skipped and `limit` repaired records, one a line."""
        lines = list(self.remarks)
        for verb, notes in (("Skipped", self.skipped), ("Repaired", self.repaired)):
            lines += [f"{verb} {self.unit} {line}: {reason}" for line, reason in sorted(notes)[:limit]]
            if limit is not None and len(notes) > limit:
                lines.append(f"{verb} {len(notes) - limit:,} more; `absalab data check` lists them all.")
        return lines


def counted(number: int, plural: str) -> str:
    noun = plural.replace("categories", "category").removesuffix("s") if number == 1 else plural
    return f"{number:,} {noun}"


def quoted(value: object) -> str:
    """A user's value, short enough for a one-line message."""
    text = str(value)
    return repr(text if len(text) <= 60 else f"{text[:59]}…")
