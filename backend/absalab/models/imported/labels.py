"""What a checkpoint's labels mean in our terms. One that does not say is asked about, never guessed."""

import re
from collections.abc import Callable, Mapping, Sequence

from absalab.data.example import POLARITIES
from absalab.data.mapping import Mapping as FileMapping
from absalab.data.mapping import label_key
from absalab.errors import AbsaError, unknown

_OUTSIDE = "O"
_POSITIONS = {"b": "B", "i": "I", "t": "I", "e": "E", "l": "E", "s": "S", "u": "S"}
_ASPECT_WORDS = {"a", "asp", "aspect", "at", "targ", "target", "term"}
_SHOWN = 6  # labels in a message


def as_polarities(labels: Sequence[str], given: Mapping[str, str]) -> list[str]:
    """For a classifier. `given` has the user's meaning for a label, by its name or its number."""
    polarities = _meanings(labels, given, _polarity, "negative", ", ".join(POLARITIES))
    if len(set(polarities)) < 2:
        raise AbsaError(f"Every label means {polarities[0]}, so the model could give no other answer.")
    return polarities


def as_tags(labels: Sequence[str], given: Mapping[str, str]) -> list[str]:
    """For a tagger: O, or a position with or without a polarity, such as B-POS or B."""
    choices = "O, a tag such as B-POS, I-NEG or S-NEU, or B and I for terms with no polarity"
    tags = _meanings(labels, given, _tag, "B-POS", choices)
    in_terms = {label: tag for label, tag in zip(labels, tags, strict=True) if tag != _OUTSIDE}
    if not in_terms or len(in_terms) == len(tags):
        raise AbsaError(
            "A tagger needs the label O for words outside any term, and a label for those inside."
        )
    unjudged = [label for label, tag in in_terms.items() if "-" not in tag]
    if 0 < len(unjudged) < len(in_terms):
        raise AbsaError(
            f"Some labels have a polarity, and {unjudged[0]} has none. "
            f"Give it one with --label, or leave it out with --label {unjudged[0]}=O."
        )
    return tags


def _meanings(
    labels: Sequence[str],
    given: Mapping[str, str],
    read: Callable[[str], str | None],
    example: str,
    choices: str,
) -> list[str]:
    told = {_place_of(name, labels): meaning for name, meaning in given.items()}
    for meaning in told.values():
        if read(meaning) is None:
            raise AbsaError(f"A label cannot mean {meaning!r}. Choose from: {choices}.")
    meanings = [read(told.get(place, label)) for place, label in enumerate(labels)]
    unclear = [label for label, meaning in zip(labels, meanings, strict=True) if meaning is None]
    if unclear:
        shown = ", ".join(unclear[:_SHOWN]) + ", …" * (len(unclear) > _SHOWN)
        raise AbsaError(
            f"What do the model's labels {shown} mean? Its model card should say. Give each a --label, in "
            f"the form --label {labels.index(unclear[0]) if ' ' in unclear[0] else unclear[0]}={example}. "
            f"Choose from: {choices}."
        )
    return [meaning for meaning in meanings if meaning]


def _place_of(name: str, labels: Sequence[str]) -> int:
    keys = [label_key(label) for label in labels]
    if label_key(name) in keys:
        return keys.index(label_key(name))
    if name.isdecimal() and int(name) < len(labels):
        return int(name)
    raise unknown("label", name, labels)


def _polarity(label: str) -> str | None:
    """A bare number says nothing: 1 is positive in one model, and neutral in the next."""
    words = " ".join(_words(label))
    meaning = None if re.search(r"\d", words) else FileMapping().meaning(words)
    return meaning if meaning in POLARITIES else None


def _tag(label: str) -> str | None:
    words = _words(label)
    if words == ["o"]:
        return _OUTSIDE
    positions = [_POSITIONS[word] for word in words if word in _POSITIONS]
    rest = " ".join(word for word in words if word not in _POSITIONS and word not in _ASPECT_WORDS)
    if not words or len(positions) > 1:
        return None
    position = positions[0] if positions else "I"  # as in the IO scheme, where like neighbours are one term
    if not rest:
        return position
    polarity = _polarity(rest)
    return polarity and f"{position}-{polarity[:3].upper()}"


def _words(label: str) -> list[str]:
    return re.findall(r"[^\W_]+", label.lower())
