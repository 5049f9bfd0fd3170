"""Finding terms and tokens in a text."""

import re
from collections import defaultdict
from collections.abc import Sequence

from absalab.data.example import Example
from absalab.data.words import Span, plain_form, split_words

_TREEBANK = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_TREEBANK |= {r"\/": "/", r"\*": "*"}
_ESCAPE = re.compile("|".join(map(re.escape, _TREEBANK)))
_LOOKAHEAD = 200  # characters that a tokeniser may have dropped or mangled


def restore_escapes(text: str) -> str:
    """Undo the treebank's spelling of brackets and slashes."""
    return _ESCAPE.sub(lambda match: _TREEBANK[match[0]], text)


def join_tokens(tokens: Sequence[str]) -> tuple[str, tuple[Span, ...]]:
    """The text that has a space between the tokens, and where each lies in it."""
    spans, start = [], 0
    for token in tokens:
        spans.append(Span(start, start + len(token)))
        start += len(token) + 1
    return " ".join(tokens), tuple(spans)


def align_tokens(text: str, tokens: Sequence[str]) -> list[Span | None]:
    """Where each token lies in the text; None for one that a tokeniser made up."""
    folded, cursor = _fold(text), 0
    spans: list[Span | None] = []
    for token in map(_fold, tokens):
        start = folded.find(token, cursor, cursor + len(token) + _LOOKAHEAD)
        if start > cursor and any(map(str.isalnum, folded[cursor:start])):
            # Letters would be passed over, which only a whole word further on can justify.
            whole = re.compile(rf"(?<!\w){re.escape(token)}(?!\w)")
            match = whole.search(folded, cursor, cursor + len(token) + _LOOKAHEAD)
            start = match.start() if match and any(map(str.isalnum, token)) else -1
        spans.append(Span(start, start + len(token)) if start >= 0 else None)
        cursor = start + len(token) if start >= 0 else cursor
    return spans


def same_term(term: str, other: str) -> bool:
    """Equal but for case, spacing and the way accents and quotes were typed."""
    return term == other or _squeezed(term) == _squeezed(other)


def _squeezed(term: str) -> str:
    return "".join(plain_form(term).lower().split())


class Mentions:
    """Finds terms in one text, which it goes through once however many are sought."""

    def __init__(self, example: Example) -> None:
        self._example = example
        self._forms = [form.lower() for form in example.forms]
        self._places: defaultdict[str, list[int]] = defaultdict(list)
        for index, form in enumerate(self._forms):
            self._places[form].append(index)
        self._found: dict[str, list[Span]] = {}

    def of(self, term: str) -> list[Span]:
        """The term as whole words, spelled exactly if it ever is; failing that, inside longer words."""
        if term not in self._found:
            self._found[term] = self._find(term)
        return self._found[term]

    def _find(self, term: str) -> list[Span]:
        example = self._example
        wanted = [plain_form(term[start:end]).lower() for start, end in split_words(term)]
        if not wanted:
            return []
        whole = [
            example.span_of(range(first, first + len(wanted)))
            for first in self._places[wanted[0]]
            if self._forms[first : first + len(wanted)] == wanted
        ]
        exact = [span for span in whole if example.term(span) == term]
        return exact or whole or substrings(example.text, term)


def substrings(text: str, term: str) -> list[Span]:
    return [Span(*match.span()) for match in re.finditer(re.escape(term), text, re.IGNORECASE)]


def from_utf16(text: str, span: Span) -> Span:
    """Offsets that a browser counted, where an emoji takes two, as code points."""
    if text.isascii():
        return span
    units = text.encode("utf-16-le")
    start, end = (len(units[: 2 * offset].decode("utf-16-le", "ignore")) for offset in span)
    return Span(start, end) if 2 * span.end <= len(units) else span


def on_word_edges(example: Example, span: Span) -> bool:
    words = example.words_in(span)
    return bool(words) and example.span_of(words) == span


def _fold(text: str) -> str:
    """Lower case and plain quotes, at the same offsets."""
    return text.replace("İ", "I").lower().replace("’", "'").replace("‘", "'")
