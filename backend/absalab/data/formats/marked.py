"""PyABSA's lines for inference: `The [B-ASP]fan[E-ASP] whines $LABEL$ Negative`."""

import re
from collections.abc import Iterator

from absalab.data.draft import Draft
from absalab.data.mapping import Mapping
from absalab.data.source import Source
from absalab.data.words import Span
from absalab.errors import AbsaError

_MARKER = re.compile(r"\[(?:[BE]-)?ASP\]")
_DIVIDER = re.compile(r"\$LABEL\$|!sent!")


def is_marked(source: Source) -> bool:
    return source.mostly(lambda line: _MARKER.search(line) or _DIVIDER.search(line))


def read_marked(source: Source) -> Iterator[Draft]:
    mapping = source.mapping.with_codes(label for _, line in source.lines() for label in _halves(line)[1])
    for number, line in source.lines():
        with source.receipt.record(number):
            yield _draft(number, *_halves(line), mapping)


def _halves(line: str) -> tuple[str, list[str]]:
    marked, *labels = _DIVIDER.split(line, maxsplit=1)
    return marked.strip(), re.findall(r"[^,]*[^,\s]", "".join(labels))


def _draft(number: int, marked: str, labels: list[str], mapping: Mapping) -> Draft:
    pieces = _MARKER.split(marked)  # every second one is a term
    if len(pieces) % 2 == 0:
        raise AbsaError("An aspect's marker is opened, but not closed.")
    spans, start = [], 0
    for index, piece in enumerate(pieces):
        if index % 2:
            spans.append(Span(start, start + len(piece)))
        start += len(piece)
    if labels and len(labels) != max(1, len(spans)):
        raise AbsaError(f"There are {len(spans)} marked aspects but {len(labels)} labels.")
    polarities = [mapping.polarity(label) for label in labels] or [None] * len(spans)
    draft = Draft(number, "".join(pieces), partial=bool(spans))
    for span, polarity in zip(spans, polarities, strict=False):
        draft.add_aspect(span, polarity)
    if labels and not spans:
        draft.fields["sentiment"] = polarities[0]
    return draft
