"""A file's content, as the formats see it."""

import codecs
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from absalab.data.mapping import Mapping
from absalab.data.receipt import Receipt, counted, quoted
from absalab.errors import AbsaError

# Not str.splitlines, which also breaks at characters that a review may hold, such as U+2028.
_LINE = re.compile(r"[^\r\n]++(?:\r\n?|\n)?|\r\n?|\n")
_PREAMBLE = re.compile(r"(?:\s*+(?:```\w*|\"?sep=.\"?|// [^\r\n]*(?=\s+[\[{]))(?=[\r\n]))*")
_NOT_ASCII, _LOST = re.compile("[^\0-\x7f]"), re.compile("\ufffd")
_HEAD_LINES = 60

Line = tuple[int, str]


@dataclass
class Source:
    content: bytes
    mapping: Mapping
    receipt: Receipt
    encoding: str = ""  # known once the text has been asked for
    sheets: tuple[str, ...] = ()  # the titles that a workbook offers
    question: str | None = None  # set where the choice among them was a gamble

    @cached_property
    def text(self) -> str:
        text = _unwrapped(self._decoded())
        if not text or text.isspace():
            raise AbsaError(f"{self.receipt.name} is empty.")
        self.receipt.length = text.count("\n") + 1
        return text

    def _decoded(self) -> str:
        name = self.receipt.name
        encoding = self.mapping.encoding or _detected_encoding(self.content)
        try:
            text = self.content.decode(encoding, errors="replace").removeprefix("\ufeff") if encoding else ""
        except (LookupError, ValueError) as error:
            raise AbsaError(f"Unknown encoding {encoding!r}; try utf-8, cp1251 or gbk.") from error
        if not encoding or 20 * text.count("\0") > len(text):
            raise AbsaError(f"{name} is neither text nor .xlsx; save it as UTF-8, or give its --encoding.")
        self.encoding = codecs.lookup(encoding).name
        if not self.mapping.encoding and self.encoding != "utf-8":
            self.receipt.remarks.append(
                f"Read as {self.encoding}, not UTF-8: {_sample(text, _NOT_ASCII)}. "
                "If that is garbled, give --encoding, such as utf-8, cp1251 or gbk."
            )
        elif self.mapping.encoding and (lost := text.count("\ufffd")):
            self.receipt.remarks.append(
                f"{counted(lost, 'characters')} could not be read as {self.encoding}: {_sample(text, _LOST)}."
            )
        return text

    @cached_property
    def head(self) -> list[str]:
        """The first lines that are not blank, by which the format is told."""
        return [line for _, line in islice(self.lines(), _HEAD_LINES)]

    def mostly(self, test: Callable[[str], object]) -> bool:
        """Whether at least half of the head passes, so that a bad first record does not hide the format."""
        return 2 * sum(bool(test(line)) for line in self.head) >= len(self.head)

    def raw_lines(self) -> Iterator[str]:
        return (match[0] for match in _LINE.finditer(self.text))

    def lines(self) -> Iterator[Line]:
        """Each line that is not blank, stripped, with its number."""
        for number, line in enumerate(self.raw_lines(), 1):
            if stripped := line.strip():
                yield number, stripped

    def blocks(self, opens: Callable[[str], object] | None = None) -> Iterator[list[Line]]:
        """Runs of lines. A new one begins at each line that `opens` one or, without that, after a blank."""
        block: list[Line] = []
        for number, line in enumerate(self.raw_lines(), 1):
            if block and (opens(line) if opens else not line.strip()):
                yield block
                block = []
            if line.strip():
                block.append((number, line.rstrip("\r\n")))
        if block:
            yield block


def _detected_encoding(content: bytes) -> str | None:
    from charset_normalizer import from_bytes

    # Judging only one character leaves the choice to strict decoding, which odd reviews cannot sway.
    best = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        preemptive_behaviour=False,
    ).best()
    return None if best is None else best.encoding


def _sample(text: str, telling: re.Pattern[str]) -> str:
    """The part of a line around the first character that would show a wrong encoding."""
    match = telling.search(text)
    at = match.start() if match else 0
    start = max(text.rfind("\n", 0, at) + 1, at - 20)
    return quoted(re.split("[\r\n]", text[start : at + 40])[0])


def _unwrapped(text: str) -> str:
    """Without a code fence, Excel's `sep=` line or a comment above JSON. Lines keep their numbers."""
    preamble = match[0] if (match := _PREAMBLE.match(text)) else ""
    if not preamble:
        return text
    body = text[len(preamble) :]
    return "\n" * preamble.count("\n") + (body.rstrip().removesuffix("```") if "```" in preamble else body)
