"""The topics that a user names: typed on one line, or kept in a small file with one on each line."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from absalab.data.receipt import quoted
from absalab.data.words import split_words
from absalab.errors import AbsaError

OTHER = "other"  # the topic of an opinion that fits none of the user's
MOST_TOPICS, MOST_WORDS, MOST_CHARACTERS = 100, 50, 100
_MOST_BYTES = 100_000
_FILE_ENDINGS = (".txt", ".csv", ".tsv")
_WIDE_MARKS = str.maketrans("，、；：（）", ",,;:()")
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")
_HEADER = re.compile(r"\W*(?:topics?|names?)\W*(?:[,;\t]\W*(?:example|word|keyword).*)?", re.IGNORECASE)
_WORDS_FIRST = re.compile(
    r"\W*(?:example|word|keyword)[\w ]*\W*[,;\t]\W*(?:topics?|names?)\W*", re.IGNORECASE
)
_QUOTED_CELL = re.compile(r'(?<=[,;\t])"[^"]*"')  # it may hold a word on each line
_BRACKETED = re.compile(r"(?P<name>[^,;\t()]++)(?:\((?P<words>[^()]*+)\)\s*+)?(?:[,;\t]|$)|[,;\t]")
_COMMAS, _HAS_WORDS = re.compile(r"[,;\t]"), re.compile(r"[:(]")
_MARKS = re.compile(r"[,;:()，、；：（）]")
_HOW = 'Write them as "cleanliness, staff", or with example words as "cleanliness (dirty, dust), staff".'


class Topic(NamedTuple):
    name: str
    words: tuple[str, ...] = ()  # examples of what reviews say about it


Topics = tuple[Topic, ...]
Given = str | PathLike[str] | Mapping[str, str | Iterable[str]] | Iterable[str | Topic]


def topics_from(given: Given) -> Topics:
    """From a typed line, a file, a list of names, or names with their example words."""
    if isinstance(given, PathLike) or (isinstance(given, str) and given.lower().endswith(_FILE_ENDINGS)):
        return _read_file(Path(given))
    if isinstance(given, str):
        return parse_topics(given)
    if isinstance(given, Mapping):
        return _checked(Topic(str(name), _listed(words)) for name, words in given.items())
    if not isinstance(given, Iterable):
        raise AbsaError("Give the topics as a list of names, or as a dict from names to example words.")
    return _checked(chain.from_iterable(map(_from_item, given)))


def parse_topics(text: str) -> Topics:
    """Both "price (cheap, dear), staff" and "price: cheap, dear; staff" are two topics."""
    _require_small(len(text), "The list of topics")
    lines = text.translate(_WIDE_MARKS).splitlines()
    return _checked(topic for line in lines for topic in _on_a_line(line))


def read_topics(content: bytes, name: str) -> Topics:
    """As typed; or, in a file that a spreadsheet saved, a topic in each row with its words beside it."""
    from absalab.data.mapping import Mapping as Choices
    from absalab.data.receipt import Receipt
    from absalab.data.source import Source

    _require_small(len(content), name)
    text = Source(content, Choices(), Receipt(name)).text.translate(_WIDE_MARKS)
    text = _QUOTED_CELL.sub(lambda cell: ",".join(cell[0].splitlines()), text)
    lines = [line for line in text.splitlines() if line.strip(' ,;\t"') and not line.lstrip().startswith("#")]
    if any(map(_WORDS_FIRST.fullmatch, lines[:5])):
        raise AbsaError(f"In {name}, the example words come before the topics. Put the topics' column first.")
    headers = [number for number, line in enumerate(lines[:5], 1) if _HEADER.fullmatch(line)]
    rows = lines[max(headers, default=0) :]
    if any(map(_HAS_WORDS.search, rows)) or (len(rows) == 1 and not headers):
        return parse_topics("\n".join(rows))
    cells = (_split(_BULLET.sub("", row)) for row in rows)
    return _checked(Topic(row[0], row[1:]) for row in cells if row)


def as_line(topics: Sequence[Topic]) -> str:
    """What `parse_topics` reads back."""
    return ", ".join(f"{name} ({', '.join(words)})" if words else name for name, words in topics)


def as_file(topics: Sequence[Topic]) -> str:
    """What `read_topics` reads back."""
    return "".join(f"{name}: {', '.join(words)}".rstrip() + "\n" for name, words in topics)


def _read_file(path: Path) -> Topics:
    if not path.is_file():
        raise AbsaError(f"There is no file of topics at {path}.")
    _require_small(path.stat().st_size, path.name)
    return read_topics(path.read_bytes(), path.name)


def _from_item(item: str | Topic) -> Iterable[Topic]:
    """An item of a list is one topic, even if its name has a comma."""
    if isinstance(item, Topic):
        return [item]
    return _on_a_line(str(item)) if _HAS_WORDS.search(str(item)) else [Topic(str(item))]


def _on_a_line(line: str) -> Iterator[Topic]:
    line = _BULLET.sub("", line).strip()
    if ":" not in line:
        yield from _with_brackets(line)
        return
    for part in line.split(";"):
        names, colon, words = part.partition(":")
        if ":" in words:
            raise AbsaError(f"It is not clear where one topic ends in {quoted(part.strip())}. {_HOW}")
        topics = list(_with_brackets(names))
        if colon and not topics:
            raise AbsaError(f"The words {quoted(words.strip())} have no topic before them. {_HOW}")
        yield from topics[:-1]
        yield from (Topic(last.name, last.words + _split(words)) for last in topics[-1:])


def _with_brackets(text: str) -> Iterator[Topic]:
    position = 0
    while position < len(text):
        match = _BRACKETED.match(text, position)
        if match is None:
            raise AbsaError(f"The brackets in {quoted(text)} are out of place. {_HOW}")
        position = match.end()
        if _tidy(match["name"] or "") or match["words"]:
            yield Topic(match["name"], _split(match["words"] or ""))


def _listed(words: str | Iterable[str] | None) -> tuple[str, ...]:
    return _split(words) if isinstance(words, str) else tuple(map(str, words or ()))


def _split(words: str) -> tuple[str, ...]:
    return tuple(filter(None, map(_tidy, _COMMAS.split(words))))


def _tidy(text: str) -> str:
    """Without the marks that part topics and words, so that it can be typed back in."""
    return " ".join(_MARKS.sub(" ", text).split()).strip("\"'“”‘’-*•# ")


def _checked(topics: Iterable[Topic]) -> Topics:
    """A topic that is named twice, in any letter case, has the words of both."""
    by_name: dict[str, Topic] = {}
    for given in topics:
        name = _tidy(given.name)
        first = by_name.get(name.casefold(), Topic(name))
        words = dict.fromkeys(filter(split_words, map(_tidy, first.words + given.words)))
        by_name[name.casefold()] = _valid(Topic(first.name, tuple(words)))
        if len(by_name) > MOST_TOPICS:
            raise AbsaError(f"There are more than {MOST_TOPICS} topics, which is the limit.")
    by_name.pop(OTHER, None)  # it is always counted
    if not by_name:
        raise AbsaError(f"No topic is named. {_HOW}")
    return tuple(by_name.values())


def _valid(topic: Topic) -> Topic:
    if not any(character.isalnum() for character in topic.name):
        raise AbsaError(f"A topic's name needs a letter or a digit, and {quoted(topic.name)} has none.")
    if len(topic.words) > MOST_WORDS:
        raise AbsaError(f"The topic {quoted(topic.name)} has more than {MOST_WORDS} example words.")
    for text in (topic.name, *topic.words):
        if len(text) > MOST_CHARACTERS:
            raise AbsaError(f"{quoted(text)} is longer than the {MOST_CHARACTERS} characters of a topic.")
    return topic


def _require_small(size: int, name: str) -> None:
    if size > _MOST_BYTES:
        raise AbsaError(f"{name} is over {_MOST_BYTES // 1000} kB, which is too large for a list of topics.")
