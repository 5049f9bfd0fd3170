"""A token a line: CoNLL with BIO tags, PyABSA's `.atepc`, and CoNLL-U parses."""

import re
from collections.abc import Iterator
from dataclasses import replace

from absalab.data.draft import Draft
from absalab.data.example import Example
from absalab.data.formats.tags import TAG, add_tagged, runs
from absalab.data.mapping import Mapping
from absalab.data.receipt import Note, quoted
from absalab.data.source import Line, Source
from absalab.data.spans import join_tokens, restore_escapes
from absalab.data.words import Span
from absalab.errors import AbsaError


def _cells(line: str) -> list[str]:
    return re.split(r"[ \t]+", line.strip(" \t"), maxsplit=20)


def _tag_and_label(cells: list[str]) -> tuple[str, str | None] | None:
    """The tag is in the last column or, where a polarity follows it, in the one before."""
    if len(cells) > 1 and TAG.fullmatch(cells[-1]) and cells[-1][0].isupper():
        return cells[-1], None
    if len(cells) > 2 and TAG.fullmatch(cells[-2]) and cells[-2][0].isupper():
        return cells[-2], cells[-1]
    return None


def is_conll(source: Source) -> bool:
    tagged = [
        tag[0] for line in source.head if len(cells := _cells(line)) < 6 and (tag := _tag_and_label(cells))
    ]
    return 2 * len(tagged) > len(source.head) and any(tag == "O" or "-" in tag for tag in tagged)


def read_conll(source: Source) -> Iterator[Draft]:
    found = {_tag_and_label(_cells(line)) for _, line in source.lines()}
    pairs = [pair for pair in found if pair]
    inside = [label for tag, label in pairs if tag != "O"]
    mapping = source.mapping.with_codes(inside, (label for tag, label in pairs if tag == "O"))
    for block in source.blocks():
        rows = [(number, _cells(line)) for number, line in block if not line.startswith("-DOCSTART-")]
        rows = [(number, cells) for number, cells in rows if cells[0][:1] != "#" or _tag_and_label(cells)]
        if rows:
            with source.receipt.record(rows[0][0]):
                yield _tagged(rows, mapping)


def _tagged(rows: list[tuple[int, list[str]]], mapping: Mapping) -> Draft:
    tags, labels = [], []
    for number, cells in rows:
        if not (found := _tag_and_label(cells)):
            raise AbsaError(f"Line {number} is not a token and a tag such as O or B-ASP.")
        tags.append(found[0])
        labels.append(found[1])
    tokens = [restore_escapes(cells[0]) for _, cells in rows]
    text, spans = join_tokens(tokens)
    marked = [(run, mapping.polarity(labels[run.tokens[0]])) for run in runs(tags)]
    # .atepc repeats the sentence for each aspect, marking all of them but judging one.
    draft = Draft(rows[0][0], text, partial=any(labels) and bool(marked), exhaustive=True)
    for run, polarity in marked:
        add_tagged(draft, run.span(spans), run.name, mapping, polarity)
    return draft


def is_conllu(source: Source) -> bool:
    rows = [line for line in source.head if not line.startswith("#")]
    parsed = sum(bool(re.match(r"\d+\t(?:[^\t]*\t){5}(?:\d+|_)\t", line)) for line in rows)
    return bool(rows) and 2 * parsed >= len(rows)


def read_conllu(source: Source) -> Iterator[Draft]:
    for block in source.blocks():
        comments = {
            key.strip("# \t"): value.strip()
            for key, _, value in (line.partition("=") for _, line in block if line.startswith("#"))
        }
        # Ranges (1-2) and empty nodes (1.1) are no words of the tree.
        rows = [(number, line) for number, line in block if not re.match(r"#|\d+[-.]\d+\t", line)]
        if not rows:
            continue
        with source.receipt.record(block[0][0]):
            try:
                example = _parsed(rows, comments.get("text"))
            except _Mismatch as mismatch:
                source.receipt.skipped.append(Note(*mismatch.args))
            else:
                yield Draft(block[0][0], example, id=comments.get("sent_id"))


class _Mismatch(Exception):
    """The line of the word at fault, and the reason."""


def _parsed(rows: list[Line], text: str | None) -> Example:
    forms, heads = [], []
    for index, (number, line) in enumerate(rows):
        cells = line.split("\t")
        if len(cells) < 8 or cells[0].strip() != str(index + 1) or not cells[1]:
            raise _Mismatch(number, f"Word {index + 1} was expected, in ten columns divided by tabs.")
        if not re.fullmatch(r"\d{1,9}", cells[6]) or int(cells[6]) > len(rows):
            raise _Mismatch(number, f"The head {quoted(cells[6])} is not a word of the sentence.")
        forms.append(cells[1])
        heads.append(int(cells[6]) - 1 if int(cells[6]) else index)
    if (looping := _in_a_cycle(heads)) is not None:
        raise _Mismatch(rows[looping][0], f"The heads of {quoted(forms[looping])} go round in a circle.")
    text = " ".join(forms) if text is None else text
    words, cursor = [], 0
    for (number, _), form in zip(rows, forms, strict=True):
        while text[cursor : cursor + 1].isspace():
            cursor += 1
        if not text.startswith(form, cursor):
            raise _Mismatch(
                number, f"The word {quoted(form)} does not match the text at {quoted(text[cursor:])}."
            )
        words.append(Span(cursor, cursor + len(form)))
        cursor += len(form)
    if text[cursor:].strip():
        raise _Mismatch(
            rows[-1][0], f"The parse ends, but the text goes on with {quoted(text[cursor:].strip())}."
        )
    return replace(Example.from_text(text), words=tuple(words), heads=tuple(heads))


def _in_a_cycle(heads: list[int]) -> int | None:
    reached_from: dict[int, int] = {}
    for start in range(len(heads)):
        word = start
        while word not in reached_from:
            reached_from[word] = start
            word = heads[word]
        if reached_from[word] == start and heads[word] != word:
            return word
    return None
