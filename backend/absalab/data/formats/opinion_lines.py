"""A text a line, followed by a list of its opinions, after #### or a tab."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from absalab.data.draft import Draft
from absalab.data.formats.hashes import hashed_fields
from absalab.data.formats.opinion_lists import OpinionLists
from absalab.data.formats.stated import COUNTINGS, Counting
from absalab.data.mapping import Mapping
from absalab.data.receipt import quoted
from absalab.data.source import Source
from absalab.data.table import Row, parsed
from absalab.errors import AbsaError

_AFTER_HASHES = re.compile(r"""####\s*+(?:\[\s*+[(\[\]{'"]|\(\s*+[(\[])""")
_AFTER_TAB = re.compile(r"([^\t]++)\t\s*+(\[\s*+[(\[\]{][^\t]*)")
_GROUP = re.compile(r"(?<=[\])])\s*+####([^\[\]]*+)$")  # DMASTE's kind of product
_QUOTES = "'\"‘’“”"
_BETWEEN_TUPLES = re.compile(r"[\])]\s*+,?\s*+[\[(]")
_BETWEEN_FIELDS = re.compile(rf"[{_QUOTES}]\s*+,|,(?=\s*+[{_QUOTES}])")


class Labelled(NamedTuple):
    text: str
    opinions: list[Any]
    extra: Row


def is_listed(source: Source) -> bool:
    has_tabs = _AFTER_TAB.fullmatch(source.head[0]) and source.mostly(_AFTER_TAB.fullmatch)  # and no header
    is_table = source.mapping.texts or source.mapping.header is not None
    return bool(has_tabs and not is_table) or source.mostly(_AFTER_HASHES.search)


def read_listed(source: Source) -> Iterator[Draft]:
    return read_lines(source, _split_listed, source.mapping, COUNTINGS)


def read_lines(
    source: Source, split: Callable[[str], Labelled], mapping: Mapping, countings: Sequence[Counting]
) -> Iterator[Draft]:
    def listed() -> Iterator[tuple[str, list[Any]]]:
        for _, line in source.lines():
            with suppress(AbsaError):
                yield split(line)[:2]

    lists = OpinionLists(listed, mapping, countings)
    source.receipt.remarks += lists.remarks
    for number, line in source.lines():
        with source.receipt.record(number):
            text, opinions, extra = split(line)
            draft = Draft(number, text, extra=extra)
            lists.add(draft, opinions)
            yield draft
            source.receipt.counts["opinions"] += len(opinions)


def _split_listed(line: str) -> Labelled:
    if line.startswith('"') and line.endswith('"'):  # as a spreadsheet saves a line with commas
        line = line[1:-1].replace('""', '"')
    tabbed = _AFTER_TAB.fullmatch(line)
    if tabbed and "####" not in line:
        return Labelled(tabbed[1].strip(), _opinions_in(tabbed[2]), {})
    group = _GROUP.search(line)
    text, *_, literal = hashed_fields(line[: group.start()] if group else line)
    return Labelled(text, _opinions_in(literal), {"group": group[1].strip()} if group else {})


def _opinions_in(literal: str) -> list[Any]:
    fault = AbsaError(f"{quoted(literal)} is not a list such as [('soup', 'cold', 'NEG')].")
    if not (literal.startswith(("[", "(")) and literal.endswith(("]", ")"))):
        raise fault
    inside = literal[1:-1].replace("\xa0", " ").strip(" ,")
    opinions = parsed(f"[{inside}]")
    if isinstance(opinions, list):
        is_single = opinions and all(isinstance(field, str) for field in opinions)
        return [opinions] if is_single else opinions
    is_nested = inside.startswith(("[", "(")) and inside.endswith(("]", ")"))
    if not is_nested or re.search(r"\[\s*+-?\d++\s*+[,\]]", inside):
        raise fault
    return [_loose_fields(opinion) for opinion in _BETWEEN_TUPLES.split(inside[1:-1])]


def _loose_fields(opinion: str) -> list[str]:
    """For terms that were put between quotes with no care for their own, as in `'l'hôtel'`."""
    fields = _BETWEEN_FIELDS.split(opinion)
    return [field.strip().strip(_QUOTES) for field in (fields if len(fields) > 1 else opinion.split(","))]
