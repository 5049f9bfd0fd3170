"""What a file's columns and labels mean, where the user has to say."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self
from unicodedata import normalize

from absalab.data.example import CONFLICT, POLARITIES
from absalab.data.receipt import quoted
from absalab.errors import AbsaError, unknown

ROLES = ("text", "aspect", "polarity", "category", "start", "end", "ordinal", "sentiment", "id")
NO_LABEL = "none"
MEANINGS = (*POLARITIES, CONFLICT, NO_LABEL)

_WORDS = {
    "negative": ("negative", "neg", "very negative", "bad", "-1"),
    "neutral": ("neutral", "neu", "neut", "0"),
    "positive": ("positive", "pos", "very positive", "good", "1"),
    CONFLICT: ("conflict", "con", "mixed"),
    NO_LABEL: ("", "none", "null", "nan", "n/a", "na", "-100", "-999"),
}
_MEANING_OF = {word: meaning for meaning, words in _WORDS.items() for word in words}


@dataclass(frozen=True)
class Mapping:
    """Whatever is left out is guessed. An empty column name says that no column has the role."""

    columns: dict[str, str] = field(default_factory=dict)  # one of ROLES -> the user's column
    labels: dict[str, str] = field(default_factory=dict)  # the user's label -> one of MEANINGS

    def __post_init__(self) -> None:
        for role in self.columns:
            if role not in ROLES:
                raise unknown("column role", role, ROLES)
        for meaning in self.labels.values():
            if meaning not in MEANINGS:
                raise unknown("polarity", meaning, MEANINGS)
        object.__setattr__(self, "labels", {label_key(key): value for key, value in self.labels.items()})

    @classmethod
    def from_options(cls, columns: Iterable[str] | None = None, labels: Iterable[str] | None = None) -> Self:
        """From the values of `--column ROLE=NAME` and `--label VALUE=POLARITY`."""
        roles = [_pair(option, "--column text=Review") for option in columns or ()]
        meanings = [_pair(option, "--label 0=negative") for option in labels or ()]
        return cls(
            {role.lower(): name for role, name in roles},
            {label: meaning.lower() for label, meaning in meanings},
        )

    def options(self) -> list[str]:
        """The command-line flags that give this mapping."""
        flags = [f"--column={role}={name}" for role, name in self.columns.items()]
        return flags + [f"--label={label}={meaning}" for label, meaning in self.labels.items()]

    def meaning(self, label: object) -> str | None:
        """One of MEANINGS, or None for a label that is not understood."""
        key = label_key(label)
        return self.labels.get(key) or _MEANING_OF.get(key)

    def polarity(self, label: object) -> str | None:
        meaning = self.meaning(label)
        if meaning is None:
            raise AbsaError(f"The label {quoted(label)} is no polarity; give --label VALUE=POLARITY for it.")
        return None if meaning == NO_LABEL else meaning


def label_key(label: object) -> str:
    """The same for `Positive` and ` positive`, and for 1, `+1` and a spreadsheet's `1.0`."""
    key = "" if label is None else normalize("NFKC", str(label)).strip().rstrip(".").lower().replace("−", "-")
    return code[1] if (code := re.fullmatch(r"\+?(-?\d+)(?:[.,]0+)?(?:e\+?0+)?", key)) else key


def _pair(option: str, example: str) -> tuple[str, str]:
    left, equals, right = option.partition("=")
    if not equals:
        raise AbsaError(f"{quoted(option)} needs an equals sign, as in {example}.")
    return left.strip(), right.strip()
