"""Which field of a tuple is which. Each corpus has its own order, so it is told from what the fields hold."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from absalab.data.formats.stated import is_nothing
from absalab.data.mapping import NO_LABEL, Mapping, label_key
from absalab.errors import AbsaError

WORDS = "opinion words"
_CHOOSABLE = ("aspect", "category", "polarity")
_ALSO_OPINION_WORDS = ("good", "bad", "great", "ok")
_USUAL = (
    ("aspect", "polarity"),
    ("category", "polarity"),
    ("aspect", "category", "polarity"),
    ("aspect", WORDS, "polarity"),
    ("aspect", "category", "polarity", WORDS),
)
_LEAST_SHARE_IN_TEXT = 0.7  # terms get lost in translation, and a category such as "food" is often named
_BEFORE_OPINIONS = ("is", "was", "are", "were", "very", "so", "too", "really")
_PREDICATE_RATIO = 4
_LEAST_DISSENT, _DISSENT_RATIO = 5, 3


class Sampled(NamedTuple):
    text: str
    fields: list[Any]


class Order(NamedTuple):
    roles: tuple[str, ...]  # of each field
    is_plain: bool  # so that the user need not be told


def chosen_fields(mapping: Mapping) -> dict[str, int | None]:
    """The places, from 0, that the user has given; None where no field has the role."""
    names = {role: mapping.columns[role] for role in _CHOOSABLE if role in mapping.columns}
    return {
        role: int(name) - 1 if name else None
        for role, name in names.items()
        if not name or (name.isdecimal() and len(name) < 9)
    }


def find_order(sample: Sequence[Sampled], mapping: Mapping) -> Order:
    """For tuples of one length."""
    size = len(sample[0].fields)
    chosen = chosen_fields(mapping)
    roles = {place: role for role, place in chosen.items() if place is not None}
    if not roles.keys() <= set(range(size)):
        raise AbsaError(f"An opinion has fields 1 to {size}, so --column cannot name another.")
    in_text = [_share_in_text(sample, place) for place in range(size)]

    def free() -> list[int]:
        return [place for place in range(size) if place not in roles]

    if "polarity" not in chosen:
        roles |= dict.fromkeys(_polarity_field(sample, free(), in_text, mapping), "polarity")
    if "category" not in chosen:
        room = 1 if "aspect" in chosen else 2
        roles |= dict.fromkeys(_category_field(sample, free(), in_text, room), "category")
    spans = free()
    span_roles = [WORDS] if "aspect" in chosen else ["aspect", WORDS]
    if len(spans) > len(span_roles):
        raise AbsaError("An opinion has more fields than an aspect, a category, a polarity and its words.")
    is_sure = True
    if len(spans) == 2:
        words = _predicate_field(sample, spans)
        if words is None:
            words = _steady_field(sample, spans, roles)
        is_sure = words is not None or not _named_fields(sample, spans)
        spans.sort(key=lambda place: place == words)
    roles |= zip(spans, span_roles, strict=False)
    ordered = tuple(roles[place] for place in range(size))
    return Order(ordered, bool(chosen) or (is_sure and ordered in _USUAL))


def _is_in(value: Any, text: str) -> bool:
    if isinstance(value, list) or is_nothing(value):
        return True
    return isinstance(value, str) and "".join(value.lower().split()) in "".join(text.lower().split())


def _share_in_text(sample: Sequence[Sampled], place: int) -> float:
    return sum(_is_in(fields[place], text) for text, fields in sample) / len(sample)


def _named_fields(sample: Sequence[Sampled], places: list[int]) -> list[int]:
    """Those that hold no indices."""
    lists = {place: sum(isinstance(fields[place], list) for _, fields in sample) for place in places}
    return [place for place in places if 2 * lists[place] <= len(sample)]


def _polarity_field(
    sample: Sequence[Sampled], free: list[int], in_text: list[float], mapping: Mapping
) -> list[int]:
    """One place, or none."""

    def is_polarity(value: Any, text: str) -> bool:
        is_quoted = label_key(value) in _ALSO_OPINION_WORDS and _is_in(value, text)
        return mapping.meaning(value) not in (None, NO_LABEL) and not is_quoted

    places = _named_fields(sample, free)
    known = {place: sum(is_polarity(fields[place], text) for text, fields in sample) for place in places}
    if any(2 * count >= len(sample) for count in known.values()):
        return [max(reversed(places), key=known.__getitem__)]
    # The labels are spelled in some other way, about which the user is then asked.
    if len(sample[0].fields) == 2:
        places = [place for place in places if in_text[place] < _LEAST_SHARE_IN_TEXT]
    variety = {place: len({str(fields[place]) for _, fields in sample}) for place in places}
    places.sort(key=lambda place: (in_text[place] >= _LEAST_SHARE_IN_TEXT, variety[place], -place))
    return places[:1]


def _category_field(sample: Sequence[Sampled], free: list[int], in_text: list[float], room: int) -> list[int]:
    """One place, or none. `room` is the number of fields that may be spans."""
    places = sorted(_named_fields(sample, free), key=lambda place: (in_text[place], place != 1))
    return [place for place in places[:1] if len(free) > room or in_text[place] < _LEAST_SHARE_IN_TEXT]


def _predicate_field(sample: Sequence[Sampled], spans: list[int]) -> int | None:
    """In English, opinion words often follow "was" or "very", and terms seldom do. None if unclear."""
    counts = {place: sum(_is_predicate(text, fields[place]) for text, fields in sample) for place in spans}
    aspect, words = sorted(spans, key=counts.__getitem__)
    return words if counts[words] >= _PREDICATE_RATIO * (counts[aspect] + 1) else None


def _is_predicate(text: str, value: Any) -> bool:
    if is_nothing(value):
        return False
    lowered, phrase = text.lower(), _phrase(text, value)
    return any(f" {word} {phrase}" in lowered for word in _BEFORE_OPINIONS)


def _steady_field(sample: Sequence[Sampled], spans: list[int], roles: dict[int, str]) -> int | None:
    """Opinion words keep to one polarity, as "rude" does, and terms do not. None if too few recur."""
    label = next((place for place, role in roles.items() if role == "polarity"), None)
    if label is None:
        return None
    dissent = {place: _dissent(sample, place, label) for place in spans}
    words, aspect = sorted(spans, key=lambda place: dissent[place].share)
    is_clear = dissent[aspect].share > _DISSENT_RATIO * dissent[words].share
    return words if is_clear and dissent[aspect].number >= _LEAST_DISSENT else None


class _Dissent(NamedTuple):
    number: int  # of repeats that have another polarity than their phrase mostly has
    share: float


def _dissent(sample: Sequence[Sampled], place: int, label: int) -> _Dissent:
    labels: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text, fields in sample:
        if not is_nothing(fields[place]):
            labels[_phrase(text, fields[place])][label_key(fields[label])] += 1
    number = sum(counts.total() - max(counts.values()) for counts in labels.values())
    repeats = sum(counts.total() - 1 for counts in labels.values())
    return _Dissent(number, (number + 1) / (repeats + 2))  # smoothed, so that few repeats prove nothing


def _phrase(text: str, value: Any) -> str:
    if isinstance(value, list) and all(isinstance(index, int) for index in value):
        value = " ".join(text.split()[min(value) : max(value) + 1]) or (text, value)
    return str(value).lower()
