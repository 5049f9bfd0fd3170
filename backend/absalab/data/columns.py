"""Guessing what the columns and labels of flat rows mean, in tables and in JSON alike."""

import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import regex

from absalab.data.mapping import NO_LABEL, Mapping, label_key, name_key
from absalab.data.receipt import quoted
from absalab.data.table import Row, is_blank, text_of
from absalab.errors import AbsaError, unknown

MAX_LABELS = 20
_SENTENCE_WORDS = 3  # on average, in a column that holds sentences and not names

# Best name first. Names are compared in lower case, without spaces or punctuation.
_NAMES = {
    "text": "text sentence reviewtext rawtext review reviewbody comment feedback content body tweet message "
    "sentences reviews comments texts rawwords tokens",
    "aspect": "aspect term aspectterm span target feature aspects",
    "polarity": "polarity label sentiment aspectsentiment aspectpolarity sentimentlabel rating class score",
    "category": "category aspectcategory",
    "start": "start from begin startoffset startchar charstart",
    "end": "end to stop endoffset endchar charend",
    "ordinal": "ordinal occurrence",
    "sentiment": "sentiment overallsentiment",
    "id": "id",
}
_COMMON_CATEGORIES = re.compile(
    r"\w+#\w+|food|service|price|ambi[ae]nce|drinks|location|restaurant|(anecdotes/)?misc\w*"
)
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{1,2}|\p{L}\S*")
_SCALES = (
    {"0": "negative", "1": "positive"},
    {"0": "negative", "1": "neutral", "2": "positive"},
    {"1": "negative", "2": "negative", "3": "neutral", "4": "positive", "5": "positive"},
    {"0": "negative", "1": "negative", "2": "neutral", "3": "positive", "4": "positive"},
    {"-2": "negative", "-1": "negative", "0": "neutral", "1": "positive", "2": "positive"},
)


@dataclass
class Guess:
    """The user's mapping, completed. `question` is set where going on would be a gamble."""

    columns: dict[str, str]
    labels: dict[str, str | None] = field(default_factory=dict)  # each label in the file -> a proposal
    question: str | None = None
    remarks: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)  # every text column; the first is also in `columns`

    def take(self, role: str, candidates: list[str]) -> None:
        if candidates:
            self.columns[role] = candidates[0]
            self.remarks.append(
                f"Took {quoted(candidates[0])} for the {role}; --column {role}=NAME chooses another column."
            )
        if len(candidates) > 1:
            self.ask(role, candidates)

    def ask(self, role: str, choices: Sequence[str]) -> None:
        listed = ", ".join(map(quoted, choices[:12]))
        self.question = f"Which column holds the {role}? Give --column {role}=NAME, with one of {listed}."


def named_roles(names: Iterable[str], mapping: Mapping) -> dict[str, str]:
    """The roles that the columns' names alone give away."""
    listed = list(names)
    free = {name_key(name) or name: name for name in reversed(listed)}
    roles = {
        role: name if name in listed else free.get(name_key(name) or name, "")
        for role, name in mapping.columns.items()
    }
    free = {key: name for key, name in free.items() if name not in roles.values()}
    for role, known in _NAMES.items():
        if role not in roles and (key := next((key for key in known.split() if key in free), None)):
            roles[role] = free.pop(key)
    return {role: name for role, name in roles.items() if name}


