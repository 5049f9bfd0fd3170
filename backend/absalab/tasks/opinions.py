"""Finding the words that state an opinion, and linking them to the term that they are about.

The tasks build on one another, so a model lists them in this order: terms, opinion words, links.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from absalab.data.example import Aspect, Example, Opinion
from absalab.tasks.abilities import Abilities
from absalab.tasks.base import UNLABELLED, Answer, Target, Task
from absalab.tasks.tagging import Scheme, Tagging
from absalab.tasks.windows import windows

REACH = 24  # words, to either side
LINK_WIDTH = 64  # of the vectors by which two words are matched
UNLINKABLE = -1e4  # the logit of a link to a word in another window
_NO_TERM = -1  # the column after those of the offsets


def has_opinion_words(example: Example) -> bool:
    """A text in which some are marked is taken to have all of them marked."""
    return any(opinion.words for opinion in example.opinions)


class OpinionTagging(Tagging):
    """Its opinions have no term until `Linking` gives them one."""

    name = "opinions"

    def __init__(self) -> None:
        super().__init__("bioes")
        self.requirement = "sentences with opinion words"

    @classmethod
    def abilities(cls, labels: Sequence[str]) -> Abilities:
        return Abilities(finds_opinions=True)

    def spans(self, example: Example) -> Sequence[Aspect]:
        polarities = {opinion.words: opinion.polarity for opinion in example.opinions if opinion.words}
        return [Aspect(*words, polarity) for words, polarity in sorted(polarities.items())]

    def marks_every_span(self, example: Example) -> bool:
        return has_opinion_words(example)

    def annotate(self, example: Example, answer: Answer) -> Example:
        found = [Opinion(words=span.span, polarity=span.polarity) for span in self.found(example, answer)]
        return replace(example, opinions_without_term=tuple(found))


class Linking(Task):
    """Each word of an opinion says, of each word within reach, whether that is in the opinion's term."""

    name = "links"
    unit = "word"
    headline = None
    multi_label = True
    labels = (*(f"{offset:+d}" for offset in range(-REACH, REACH + 1)), "no term")
    requirement = "sentences with opinion words"

    def targets(self, example: Example) -> list[Target]:
        return [Target(index, index + 1) for index in range(len(example.words))]

    def gold(self, example: Example) -> list[int]:
        return [UNLABELLED] * len(example.words)

    def soft(self, example: Example) -> np.ndarray | None:
        """NaN but for an opinion word and a term's word in one window, since no other pair is ever asked."""
        if not has_opinion_words(example):
            return None
        cells = np.full((len(example.words), len(self.labels)), np.nan, np.float32)
        window_of = _window_numbers(example)
        links = {(opinion.words, opinion.aspect) for opinion in example.opinions}
        for span in {words for words, _ in links if words}:
            words = example.words_in(span)
            has_term = False
            for aspect in example.aspects:
                is_linked = (span, aspect.span) in links
                for cell in _cells(words, example.words_in(aspect.span), window_of):
                    cells[cell] = is_linked
                    has_term |= is_linked
            cells[words.start : words.stop, _NO_TERM] = not has_term
        return cells

    def annotate(self, example: Example, answer: Answer) -> Example:
        if not example.aspects:
            return example
        window_of = _window_numbers(example)
        terms = [example.words_in(aspect.span) for aspect in example.aspects]
        terms_at: dict[int, list[int]] = {}
        for number, term in enumerate(terms):
            terms_at.setdefault(window_of[term.start], []).append(number)
        said_of: list[list[Opinion]] = [[] for _ in terms]
        without_term = []
        for opinion in example.opinions_without_term:
            words = example.words_in(opinion.words) if opinion.words else range(0)
            near = {number: terms[number] for number in terms_at.get(window_of[words.start], ())}
            linked = _linked_terms(words, near, answer.probabilities, window_of)
            for number in linked:
                said_of[number].append(opinion)
            if not linked:
                without_term.append(opinion)
        aspects = [
            replace(aspect, opinions=tuple(opinions))
            for aspect, opinions in zip(example.aspects, said_of, strict=True)
        ]
        return replace(example, aspects=tuple(aspects), opinions_without_term=tuple(without_term))


def tagger_tasks(scheme: Scheme, opinions: bool) -> tuple[Tagging, *tuple[Task, ...]]:
    return (Tagging(scheme), OpinionTagging(), Linking()) if opinions else (Tagging(scheme),)


def _linked_terms(
    words: range, terms: dict[int, range], probabilities: np.ndarray, window_of: list[int]
) -> list[int]:
    """Every term that is likelier linked than not; failing that the likeliest, unless "no term" beats it."""
    cells = {number: _cells(words, term, window_of) for number, term in terms.items()}
    chances = {number: _mean(probabilities, of_term) for number, of_term in cells.items() if of_term}
    no_term = _mean(probabilities, [(word, _NO_TERM) for word in words])
    best = max(chances.values(), default=0.0)
    return [number for number, chance in chances.items() if chance > 0.5 or chance == best > no_term]


def _mean(probabilities: np.ndarray, cells: list[tuple[int, int]]) -> float:
    """For so few cells, this is quicker than numpy's indexing."""
    return sum(map(probabilities.item, cells)) / max(len(cells), 1)


def _cells(words: range, term: range, window_of: list[int]) -> list[tuple[int, int]]:
    """The row and the column for each pair of one of these words and one of the term's."""
    return [
        (word, partner - word + REACH)
        for word in words
        for partner in range(max(term.start, word - REACH), min(term.stop, word + REACH + 1))
        if window_of[word] == window_of[partner]
    ]


def _window_numbers(example: Example) -> list[int]:
    """For each word."""
    return [number for number, window in enumerate(windows(example)) for _ in window]
