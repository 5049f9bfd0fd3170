"""A review as the separate things that it says, each of which may belong to a topic."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from absalab.data.example import Example, Opinion
from absalab.data.words import Span
from absalab.tasks.windows import windows

_PAUSES = frozenset({",", ";", "(", ")", "--", "–", "—", "...", "，", "；", "。"})
_JOINTS = frozenset({"but", "although", "though", "however", "whereas", "while", "because", "except"})
_WORDS_BESIDE_AND = 3  # with fewer on one side, "and" is more likely to join a list than two clauses


class Statement(NamedTuple):
    """An opinion that an analyser found, or a clause in which it found none."""

    clause: range  # word indices, like `focus`
    focus: tuple[range, ...] = ()  # the opinion's term and its opinion words
    opinion: Opinion | None = None

    def span(self, example: Example) -> Span:
        """The words that show it: from the term to the opinion words, or else the whole clause."""
        parts = self.focus if self.opinion and self.opinion.words else (self.clause, *self.focus)
        first, stop = min(part.start for part in parts), max(part.stop for part in parts)
        return example.span_of(range(first, stop))


def statements_of(example: Example) -> list[Statement]:
    """In the order of the text."""
    all_clauses = list(clauses(example))
    if not all_clauses:
        return []
    starts = [clause.start for clause in all_clauses]

    def clause_at(word: int) -> range:
        return all_clauses[max(bisect_right(starts, word) - 1, 0)]

    found = []
    for opinion in _opinions(example):
        spans = (opinion.aspect, opinion.words)
        focus = tuple(filter(None, (example.words_in(span) for span in spans if span)))
        if focus:
            found.append(Statement(clause_at(focus[-1].start), focus, opinion))
    spoken_for = {clause_at(part.start) for statement in found for part in statement.focus}
    found += [Statement(clause) for clause in all_clauses if clause not in spoken_for]
    return sorted(found, key=lambda statement: statement.clause.start)


def clauses(example: Example) -> Iterator[range]:
    """The stretches between punctuation and conjunctions that hold a letter."""
    forms = example.forms
    for window in windows(example):
        first = window.start
        for word in (*window, window.stop):
            if word == window.stop or _ends_a_clause(forms, word, range(first, window.stop)):
                if any(character.isalpha() for form in forms[first:word] for character in form):
                    yield range(first, word)
                first = word + 1


def _ends_a_clause(forms: tuple[str, ...], word: int, rest: range) -> bool:
    form = forms[word].lower()
    if form == "and":
        return min(word - rest.start, rest.stop - word - 2) >= _WORDS_BESIDE_AND
    return form in _PAUSES or form in _JOINTS


def _opinions(example: Example) -> Iterator[Opinion]:
    for aspect in example.aspects:
        yield from aspect.all_opinions or (Opinion(aspect.span),)
    yield from example.opinions_without_term
