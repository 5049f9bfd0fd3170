"""Striking words out or replacing one, and what that does to the answer."""

import html
from collections.abc import Mapping, Sequence

import pandas as pd
import streamlit as st

from absalab.data.example import Example
from absalab.errors import AbsaError
from absalab.inference.editing import edit
from absalab.plots.attention import shift_figure
from absalab.runs.run import Run
from absalab.tasks.base import Target
from absalab.tasks.windows import context
from absalab_ui.attention.questions import focus_name, probabilities
from absalab_ui.shared import charts, kept, state
from absalab_ui.shared.markup import literal


def struck_words(example: Example) -> list[int]:
    asked = set(state.recall("struck", on=example.key).split("."))
    return [word for word in range(len(example.words)) if str(word) in asked]


def toggle_word(example: Example, word: int) -> None:
    _strike(sorted({*struck_words(example)} ^ {word}))


def show_editing(run: Run, example: Example, focuses: Sequence[Target]) -> None:
    struck = struck_words(example)
    words = sorted({*struck, *(word for focus in focuses for word in context(example, focus.words))})

    def name(word: int) -> str:
        return f"{word + 1}. {example.forms[word]}"

    key = f"struck {example.key} {struck}"
    st.multiselect(
        "Strike words out",
        words,
        struck,
        name,
        key=key,
        on_change=lambda: _strike(sorted(st.session_state[key])),
        placeholder="Or click their bars",
    )
    old, new = st.columns(2)
    with old:
        replaced = kept.optional_selectbox(
            "Replace", words, "replace", on=example.key, format_func=name, placeholder="a word"
        )
    with new:
        replacement = kept.text_input("with", "with", on=example.key, max_chars=200).strip()
    changes = dict.fromkeys(struck, "")
    if replaced is not None and replacement:
        changes[replaced] = replacement
    if not changes:
        return
    for side, focus in enumerate(focuses, start=1):
        try:
            _show_shift(run, example, changes, focus, f"shift-{side}")
        except AbsaError as error:
            st.info(f"**{focus_name(example, focus)}**: {literal(str(error))}")
    st.html(_redlined(example, range(words[0], words[-1] + 1), changes))


def _show_shift(run: Run, example: Example, changes: Mapping[int, str], focus: Target, key: str) -> None:
    edited, moved = edit(example, changes, focus)
    before, after = probabilities(run, example.text, focus), probabilities(run, edited.text, moved)
    was, now = (max(shares, key=shares.__getitem__) for shares in (before, after))
    outcome = "The answer is unchanged." if was == now else f"The answer is now **{now}**."
    st.markdown(
        f"**{focus_name(example, focus)}**: {was} goes from {before[was]:.0%} to {after[was]:.0%}. {outcome}"
    )
    table = pd.DataFrame([{"text": "as typed", **before}, {"text": "edited", **after}])
    charts.show(shift_figure(table), table, key, charts.source(run))


def _strike(words: Sequence[int]) -> None:
    state.remember("struck", ".".join(map(str, words)))


def _redlined(example: Example, words: range, changes: Mapping[int, str]) -> str:
    parts, done = [], example.words[words.start].start
    for index in words:
        word = example.words[index]
        shown = html.escape(example.term(word))
        if index in changes:
            shown = f"<del>{shown}</del>" + (changes[index] and f" <ins>{html.escape(changes[index])}</ins>")
        parts.append(html.escape(example.text[done : word.start]) + shown)
        done = word.end
    return f'<div class="sentence">{"".join(parts)}</div>'