def find_texts(names: Sequence[str], sample: Sequence[Row], mapping: Mapping) -> Guess:
    """The columns to read: the user's, or one that its name or its sentences give away."""
    if mapping.texts:
        chosen = [_column(name, names) for name in mapping.texts]
        return Guess({"text": chosen[0]}, texts=chosen)
    roles = named_roles(names, mapping)
    named = roles.pop("text", None)
    is_empty = named and all(is_blank(row.get(named)) for row in sample)  # as a survey's comments may begin
    if name_key(named) == "text" or len(names) == 1 or is_empty:
        return Guess({"text": named or names[0]}, texts=[named or names[0]])
    free = [name for name in names if name not in roles.values()] or names
    words = {name: _mean_words(row.get(name) for row in sample) for name in free}
    most = max(words.values(), default=0)
    candidates = sorted((name for name in free if 2 * words[name] > most), key=lambda name: -words[name])
    if named and words[named] >= min(_SENTENCE_WORDS, most / 2):  # "Review" may hold its number
        if not any(words[name] >= _SENTENCE_WORDS for name in candidates if name != named):
            return Guess({"text": named}, texts=[named])
        candidates = [named]
    elif named and words[named] and "text" not in named_roles(candidates, mapping):
        candidates.append(named)
    result = Guess({}, texts=candidates[:1])
    result.take("text", candidates)
    if not candidates:
        result.ask("text", names)
    return result


def _column(wanted: str, names: Sequence[str]) -> str:
    name = named_roles(names, Mapping({"text": wanted})).get("text")
    if name is None:
        raise unknown("column", wanted, names)
    return name


def _mean_words(cells: Iterable[object]) -> float:
    texts = [text for text in map(text_of, cells) if text.strip()]
    return sum(len(_WORD.findall(text[:1000])) for text in texts) / max(1, len(texts))


def guess(names: Sequence[str], sample: Sequence[Row], rows: Iterable[Row], mapping: Mapping) -> Guess:
    """Columns are judged on `sample`; labels on all `rows`, since one -1 changes what 0 means."""
    guesser = _Guesser(names, sample, mapping)
    if len(guesser.result.texts) == 1:
        guesser.find_polarity()
        guesser.find_aspect()
        guesser.check_offsets()
        guesser.read_labels(rows)
        guesser.check_category()
    return guesser.result


