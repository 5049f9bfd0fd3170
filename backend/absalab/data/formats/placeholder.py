"""Three lines an aspect: the sentence with `$T$`, the term and its polarity."""

from collections.abc import Iterator
from functools import partial

from absalab.data.draft import Draft
from absalab.data.mapping import Mapping
from absalab.data.receipt import Note, quoted
from absalab.data.source import Line, Source
from absalab.data.spans import restore_escapes
from absalab.data.words import Span
from absalab.errors import AbsaError

PLACEHOLDER = "$T$"


def is_placeholder(source: Source) -> bool:
    head = source.head
    marked = [index for index, line in enumerate(head) if PLACEHOLDER in line]
    labelled = any(source.mapping.meaning(head[index + 2]) for index in marked if index + 2 < len(head))
    return labelled or (bool(marked) and marked[0] == 0 and 4 * len(marked) >= len(head))


def read_placeholder(source: Source) -> Iterator[Draft]:
    # Each $T$ opens a record, so a missing or a stray line never shifts the records after it.
    blocks = partial(source.blocks, opens=lambda line: PLACEHOLDER in line)
    mapping = source.mapping.with_codes(block[2][1] for block in blocks() if len(block) > 2)
    for block in blocks():
        stray = block[3:] if PLACEHOLDER in block[0][1] else block
        if stray is not block:
            with source.receipt.record(block[0][0]):
                yield _draft(block[:3], mapping)
        if stray:
            source.receipt.skipped.append(Note(stray[0][0], f"{quoted(stray[0][1])} has no {PLACEHOLDER}."))


def _draft(record: list[Line], mapping: Mapping) -> Draft:
    if len(record) < 3:
        raise AbsaError("A line is missing: a record is the sentence, the aspect and the polarity.")
    sentence, term, label = (restore_escapes(line.strip()) for _, line in record)
    count = sentence.count(PLACEHOLDER)
    draft = Draft(record[0][0], sentence.replace(PLACEHOLDER, term), partial=True)
    if count > 1:
        draft.repair(f"{PLACEHOLDER} occurs {count} times; all are filled in, and the first is the aspect.")
    start = sentence.index(PLACEHOLDER)
    draft.add_aspect(Span(start, start + len(term)), mapping.polarity(label))
    return draft
