"""Ties each sentence and question of a shipped lesson to the test that holds it against the live models.

A test quotes a few words of each sentence that it proves. A sentence that no model can make false, such as a
definition or an instruction, is quoted as `background`. `unchecked` lists what is left over on either side.
"""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt

from absalab.data.example import Aspect, Example
from absalab.data.words import Span
from absalab.paths import BUNDLE
from absalab.runs.store import DEFAULT_RUN, open_run
from absalab.tasks.base import Target
from absalab_ui.learn.lessons import AskBlock, ClaimsBlock, TryBlock, UnreadableBlock, read_lesson
from absalab_ui.shared import caches

LESSONS = BUNDLE / "app" / "lessons"
_BETWEEN_SENTENCES = re.compile(r"(?<=[.?!]) |(?<=[.?!][”)]) ")
_FEWEST_WORDS = 2  # in a quote, or it would vouch for sentences that are written later


class Checked:
    def __init__(self, name, background, folder=LESSONS):
        self.parts = read_lesson(folder / f"{name}.md").parts
        self._quotes = list(background)
        self._answers = {}

    def holds(self, *quotes):
        """Marks a test as the proof of the sentences that have these words."""
        self._quotes += quotes
        return pytest.mark.slow

    def answers(self, quote, answer):
        """Marks a test as the proof that the question with these words has this answer."""
        self._answers[quote] = answer
        return pytest.mark.slow

    def unchecked(self):
        sentences = [sentence for part in self._of_type(str) for sentence in _sentences(part)]
        quotes = [_plain(quote) for quote in self._quotes]
        asked = self._of_type(AskBlock)
        return [
            *(fault.message for fault in self._of_type(UnreadableBlock)),
            *(f"No check: {one}" for one in sentences if not any(quote in one for quote in quotes)),
            *(f"Not said: {quote}" for quote in quotes if not any(quote in one for one in sentences)),
            *(f"Too short a quote: {quote}" for quote in quotes if len(quote.split()) < _FEWEST_WORDS),
            *(f"No check of the answer: {ask.question}" for ask in asked if not self._is_answered(ask)),
            *(f"Not asked: {q}" for q in self._answers if not any(q in ask.question for ask in asked)),
        ]

    def shown(self, quote, show=None, run=None):
        """The `try` block on its text that has these words. Or the block whose `show` is `quote`."""
        (found,) = [
            Shown(block, Example.from_text(text))
            for block in self._of_type(TryBlock)
            for text in [block.text, *block.examples]
            if quote in text or (quote, text) == (block.show, block.text)
            if show in (None, block.show) and run in (None, *block.runs)
        ]
        return found

    def claims(self):
        return [name for block in self._of_type(ClaimsBlock) for name in block.names]

    def _of_type(self, kind):
        return [part for part in self.parts if isinstance(part, kind)]

    def _is_answered(self, ask):
        return any(quote in ask.question and answer == ask.answer for quote, answer in self._answers.items())


@dataclass(frozen=True)
class Shown:
    """What a `try` block shows for one text. A run is named, and must be one of the block's."""

    block: TryBlock
    example: Example

    def run(self, name=None):
        names = self.block.runs or [DEFAULT_RUN]
        assert name in (None, *names), f"{name} is not on screen"
        return open_run(name or names[0])

    def predictor(self, run=None):
        return caches.predictor(self.run(run))

    def focus(self, aspect=None):
        """These words, which the page must offer; or else those that it opens on, or the whole text."""
        term = self.example.text
        if aspect or self.run().abilities.needs_terms:
            (analysed,) = caches.predictor(open_run(DEFAULT_RUN)).annotate([self.example])
            offered = [self.block.aspect, *map(analysed.term, analysed.aspects)]
            offered = [choice for choice in offered if choice and choice in self.example.text]
            term = aspect or offered[0]
            assert term in offered, f"{term} cannot be chosen with one tap"
        start = self.example.text.index(term)
        words = self.example.words_in(Span(start, start + len(term)))
        return Target(words.start, words.stop)

    def view(self, run=None, aspect=None):
        views = self.predictor(run).views(self.example, self.focus(aspect))
        return next(view for view in views if view.kind == self.block.show)

    def predicted(self, run=None):
        return caches.pipeline(self.run(run)).annotate([self.example])[0]

    def terms(self, run=None):
        """The polarity of each term that is marked."""
        predicted = self.predicted(run)
        return {predicted.term(aspect): aspect.polarity for aspect in predicted.aspects}

    def polarity(self, run=None, aspect=None):
        given = Aspect(*self.example.span_of(self.focus(aspect).words))
        asked = replace(self.example, aspects=(given,))
        return caches.pipeline(self.run(run)).annotate([asked])[0].aspects[0].polarity


def _sentences(markdown):
    tokens = MarkdownIt().parse(markdown)
    return [
        sentence
        for before, token in pairwise(tokens)
        if token.type == "inline" and before.type != "heading_open"
        for sentence in _BETWEEN_SENTENCES.split(_plain(token.content))
    ]


def _plain(markdown):
    return " ".join(re.sub(r"[*`]", "", markdown).split())
