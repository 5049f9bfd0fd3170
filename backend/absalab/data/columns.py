"""Guessing what the columns and labels of flat rows mean, in tables and in JSON alike."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from absalab.data.mapping import NO_LABEL, Mapping, label_key
from absalab.data.receipt import quoted
from absalab.errors import unknown

Row = dict[str, Any]

SAMPLE_ROWS = 200
MAX_LABELS = 20

# Best name first. Names are compared in lower case, without spaces or punctuation.
_NAMES = {
    "text": "text sentence reviewtext rawtext review reviewbody comment feedback content body tweet message "
    "sentences reviews comments texts",
    "aspect": "aspect term aspectterm span target feature aspects",
    "polarity": "polarity label sentiment aspectsentiment aspectpolarity sentimentlabel rating class score",
    "category": "category aspectcategory",
    "start": "start from begin startoffset startchar charstart",
    "end": "end to stop endoffset endchar charend",
    "ordinal": "ordinal occurrence",
    "sentiment": "sentiment overallsentiment",
    "id": "id",
}
_COMMON_CATEGORIES = re.compile(r".*#.*|food|service|price|ambi[ae]nce|drinks|location|restaurant|.*misc.*")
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


def name_key(name: object) -> str:
    return "".join(filter(str.isalnum, str(name).lower()))


def named_roles(names: Iterable[str], mapping: Mapping) -> dict[str, str]:
    """The roles that the columns' names alone give away."""
    free = {name_key(name) or name: name for name in reversed(list(names))}
    roles = {role: free.get(name_key(name) or name, "") for role, name in mapping.columns.items()}
    free = {key: name for key, name in free.items() if name not in roles.values()}
    for role, known in _NAMES.items():
        if role not in roles and (key := next((key for key in known.split() if key in free), None)):
            roles[role] = free.pop(key)
    return {role: name for role, name in roles.items() if name}


def guess(names: Sequence[str], sample: Sequence[Row], rows: Iterable[Row], mapping: Mapping) -> Guess:
    """Columns are judged on `sample`; labels on all `rows`, since one -1 changes what 0 means."""
    result = Guess(named_roles(names, mapping))
    columns = result.columns
    for role, name in mapping.columns.items():
        if name and role not in columns:
            raise unknown("column", name, names)
    _guess_text(result, names, sample, mapping)
    if "text" not in columns:
        return result
    _guess_by_content(result, names, sample, mapping)
    for role in ("start", "end", "ordinal"):
        if (
            role in columns
            and role not in mapping.columns
            and not _share(sample, columns[role], _is_code) > 0.5
        ):
            del columns[role]  # such as the two ends of a stay
    if "aspect" not in columns and not ("start" in columns and "end" in columns and "polarity" in columns):
        for role in {"start", "end", "ordinal"} - set(mapping.columns):
            columns.pop(role, None)
    if "polarity" in columns:
        _guess_labels(result, rows, mapping)
    unlabelled = not columns.keys() & {"aspect", "start", "polarity"} and "category" not in mapping.columns
    if unlabelled and _share(sample, columns.get("category", ""), _COMMON_CATEGORIES.fullmatch) <= 0.5:
        columns.pop("category", None)  # of the product, most likely
    return result


def _cells(sample: Sequence[Row], name: str) -> list[str]:
    return [cell for row in sample if (cell := label_key(row.get(name)))]


def _share(sample: Sequence[Row], name: str, test: Any) -> float:
    cells = _cells(sample, name)
    return sum(bool(test(cell)) for cell in cells) / len(cells) if cells else 0.0


def _is_code(cell: str) -> bool:
    return bool(re.fullmatch(r"-?\d+(?:[.,]\d+)?", cell))


def _guess_text(result: Guess, names: Sequence[str], sample: Sequence[Row], mapping: Mapping) -> None:
    columns = result.columns
    if "text" in mapping.columns and "text" in columns:
        return
    if "text" in columns and _share(sample, columns["text"], _is_code) < 1:
        return
    columns.pop("text", None)
    free = [name for name in names if name not in columns.values() and _share(sample, name, _is_code) < 1]
    lengths = {name: sum(len(row[name]) for row in sample if isinstance(row.get(name), str)) for name in free}
    best, *others = sorted(free, key=lambda name: -lengths[name]) or [""]
    if lengths.get(best):
        columns["text"] = best
        result.remarks.append(
            f"Took the column {quoted(best)} for the text; --column text=NAME chooses another."
        )
    if not lengths.get(best) or any(2 * lengths[other] > lengths[best] for other in others):
        listed = ", ".join(map(quoted, names[:12]))
        result.question = f"Which column holds the text? Give --column text=NAME, with one of {listed}."


