"""A list of opinions for each text: pairs, triplets or quads, as tuples or as objects."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from absalab.data.draft import Draft
from absalab.data.formats import opinion_objects
from absalab.data.formats.field_order import WORDS, Order, Sampled, find_order
from absalab.data.formats.stated import COUNTINGS, Counting, Stated, add_stated, mention_of, tokens_of
from absalab.data.mapping import Mapping, label_key
from absalab.data.receipt import quoted
from absalab.errors import AbsaError

_SAMPLE_OPINIONS = 2000
_LEAST_RANGES = 30  # with no single index among so many, the ends are excluded
_CODES = ("-1", "0", "1", "2")

Listed = Callable[[], Iterable[tuple[str, list[Any]]]]  # each text with its list; may be called again


class OpinionLists:
    """The conventions of one file: the order of its fields, what its indices count, and its labels."""

    def __init__(self, listed: Listed, mapping: Mapping, countings: Sequence[Counting] = COUNTINGS) -> None:
        self.mapping = mapping.with_other_spellings()
        self.remarks: list[str] = []
        sample = list(islice(_opinions(listed), _SAMPLE_OPINIONS))
        self._orders: dict[int, Order] = {}
        self._settle_orders(sample)
        stated = list(self._readable(sample))
        self.counting = _likeliest_counting(stated, countings)
        if self.counting != countings[0]:
            self.remarks.append(f"Took the indices to count {self.counting}.")
        if any(label_key(opinion.label) in _CODES for _, opinion in stated):
            self._settle_codes(opinion.label for _, opinion in self._readable(_opinions(listed)))
        objects = (item for _, item in sample if isinstance(item, dict))
        unread = dict.fromkeys(key for item in objects for key in opinion_objects.unread_keys(item))
        if unread:
            self.remarks.append(f"Left out the opinions' {', '.join(map(quoted, list(unread)[:12]))}.")

    def add(self, draft: Draft, items: list[Any]) -> None:
        stated = [opinion for item in items for opinion in self._stated(draft.text, item)]
        draft.fields["exhaustive"] = self._marks_terms
        add_stated(draft, stated, self.mapping, self.counting)

    def _settle_orders(self, sample: list[tuple[str, Any]]) -> None:
        by_size: defaultdict[int, list[Sampled]] = defaultdict(list)
        for text, item in sample:
            if _is_tuple(item):
                by_size[len(item)].append(Sampled(text, item))
        faults = []
        for size, tuples in by_size.items():
            try:
                self._orders[size] = find_order(tuples, self.mapping)
            except AbsaError as fault:
                faults.append(fault)
        if faults and not self._orders:  # beside sound tuples, an odd one costs only its record
            raise faults[0]
        self.remarks += [
            f"Took each opinion's fields for {', '.join(order.roles)}; "
            "--column aspect=N, category=N or polarity=N chooses another, counted from 1."
            for order in self._orders.values()
            if not order.is_plain
        ]
        objects = [item for _, item in sample if isinstance(item, dict)]
        in_tuples = any("aspect" in order.roles for order in self._orders.values())
        self._marks_terms = not sample or in_tuples or any(map(opinion_objects.has_aspect, objects))

    def _settle_codes(self, labels: Iterable[Any]) -> None:
        codes = set(map(label_key, labels)) & set(_CODES)
        guessed = sorted(codes - self.mapping.labels.keys())
        self.mapping = self.mapping.with_codes(codes)
        if guessed:
            meanings = ", ".join(f"{code} for {self.mapping.meaning(code)}" for code in guessed)
            self.remarks.append(f"Took {meanings}; --label VALUE=POLARITY gives another meaning.")

    def _readable(self, opinions: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Stated]]:
        for text, item in opinions:
            with suppress(AbsaError):
                yield from ((text, stated) for stated in self._stated(text, item))

    def _stated(self, text: str, item: Any) -> list[Stated]:
        if isinstance(item, dict):
            return opinion_objects.stated_in(item)
        if not _is_tuple(item):
            raise AbsaError(f"{quoted(item)} is no opinion of two to four fields.")
        order = self._orders.get(len(item)) or find_order([Sampled(text, item)], self.mapping)
        fields = dict(zip(order.roles, item, strict=True))
        aspect, words = mention_of(fields.get("aspect")), mention_of(fields.get(WORDS))
        return [Stated(aspect, words, fields.get("category"), fields.get("polarity"))]


def _opinions(listed: Listed) -> Iterator[tuple[str, Any]]:
    return ((text, item) for text, items in listed() for item in items)


def _is_tuple(item: Any) -> bool:
    return isinstance(item, list) and 2 <= len(item) <= 4


def _likeliest_counting(stated: list[tuple[str, Stated]], countings: Sequence[Counting]) -> Counting:
    """The first that fits nearly as many of the bare indices as any does."""
    marked = [
        (text, mention.indices)
        for text, opinion in stated
        for mention in (opinion.aspect, opinion.words)
        if mention and not mention.term
    ]
    ranges = sum(len(indices) == 2 and indices[0] < indices[1] for _, indices in marked)
    if ranges >= max(_LEAST_RANGES, 0.98 * len(marked)):
        countings = sorted(countings, key=lambda counting: not counting.excludes_end)
    tokens = {text: tokens_of(text) for text in {text for text, _ in marked}}
    fits = {
        counting: sum(bool(counting.span(text, tokens[text], indices)) for text, indices in marked)
        for counting in countings
    }
    return next(counting for counting in countings if fits[counting] >= 0.9 * max(fits.values()))
