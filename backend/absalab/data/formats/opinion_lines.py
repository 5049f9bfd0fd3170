"""A text a line, followed by its opinions: a list after #### or a tab, or the quads of ACOS."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from absalab.data.draft import Draft
from absalab.data.formats.hashes import hashed_fields
from absalab.data.formats.opinion_lists import OpinionLists
from absalab.data.formats.stated import COUNTINGS, Counting
from absalab.data.mapping import CODES_FROM_ZERO, Mapping
from absalab.data.receipt import quoted
from absalab.data.source import Source
from absalab.data.table import parsed
from absalab.errors import AbsaError

_AFTER_HASHES = re.compile(r"""####\s*+(?:\[\s*+[(\[\]{'"]|\(\s*+[(\[])""")
_AFTER_TAB = re.compile(r"([^\t]++)\t\s*+(\[\s*+[(\[\]{][^\t]*)")
_GROUP = re.compile(r"(?<=[\])])\s*+####([^\[\]]*+)$")
_QUOTES = "'\"‘’“”"
_BETWEEN_TUPLES = re.compile(r"[\])]\s*+,?\s*+[\[(]")
_BETWEEN_FIELDS = re.compile(rf"[{_QUOTES}]\s*+,|,(?=\s*+[{_QUOTES}])")
_RANGE = re.compile(r"(-?\d{1,9}),(-?\d{1,9})")


class _Line(NamedTuple):
    text: str
    opinions: list[Any]
    group: str = ""  # DMASTE ends a line with the kind of product


def is_listed(source: Source) -> bool:
    has_tabs = _AFTER_TAB.fullmatch(source.head[0]) and source.mostly(_AFTER_TAB.fullmatch)  # and no header
    return bool(has_tabs) or source.mostly(_AFTER_HASHES.search)


def read_listed(source: Source) -> Iterator[Draft]:
    return _read(source, _split_listed, source.mapping, COUNTINGS)


def is_acos(source: Source) -> bool:
    def has_quad(line: str) -> bool:
        cell = line.partition("\t")[2].partition("\t")[0].split()
        ranges = sum(bool(_RANGE.fullmatch(field)) for field in cell)
        return ranges == 2 and len(cell) > 2

    return source.mostly(lambda line: has_quad(line) or "\t" not in line) and any(map(has_quad, source.head))


def read_acos(source: Source) -> Iterator[Draft]:
    mapping = source.mapping
    if not any("-1" in line.partition("\t")[2].split() for _, line in source.lines()):
        mapping = replace(mapping, labels=CODES_FROM_ZERO | mapping.labels)
    return _read(source, _split_acos, mapping, [counting for counting in COUNTINGS if counting.excludes_end])


def _read(
    source: Source, split: Callable[[str], _Line], mapping: Mapping, countings: Sequence[Counting]
) -> Iterator[Draft]:
    def listed() -> Iterator[tuple[str, list[Any]]]:
        for _, line in source.lines():
            with suppress(AbsaError):
                yield split(line)[:2]

    lists = OpinionLists(listed, mapping, countings)
    source.receipt.remarks += lists.remarks
    for number, line in source.lines():
        with source.receipt.record(number):
            text, opinions, group = split(line)
            draft = Draft(number, text, extra={"group": group} if group else {})
            lists.add(draft, opinions)
            yield draft
            source.receipt.counts["opinions"] += len(opinions)


def _split_listed(line: str) -> _Line:
    if line.startswith('"') and line.endswith('"'):  # as a spreadsheet saves a line with commas
        line = line[1:-1].replace('""', '"')
    tabbed = _AFTER_TAB.fullmatch(line)
    if tabbed and "####" not in line:
        return _Line(tabbed[1].strip(), _opinions_in(tabbed[2]))
    group = _GROUP.search(line)
    text, *_, literal = hashed_fields(line[: group.start()] if group else line)
    return _Line(text, _opinions_in(literal), group[1].strip() if group else "")


def _opinions_in(literal: str) -> list[Any]:
    fault = AbsaError(f"{quoted(literal)} is not a list such as [('soup', 'cold', 'NEG')].")
    if not (literal.startswith(("[", "(")) and literal.endswith(("]", ")"))):
        raise fault
    inside = literal[1:-1].strip(" ,")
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


def _split_acos(line: str) -> _Line:
    text, *cells = line.split("\t")
    return _Line(text.strip(), [_quad(cell) for cell in cells if cell.strip()])


def _quad(cell: str) -> list[Any]:
    """`1,2 LAPTOP#PRICE 0 12,14`. Words to spare are those of the category."""
    fields: list[Any] = list(map(_range_or_label, cell.split()))
    if len(fields) > 4:
        fields = [fields[0], " ".join(map(str, fields[1:-2])), *fields[-2:]]
    if sum(isinstance(field, list) for field in fields) != 2:
        raise AbsaError(f"{quoted(cell)} is not a quad such as 1,2 LAPTOP#PRICE 0 12,14.")
    return fields


def _range_or_label(field: str) -> list[int] | str:
    edges = _RANGE.fullmatch(field)
    return [int(edges[1]), int(edges[2])] if edges else field
