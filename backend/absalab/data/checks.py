"""Faults in a corpus that reading alone does not stop at."""

from collections.abc import Iterator
from typing import NamedTuple

from absalab.data.corpora import Corpus
from absalab.data.example import Example
from absalab.data.readers import Reading
from absalab.data.receipt import quoted
from absalab.data.words import Span


class Finding(NamedTuple):
    kind: str  # duplicate, shared between splits, two labels, skipped or repaired
    file: str
    where: str
    detail: str


def check(corpus: Corpus) -> list[Finding]:
    """Texts are compared without case, spacing and punctuation."""
    findings: list[Finding] = []
    earlier: dict[int, tuple[str, Example]] = {}
    for reading in corpus.readings().values():
        receipt = reading.receipt
        for kind, notes in (("skipped", receipt.skipped), ("repaired", receipt.repaired)):
            findings += [
                Finding(kind, receipt.name, f"{receipt.unit} {at}", why) for at, why in sorted(notes)
            ]
        findings += _repeats(reading)
        for example in reading.examples:
            file, twin = earlier.setdefault(example.overlap_key, (receipt.name, example))
            if file != receipt.name:
                detail = f"{quoted(example.text)} is also id {twin.id} of {file}."
                findings.append(Finding("shared between splits", receipt.name, f"id {example.id}", detail))
    return findings


def _repeats(reading: Reading) -> Iterator[Finding]:
    firsts: dict[int, Example] = {}
    labels: dict[tuple[str, Span | str | None], tuple[str, str]] = {}
    for example in reading.examples:
        file, where = reading.receipt.name, f"id {example.id}"
        if (first := firsts.setdefault(example.overlap_key, example)) is not example:
            yield Finding("duplicate", file, where, f"{quoted(example.text)} repeats id {first.id}.")
        for target, name, polarity in _labels(example):
            before, id = labels.setdefault((example.text, target), (polarity, example.id))
            if before != polarity:
                yield Finding(
                    "two labels", file, where, f"{name} is {polarity} here, but {before} in id {id}."
                )


def _labels(example: Example) -> Iterator[tuple[Span | str | None, str, str]]:
    for aspect in example.aspects:
        if aspect.polarity:
            yield aspect.span, f"The span of {quoted(example.term(aspect))}", aspect.polarity
    for category in example.categories:
        if category.polarity:
            yield category.name, f"The category {quoted(category.name)}", category.polarity
    if example.sentiment:
        yield None, "The text", example.sentiment
