"""Changing words of a text while keeping hold of its aspect."""

from collections.abc import Mapping

from absalab.data.example import Example
from absalab.data.words import Span
from absalab.errors import AbsaError
from absalab.tasks.base import Target


def edit(example: Example, changes: Mapping[int, str], focus: Target) -> tuple[Example, Target]:
    """The text with new words in the places given, "" to strike one out, and where `focus` now stands."""
    text, done, moved = "", 0, []
    for index, word in enumerate(example.words):
        text += example.text[done : word.start]
        new = changes.get(index, example.term(word))
        if index in changes and text[-1:].strip():  # or the neighbours could run together into one word
            text += " "
        moved.append(Span(len(text), len(text) + len(new)))
        text, done = text + new, word.end
        if index in changes and example.text[done : done + 1].isalnum():
            text += " "
    edited = Example.from_text(text + example.text[done:])
    if not (words := edited.words_in(Span(moved[focus.first].start, moved[focus.stop - 1].end))):
        raise AbsaError("Every word that is being judged is struck out.")
    return edited, Target(words.start, words.stop, focus.category)