class _Guesser:
    """The columns of labels. Starts from their names and corrects them by what they hold."""

    def __init__(self, names: Sequence[str], sample: Sequence[Row], mapping: Mapping) -> None:
        self.names, self.sample, self.mapping = names, sample, mapping
        self.result = find_texts(names, sample, mapping)
        self.columns = self.result.columns
        self.columns |= {role: _column(name, names) for role, name in mapping.columns.items() if name}
        for role, name in named_roles(self._free(), mapping).items():
            if role != "text" and (role == "id" or not mapping.more_texts):
                self.columns.setdefault(role, name)
        if mapping.more_texts and self.columns.keys() - {"text", "id"}:
            raise AbsaError("Labels belong to one text, so give only one --column text=NAME with them.")

    def find_polarity(self) -> None:
        named = self.columns.get("polarity")
        if "polarity" in self.mapping.columns or (named and self._holds_polarities(named)):
            return
        if name_key(named) in ("polarity", "label") and self._share(named, _is_code):
            return
        # Polarity in words says more than a column of stars.
        overall = self.columns.get("sentiment")
        if overall and "sentiment" not in self.mapping.columns and self._holds_polarities(overall):
            self.columns["polarity"] = self.columns.pop("sentiment")
        else:
            self.result.take("polarity", list(filter(self._holds_polarities, self._free())))

    def find_aspect(self) -> None:
        columns = self.columns
        if "aspect" in self.mapping.columns or "start" in columns:
            return
        if "aspect" not in columns and self._holds_polarities(columns.get("polarity")):
            self.result.take("aspect", list(filter(self._holds_terms, self._free())))
        elif "aspect" in columns and "category" not in columns:
            held = self._held(columns["aspect"])
            is_common = self._share(columns["aspect"], _COMMON_CATEGORIES.fullmatch) == 1
            if held and not (any(held) or is_common or "polarity" in columns):
                del columns["aspect"]  # a school's Term, or a product's Feature
            elif (is_common and not all(held)) or held.count(False) >= max(5, held.count(True)):
                columns["category"] = columns.pop("aspect")
                self.result.remarks.append(f"{quoted(columns['category'])} holds categories, not terms.")

    def check_offsets(self) -> None:
        """A column named From or End may as well hold a sender or a date."""
        has_spans = "aspect" in self.columns or {"start", "end", "polarity"} <= self.columns.keys()
        for role in {"start", "end", "ordinal"} & self.columns.keys() - self.mapping.columns.keys():
            cells = self._cells(self.columns[role])
            if not has_spans or 2 * sum(map(_is_code, cells)) < len(cells):
                del self.columns[role]

    def check_category(self) -> None:
        """With no label beside it, Category is most likely the product's."""
        is_labelled = (
            self.columns.keys() & {"aspect", "start", "polarity"} or "category" in self.mapping.columns
        )
        if not is_labelled and self._share(self.columns.get("category"), _COMMON_CATEGORIES.fullmatch) <= 0.5:
            self.columns.pop("category", None)

    def read_labels(self, rows: Iterable[Row]) -> None:
        if not (column := self.columns.get("polarity")):
            return
        mapping, result = self.mapping, self.result
        labels = _distinct_labels((row.get(column) for row in rows), mapping)
        codes = set(filter(_is_code, labels))
        is_signed = "-1" in codes and codes <= {"-1", "0", "1"}
        open_codes = set() if is_signed else codes - mapping.labels.keys()
        scale = next((scale for scale in _SCALES if codes <= scale.keys()), {})
        result.labels = {
            label: scale.get(label) if label in open_codes else mapping.meaning(label) for label in labels
        }
        unclear = [label for label in labels if label in open_codes or not mapping.meaning(label)]
        # Beside clear labels a stray one costs only its row; but 0 and 1 would be misread, not skipped.
        if not unclear or (len(unclear) < len(labels) and not open_codes & {"-1", "0", "1"}):
            return
        flags = " ".join(
            "--label " + shlex.quote(f"{' '.join(label[:30].split())}={result.labels[label] or 'POLARITY'}")
            for label in unclear[:8]
        )
        if self.columns.keys() & {"aspect", "start"} or "polarity" in mapping.columns or mapping.labels:
            question = f"What do the labels in the column {quoted(column)} mean? Give, for example, {flags}"
            result.question = result.question or question
        else:
            del self.columns["polarity"]
            result.remarks.append(
                f"Kept {quoted(column)} as your own column. To read it as labels, give {flags}"
            )

    def _free(self) -> list[str]:
        taken = {*self.columns.values(), *self.result.texts}
        return [name for name in self.names if name not in taken]

    def _cells(self, name: str | None) -> list[str]:
        cells = (label_key(row.get(name or "")) for row in self.sample)
        return [cell for cell in cells if self.mapping.meaning(cell) != NO_LABEL]

    def _share(self, name: str | None, test: Callable[[str], object]) -> float:
        cells = self._cells(name)
        return sum(bool(test(cell)) for cell in cells) / len(cells) if cells else 0.0

    def _holds_polarities(self, name: str | None) -> bool:
        """Words, or codes with a -1 among them: a column of 0 and 1 could mean anything."""
        cells = self._cells(name)
        return self._share(name, self.mapping.meaning) > 0.8 and not set(cells) <= {"0", "1"}

    def _held(self, name: str) -> list[bool]:
        """For each filled cell, whether the row's text holds it."""
        pairs = [(label_key(row.get(name)), label_key(row.get(self.columns["text"]))) for row in self.sample]
        return [cell in text for cell, text in pairs if self.mapping.meaning(cell) != NO_LABEL]

    def _holds_terms(self, name: str) -> bool:
        is_short = self._share(name, lambda cell: len(cell.split()) < 4 and not _is_code(cell)) > 0.7
        return is_short and sum(held := self._held(name)) > 0.9 * len(held)


def _is_code(cell: str) -> bool:
    return bool(re.fullmatch(r"-?\d+(?:[.,]\d+)?", cell))


def _distinct_labels(cells: Iterable[object], mapping: Mapping) -> list[str]:
    found: set[str] = set()
    for label in map(label_key, cells):
        if label in mapping.labels or mapping.meaning(label) != NO_LABEL:
            found.add(label)
        if len(found) > MAX_LABELS:
            break
    return sorted(found)
