"""JSON Lines, SemEval 2014 XML and three-line `$T$`, each written a text at a time."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import BinaryIO
from xml.sax.saxutils import escape, quoteattr

from absalab.data.example import Example
from absalab.data.formats.placeholder import PLACEHOLDER
from absalab.data.jsonl import to_line
from absalab.data.spans import restore_escapes

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CODES = {"negative": "-1", "neutral": "0", "positive": "1"}


def write_json_lines(examples: Iterable[Example], file: BinaryIO, lost: Counter[str]) -> None:
    for example in examples:
        file.write(f"{to_line(example)}\n".encode())


def write_xml(examples: Iterable[Example], file: BinaryIO, lost: Counter[str]) -> None:
    file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<sentences>\n')
    marks_terms, incomplete = False, 0
    for example in examples:
        marks_terms |= example.exhaustive or bool(example.aspects)
        incomplete += not example.exhaustive
        lost["characters that XML forbids, written as spaces"] += len(_NOT_XML.findall(example.text))
        file.write(_NOT_XML.sub(" ", _sentence(example)).encode())
    file.write(b"</sentences>\n")
    lost["marks that a text may have more aspects"] += incomplete if marks_terms else 0


def _sentence(example: Example) -> str:
    text = escape(example.text, {"\r": "&#13;"})
    lines = [f"  <sentence{_attributes({'id': example.id or None})}>", f"    <text>{text}</text>"]
    if example.exhaustive or example.aspects:
        lines.append("    <aspectTerms>")
        for aspect in example.aspects:
            labels = {"term": example.term(aspect), "polarity": aspect.polarity, "category": aspect.category}
            lines.append(
                f"      <aspectTerm{_attributes(labels | {'from': aspect.start, 'to': aspect.end})}/>"
            )
        lines.append("    </aspectTerms>")
    if example.categories:
        lines.append("    <aspectCategories>")
        for category in example.categories:
            labels = {"category": category.name, "polarity": category.polarity}
            lines.append(f"      <aspectCategory{_attributes(dict(labels))}/>")
        lines.append("    </aspectCategories>")
    return "\n".join([*lines, "  </sentence>\n"])


def _attributes(values: dict[str, object]) -> str:
    return "".join(f" {name}={quoteattr(str(value))}" for name, value in values.items() if value is not None)


def write_placeholder(examples: Iterable[Example], file: BinaryIO, lost: Counter[str]) -> None:
    for example in examples:
        judged = [aspect for aspect in example.aspects if aspect.polarity]
        lost["aspects with no polarity"] += len(example.aspects) - len(judged)
        if not judged:
            lost["texts with no judged aspect"] += 1
            continue
        text = re.sub(r"[\r\n\0]", " ", example.text)
        sentences = [text[: aspect.start] + PLACEHOLDER + text[aspect.end :] for aspect in judged]
        if PLACEHOLDER in text or any(
            sentence.index(PLACEHOLDER) != at.start for sentence, at in zip(sentences, judged, strict=True)
        ):
            lost[f"texts that themselves hold {PLACEHOLDER}"] += 1
            continue
        lost["line breaks, outer spaces or literal -LRB- of texts"] += (
            restore_escapes(text.strip()) != example.text
        )
        for sentence, aspect in zip(sentences, judged, strict=True):
            label = _CODES.get(aspect.polarity or "", aspect.polarity)
            file.write(
                f"{sentence.strip()}\n{text[aspect.start : aspect.end]}\n{label}\n".encode(errors="replace")
            )
