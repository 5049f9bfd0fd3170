"""A tag a token, in any of the schemes T, BIO and BIOES, as aspects."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from absalab.data.draft import Draft
from absalab.data.mapping import Mapping
from absalab.data.receipt import quoted
from absalab.data.words import Span
from absalab.errors import AbsaError

TAG = re.compile(r"O|([TBIESLU])(?:[-_](\S+))?", re.IGNORECASE)
_ANY_ASPECT = {"", "a", "ap", "asp", "aspect", "aspect term", "term", "target", "targ"}
_OPINION = {"op", "opn", "opinion", "opinion term"}


class Run(NamedTuple):
    tokens: range
    name: str  # what follows the dash

    def span(self, places: Sequence[Span]) -> Span:
        return Span(places[self.tokens[0]].start, places[self.tokens[-1]].end)


def runs(tags: Sequence[str]) -> Iterator[Run]:
    first, name = None, ""
    for index, tag in enumerate([*tags, "O"]):
        if not (match := TAG.fullmatch(tag)):
            raise AbsaError(f"{quoted(tag)} is not a tag such as O, T-POS or B-ASP.")
        place, kind = (match[1] or "O").upper(), match[2] or ""
        if first is not None and (place in "OBSU" or kind.lower() != name.lower()):
            yield Run(range(first, index), name)
            first = None
        if first is None and place != "O":
            first, name = index, kind
        if first is not None and place in "ESLU":
            yield Run(range(first, index + 1), name)
            first = None


def add_tagged(draft: Draft, span: Span, name: str, mapping: Mapping, polarity: str | None = None) -> None:
    """Add a span whose tag names a polarity, a category, both (`food#positive`) or neither (`ASPECT`)."""
    head, tail = parts.groups() if (parts := re.fullmatch(r"(.+)[-_#:/ ]([A-Za-z]+)", name)) else ("", "")
    if mapping.meaning(name):
        draft.add_aspect(span, mapping.polarity(name) or polarity)
    elif name.lower() in _OPINION:
        draft.repair(f"The opinion {quoted(draft.base.term(span))} is tied to no aspect; left out.")
    elif tail and mapping.meaning(tail):
        draft.add_aspect(span, mapping.polarity(tail), None if head.lower() in _ANY_ASPECT else head)
    else:
        draft.add_aspect(span, polarity, None if name.lower() in _ANY_ASPECT else name)