def _guess_by_content(result: Guess, names: Sequence[str], sample: Sequence[Row], mapping: Mapping) -> None:
    columns = result.columns

    def in_text(name: str) -> list[tuple[str, bool]]:
        pairs = [(label_key(row.get(name)), str(row.get(columns["text"], "")).lower()) for row in sample]
        return [(cell, cell in text) for cell, text in pairs if mapping.meaning(cell) != NO_LABEL]

    def is_polarity(name: str) -> bool:
        words = _share(
            sample, name, lambda cell: mapping.meaning(cell) not in (None, NO_LABEL) and not _is_code(cell)
        )
        return words > 0.8

    def claim(role: str, candidates: Iterable[str]) -> None:
        if role not in mapping.columns and (
            found := [name for name in candidates if name not in columns.values()]
        ):
            columns[role] = found[0]
            result.remarks.append(f"Took the column {quoted(found[0])} for the {role}, by what it holds.")
            if len(found) > 1:
                listed = ", ".join(map(quoted, found))
                result.question = (
                    f"Which column holds the {role}? Give --column {role}=NAME, with one of {listed}."
                )

    if "polarity" not in columns:
        claim("polarity", filter(is_polarity, names))
    if "aspect" not in columns and "polarity" in columns and is_polarity(columns["polarity"]):
        short = [name for name in names if _share(sample, name, lambda cell: len(cell.split()) < 4) > 0.7]
        claim(
            "aspect", (name for name in short if (pairs := in_text(name)) and all(held for _, held in pairs))
        )
    if "aspect" in columns and not (columns.keys() & {"category", "start"} or "aspect" in mapping.columns):
        pairs = in_text(columns["aspect"])
        missing = [cell for cell, held in pairs if not held]
        common = all(_COMMON_CATEGORIES.fullmatch(cell) for cell, _ in pairs)
        if missing and (common or (len(missing) >= 5 and 2 * len(missing) > len(pairs))):
            columns["category"] = columns.pop("aspect")
            result.remarks.append(f"{quoted(columns['category'])} holds categories, not words of the text.")


def _guess_labels(result: Guess, rows: Iterable[Row], mapping: Mapping) -> None:
    columns, column = result.columns, result.columns["polarity"]
    found: dict[str, None] = {}
    for row in rows:
        if len(found) > MAX_LABELS:
            break
        if (key := label_key(row.get(column))) and (
            key in mapping.labels or mapping.meaning(key) != NO_LABEL
        ):
            found[key] = None
    labels = sorted(found)
    codes = {label for label in labels if _is_code(label)}
    words = [label for label in labels if label not in codes and mapping.meaning(label)]
    signed = "-1" in codes and codes <= {"-1", "0", "1"}
    open_codes = set() if signed else codes - set(mapping.labels)
    scale = next((scale for scale in _SCALES if codes <= set(scale)), {}) if open_codes else {}
    result.labels = {
        label: scale.get(label) if label in open_codes else mapping.meaning(label) for label in labels
    }
    # Beside real polarity words, a stray label is a slip in one row and no reason to stop.
    unclear = [label for label in labels if label in open_codes or not mapping.meaning(label)]
    if (
        not unclear
        or (words and not open_codes & {"0", "1"})
        or (not open_codes and len(unclear) < len(labels))
    ):
        return
    flags = " ".join(f"--label {_shell(label)}={result.labels[label] or 'POLARITY'}" for label in unclear[:8])
    question = f"What do the labels in the column {quoted(column)} mean? Give, for example, {flags}"
    if columns.keys() & {"aspect", "start"} or "polarity" in mapping.columns or mapping.labels:
        result.question = result.question or question
    else:
        del columns["polarity"]
        result.remarks.append(
            f"Kept {quoted(column)} as a column of your own. To read it as labels, give {flags}"
        )


def _shell(label: str) -> str:
    return label if re.fullmatch(r"[\w.-]+", label) else quoted(label)
