"""Striking words out or replacing one, and what that does to the answer."""

import html
from collections.abc import Mapping, Sequence

import pandas as pd
import streamlit as st

from absalab.data.example import Example
from absalab.errors import AbsaError
from absalab.inference.editing import edit
from absalab.runs.run import Run
from absalab.tasks.base import Target
from absalab.tasks.windows import context
from absalab_ui import charts
from absalab_ui.attention.figures import shift_figure
from absalab_ui.attention.questions import focus_name, probabilities
from absalab_ui.markup import literal
from absalab_ui.state import recall, remember


def toggle_word(example: Example, word: int) -> None:
    _strike(sorted({*_struck(example)} ^ {word}))


def show_editing(run: Run, example: Example, focuses: Sequence[Target]) -> None:
    struck = _struck(example)
    words = sorted({*struck, *(word for focus in focuses for word in context(example, focus.words))})
    pills = f"struck {example.key} {struck}"
    left, right = st.columns([2, 1], gap="large")
    with left.container(key="strike"):
        st.pills(
            "Click words to strike them out",
            words,
            selection_mode="multi",
            default=struck,
            format_func=lambda word: _pill(example, word, word in struck),
            key=pills,
            on_change=lambda: _strike(sorted(st.session_state[pills])),
        )
    old, new = right.columns(2)
    replaced = old.selectbox(
        "Replace",
        words,
        None,
        lambda word: f"{word + 1}. {example.forms[word]}",
        key=f"replace {example.key}",
        placeholder="a word",
    )
    replacement = new.text_input("with", key=f"with {example.key}", max_chars=200).strip()
    changes = dict.fromkeys(struck, "") | (
        {replaced: replacement} if replaced is not None and replacement else {}
    )
    if not changes:
        return
    st.html(_redlined(example, range(words[0], words[-1] + 1), changes))
    for side, (column, focus) in enumerate(zip(st.columns(len(focuses), gap="large"), focuses, strict=True)):
        with column:
            try:
                _show_shift(run, example, changes, focus, f"shift-{side + 1}")
            except AbsaError as error:
                st.info(literal(str(error)))


def _show_shift(run: Run, example: Example, changes: Mapping[int, str], focus: Target, key: str) -> None:
    edited, moved = edit(example, changes, focus)
    before, after = probabilities(run, example.text, focus), probabilities(run, edited.text, moved)
    was, now = (max(shares, key=shares.__getitem__) for shares in (before, after))
    outcome = "The answer stands." if was == now else f"The answer is now **{now}**."
    st.markdown(
        f"**{focus_name(example, focus)}**: {was} goes from {before[was]:.0%} to {after[was]:.0%}. {outcome}"
    )
    table = pd.DataFrame([{"text": "as typed", **before}, {"text": "edited", **after}])
    charts.show(shift_figure(table), table, key, charts.source(run))


def _struck(example: Example) -> list[int]:
    """They belong to one text, so another text starts with none."""
    if st.session_state.get("struck of", example.key) != example.key:
        _strike([])
    st.session_state["struck of"] = example.key
    asked = set(recall("struck").split("."))
    return [word for word in range(len(example.words)) if str(word) in asked]


def _strike(words: Sequence[int]) -> None:
    remember("struck", ".".join(map(str, words)))


def _pill(example: Example, word: int, struck: bool) -> str:
    """Pills are told apart by their labels, so a word that occurs again gets its place."""
    form = example.forms[word]
    place = f" :gray[{word + 1}]" if example.forms.count(form) > 1 else ""
    return (f"~~{literal(form)}~~" if struck else literal(form)) + place


def _redlined(example: Example, words: range, changes: Mapping[int, str]) -> str:
    parts, done = [], example.words[words.start].start
    for index in words:
        word = example.words[index]
        shown = html.escape(example.term(word))
        if index in changes:
            shown = f"<del>{shown}</del>" + (changes[index] and f" <ins>{html.escape(changes[index])}</ins>")
        parts.append(html.escape(example.text[done : word.start]) + shown)
        done = word.end
    return f'<div class="sentence large">{"".join(parts)}</div>'
