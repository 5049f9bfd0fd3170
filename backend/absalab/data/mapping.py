"""How a file is laid out, and what its columns and labels mean, where the user has to say."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self
from unicodedata import normalize

from absalab.data.example import CONFLICT, POLARITIES
from absalab.data.receipt import quoted
from absalab.errors import AbsaError, unknown

ROLES = ("text", "aspect", "polarity", "category", "start", "end", "ordinal", "sentiment", "id")
NO_LABEL = "none"
ALL_SHEETS = "all"
MEANINGS = (*POLARITIES, CONFLICT, NO_LABEL)

_WORDS = {
    "negative": ("negative", "neg", "very negative", "bad", "-1"),
    "neutral": ("neutral", "neu", "neut", "0"),
    "positive": ("positive", "pos", "very positive", "good", "1"),
    CONFLICT: ("conflict", "con", "mixed"),
    NO_LABEL: ("", "none", "null", "nan", "n/a", "na", "-100", "-999"),
}
# These could as well be a table's own words, so they count only in a field that is known to be a polarity.
_OTHER_SPELLINGS = {
    "negative": "- negativ negativo negativa négatif négative negatif negatief 负面 负向 消极 負面 負向 负",
    "neutral": "ok neutre neutro neutra neutraal netral 中性 中立",
    "positive": "+ great positiv positivo positiva positif positief 正面 正向 积极 積極 正",
}
CODES_FROM_ZERO = {"0": "negative", "1": "neutral", "2": "positive"}
_MEANING_OF = {word: meaning for meaning, words in _WORDS.items() for word in words}


class UnclearCodes(AbsaError):
    proposal = (("0", "negative"), ("1", "positive"))

    def __str__(self) -> str:
        flags = " ".join(f"--label {code}={meaning}" for code, meaning in self.proposal)
        return (
            f"The label -1 stands for none here, so 1 may be neutral or positive. Give, for example, {flags}"
        )


@dataclass(frozen=True)
class Mapping:
    """Whatever is left out is guessed. An empty column name says that no column has the role."""

    columns: dict[str, str] = field(default_factory=dict)  # one of ROLES -> the user's column
    labels: dict[str, str] = field(default_factory=dict)  # the user's label -> one of MEANINGS
    more_texts: tuple[str, ...] = ()  # text columns after the first
    sheets: tuple[str, ...] = ()  # titles, or ALL_SHEETS
    header: int | None = None  # its row, from 1; 0 where there is none
    encoding: str | None = None
    complete: bool = False  # every text has been labelled, so one with no aspect has none

    def __post_init__(self) -> None:
        for role in self.columns:
            if role not in ROLES:
                raise unknown("column role", role, ROLES)
        for meaning in self.labels.values():
            if meaning not in MEANINGS:
                raise unknown("polarity", meaning, MEANINGS)
        if self.header is not None and self.header < 0:
            raise AbsaError(f"The header is a row from 1, or 0 for none, and not {self.header}.")
        object.__setattr__(self, "labels", {label_key(key): value for key, value in self.labels.items()})
        object.__setattr__(self, "more_texts", tuple(self.more_texts))  # JSON gives lists back
        object.__setattr__(self, "sheets", tuple(self.sheets))

    @classmethod
    def from_options(
        cls,
        columns: Iterable[str] | None = None,
        labels: Iterable[str] | None = None,
        sheets: Iterable[str] | None = None,
        header: int | None = None,
        encoding: str | None = None,
        complete: bool = False,
    ) -> Self:
        """From the values of `--column ROLE=NAME`, `--label VALUE=POLARITY` and the other flags."""
        pairs = [_pair(option, "--column text=Review") for option in columns or ()]
        texts = list(dict.fromkeys(name for role, name in pairs if role.lower() == "text" and name))
        roles = {role.lower(): name for role, name in pairs} | ({"text": texts[0]} if texts else {})
        given = [_pair(option, "--label 0=negative") for option in labels or ()]
        meanings = {label: meaning.lower() for label, meaning in given}
        return cls(roles, meanings, tuple(texts[1:]), tuple(sheets or ()), header, encoding, complete)

    @property
    def texts(self) -> tuple[str, ...]:
        """The text columns that the user has named."""
        return (self.columns["text"], *self.more_texts) if self.columns.get("text") else ()

    def for_columns(self, names: Iterable[str]) -> Self:
        """For one of several sheets: with those of the text columns that it has, if it has any."""
        keys = set(map(name_key, names))
        texts = [name for name in self.texts if name_key(name) in keys]
        if not texts:
            return self
        return replace(self, columns=self.columns | {"text": texts[0]}, more_texts=tuple(texts[1:]))

    def options(self) -> list[str]:
        """The command-line flags that give this mapping."""
        return [
            *(f"--column={role}={name}" for role, name in self.columns.items()),
            *(f"--column=text={name}" for name in self.more_texts),
            *(f"--label={label}={meaning}" for label, meaning in self.labels.items()),
            *(f"--sheet={title}" for title in self.sheets),
            *([] if self.header is None else [f"--header={self.header}"]),
            *([f"--encoding={self.encoding}"] if self.encoding else []),
            *(["--complete"] if self.complete else []),
        ]

    def meaning(self, label: object) -> str | None:
        """One of MEANINGS, or None for a label that is not understood."""
        key = label_key(label)
        return self.labels.get(key) or _MEANING_OF.get(key)

    def polarity(self, label: object) -> str | None:
        meaning = self.meaning(label)
        if meaning is None:
            raise AbsaError(f"The label {quoted(label)} is no polarity; give --label VALUE=POLARITY for it.")
        return None if meaning == NO_LABEL else meaning

    def with_other_spellings(self) -> Self:
        spellings = {word: meaning for meaning, words in _OTHER_SPELLINGS.items() for word in words.split()}
        return replace(self, labels=spellings | self.labels)

    def with_codes(self, labels: Iterable[object], fillers: Iterable[object] = ()) -> Self:
        """With the scale of a format that codes polarity as -1, 0 and 1, or else as 0, 1 and 2.

        `labels` are those of the aspects, and `fillers` those of the words outside them.
        """
        codes = set(map(label_key, labels)) - self.labels.keys()
        is_filler = "-1" in map(label_key, fillers) and "-1" not in self.labels
        if is_filler and "1" in codes and "2" not in codes:
            raise UnclearCodes
        if is_filler or ("2" in codes and "-1" not in codes):
            return replace(self, labels={"-1": NO_LABEL} | CODES_FROM_ZERO | self.labels)
        return self


def name_key(name: object) -> str:
    return "".join(filter(str.isalnum, str(name).lower()))


def label_key(label: object) -> str:
    """The same for `Positive` and ` positive`, and for 1, `+1` and a spreadsheet's `1.0`."""
    key = "" if label is None else normalize("NFKC", str(label)).strip().rstrip(".").lower().replace("−", "-")
    return code[1] if (code := re.fullmatch(r"\+?(-?\d+)(?:[.,]0+)?(?:e\+?0+)?", key)) else key


def _pair(option: str, example: str) -> tuple[str, str]:
    left, equals, right = option.partition("=")
    if not equals:
        raise AbsaError(f"{quoted(option)} needs an equals sign, as in {example}.")
    return left.strip(), right.strip()
