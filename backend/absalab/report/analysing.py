"""Reading a file's texts with the models, a block at a time. A block that was read before comes from disk."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

from absalab.data.example import Example
from absalab.report import cache
from absalab.report.packing import pack, unpack
from absalab.topics.index import StatementIndex
from absalab.topics.matcher import Matcher
from absalab.topics.matching import Matches
from absalab.topics.naming import Topics
from absalab.topics.suggesting import spread_sample

_FORMAT = 1  # of what is cached
_BLOCK_TEXTS, _BLOCK_CHARACTERS = 512, 150_000

Advance = Callable[[int], object]  # is told of each few texts that are done


class Analyser(NamedTuple):
    identity: object  # changes whenever its answers may
    annotate: Callable[[list[Example]], Sequence[Example]]


class _Block(NamedTuple):
    texts: Sequence[str]
    key: object
    packed: cache.Arrays

    def answers(self) -> list[Example]:
        return unpack(self.texts, self.packed)


@dataclass(frozen=True)
class Analysis:
    """It holds the answers packed, and never more than one block's vectors."""

    blocks: list[_Block]

    @classmethod
    def of(cls, texts: Sequence[str], analyser: Analyser, advance: Advance) -> Self:
        def analyse(block: Sequence[str]) -> cache.Arrays:
            return pack(analyser.annotate([Example.from_text(text) for text in block]))

        blocks = []
        for block in _blocks(texts):
            key = (_FORMAT, analyser.identity, block)
            blocks.append(_Block(block, key, cache.cached(key, partial(analyse, block))))
            advance(len(block))
        return cls(blocks)

    def sample(self) -> list[Example]:
        """Those answers from which the Analyse page, too, suggests topics."""
        wanted = spread_sample(range(sum(len(block.texts) for block in self.blocks)))
        answers = (answer for block in self.blocks for answer in block.answers())
        return [answer for place, answer in enumerate(answers) if place in wanted]

    def answers(self, topics: Topics, matcher: Matcher, advance: Advance) -> Iterator[Example]:
        """With their topics, if there are any."""
        for block in self.blocks:
            answers = block.answers()
            if topics:
                found = Matches.of(_index(block, answers, matcher), topics, matcher).mentions()
                answers = [replace(answer, topics=said) for answer, said in zip(answers, found, strict=True)]
            yield from answers
            advance(len(answers))


def _index(block: _Block, answers: list[Example], matcher: Matcher) -> StatementIndex:
    key = (block.key, matcher.identity)
    return StatementIndex(**cache.cached(key, lambda: vars(StatementIndex.of(answers, matcher))))


def _blocks(texts: Sequence[str]) -> Iterator[list[str]]:
    block: list[str] = []
    characters = 0
    for text in texts:
        block.append(text)
        characters += len(text)
        if len(block) == _BLOCK_TEXTS or characters >= _BLOCK_CHARACTERS:
            yield block
            block, characters = [], 0
    if block:
        yield block
