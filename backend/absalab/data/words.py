"""Text to words and sentences. Every corpus and every typed review is split by these rules."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import regex


class Span(NamedTuple):
    """Code points of a text, end excluded."""

    start: int
    end: int


_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_LETTER = rf"(?:[[\p{{L}}\p{{N}}]--{_UNSPACED}]\p{{M}}*)"
_NOT = rf"n['’]t(?!{_LETTER})"
# Clitics stand apart ("is", "n't"), as in the benchmarks, the treebank and the parser's training text.
WORD = regex.compile(
    rf"""{_NOT}
    | ['’](?:s|m|d|re|ve|ll)(?!{_LETTER})
    | (?:(?!{_NOT}){_LETTER} | (?<=\d)[.,:](?=\d) | (?<=\p{{L}})[\u00ad\u200c\u200d](?=\p{{L}}))+
    | \.{{2,}} | -{{2,}}
    | (?![\s\p{{C}}])\X""",
    regex.VERBOSE | regex.IGNORECASE | regex.V1,
)
# The same rule for ASCII, at several times the speed.
_ASCII_WORD = re.compile(
    r"""n't(?![a-z0-9])
    | '(?:s|m|d|re|ve|ll)(?![a-z0-9])
    | (?:[a-mo-z0-9]+ | n(?!'t(?![a-z0-9])) | (?<=[0-9])[.,:](?=[0-9]))++
    | \.{2,} | -{2,}
    | [!-~]""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
_STOPS = frozenset(".!?。！？")
_MAY_END_A_SENTENCE = re.compile("[" + "".join(_STOPS) + "\n]")
_CLOSERS = _STOPS | frozenset(")]\"'”’")
_ABBREVIATIONS = frozenset({"mr", "mrs", "ms", "dr", "st", "vs", "approx", "ave", "oz", "lb", "lbs"})


def split_words(text: str) -> tuple[Span, ...]:
    """Runs of letters and digits; each mark, emoji and Chinese or Japanese character is a word by itself."""
    pattern = _ASCII_WORD if text.isascii() else WORD
    return tuple([Span._make(match.span()) for match in pattern.finditer(text)])


@lru_cache(maxsize=1 << 16)
def plain_form(word: str) -> str:
    """A word as models read it: the same however its accents and quotes were typed."""
    return unicodedata.normalize("NFC", word).translate(PLAIN_QUOTES)


def split_sentences(text: str, words: Sequence[Span]) -> list[range]:
    """The word indices of each sentence. A line break ends one too."""
    if not words:
        return []
    if not _MAY_END_A_SENTENCE.search(text, 0, words[-1].start):
        return [range(len(words))]
    starts = [0]
    stopped = False
    for index in range(1, len(words)):
        last, word = words[index - 1], words[index]
        last_text, gap = text[last.start : last.end], text[last.end : word.start]
        if last_text in _STOPS:
            before = text[slice(*words[index - 2])] if index > 1 else ""
            is_initial = len(before) == 1 and before.isalpha()
            stopped = last_text != "." or not (is_initial or before.lower() in _ABBREVIATIONS)
        elif last_text not in _CLOSERS:
            stopped = False
        opens = text[word.start] not in _CLOSERS and (gap or not last_text.isascii())
        if "\n" in gap or (stopped and opens):
            starts.append(index)
    return [range(a, b) for a, b in zip(starts, [*starts[1:], len(words)], strict=True) if a < b]


def mostly_latin(text: str) -> bool:
    """Whether an English-only model has a chance with this text."""
    return text.isascii() or 2 * len(regex.findall(r"\p{Latin}", text)) >= len(regex.findall(r"\p{L}", text))
