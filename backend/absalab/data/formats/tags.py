"""A tag a token, in any of the schemes T, BIO and BIOES, as aspects."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from absalab.data.draft import Draft
from absalab.data.mapping import Mapping
from absalab.data.receipt import quoted
from absalab.data.words import Span
from absalab.errors import AbsaError

TAG = re.compile(r"O|(T+|S+|[BIELU])(?:[-_](\S+))?", re.IGNORECASE)  # TT marks a sentence's second term
ANY_ASPECT = {"", "a", "ap", "asp", "aspect", "aspect term", "aspect_term", "term", "target", "targ"}
OPINION = {"op", "opn", "opinion", "opinion term", "opinion_term", "opinion word", "expression", "sentiment"}
_JUDGED_TAGS = (
    r"(?P<name>.+?)[-_#:/ .]+(?P<label>(?i:very )?[^\W_]+)",
    r"(?P<label>[^\W_]+)[-_#:/ ]+(?P<name>.+)",
)


class Run(NamedTuple):
    tokens: range
    name: str  # what follows the dash

    def span(self, places: Sequence[Span]) -> Span:
        return Span(places[self.tokens[0]].start, places[self.tokens[-1]].end)


def runs(tags: Sequence[str]) -> Iterator[Run]:
    first, name, opened = None, "", "O"
    for index, tag in enumerate([*tags, "O"]):
        if not (match := TAG.fullmatch(tag)):
            raise AbsaError(f"{quoted(tag)} is not a tag such as O, T-POS or B-ASP.")
        place, kind = (match[1] or "O").upper(), match[2] or ""
        is_other_term = kind.lower() != name.lower() or (
            place[0] == "T" and place != opened and opened[0] == "T"
        )
        if first is not None and (place[0] in "OBSU" or is_other_term):
            yield Run(range(first, index), name)
            first = None
        if first is None and place != "O":
            first, name, opened = index, kind, place
        if first is not None and place[0] in "ESLU":
            yield Run(range(first, index + 1), name)
            first = None


def split_tag(tag: str, mapping: Mapping) -> tuple[str, str | None]:
    """The name and the polarity in `food#positive`, `POS-food`, `negative` or `ASPECT`."""
    if mapping.meaning(tag):
        return "", mapping.polarity(tag)
    for pattern in _JUDGED_TAGS:
        parts = re.fullmatch(pattern, tag[:200])
        if parts and _is_label(parts["label"], mapping):
            return parts["name"], mapping.polarity(parts["label"])
    return tag, None


def _is_label(part: str, mapping: Mapping) -> bool:
    return bool(mapping.meaning(part)) and (not part.isdigit() or part in mapping.labels)


def add_tagged(draft: Draft, span: Span, tag: str, mapping: Mapping, polarity: str | None = None) -> None:
    """Add a span whose tag names a polarity, a category, both or neither."""
    name, judged = split_tag(tag, mapping)
    if name.lower() in OPINION:
        draft.repair(f"The opinion {quoted(draft.base.term(span))} is tied to no aspect; left out.")
    else:
        draft.add_aspect(span, judged or polarity, None if name.lower() in ANY_ASPECT else name)
