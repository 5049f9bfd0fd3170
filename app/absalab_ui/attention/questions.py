"""Choosing what to ask a run about a sentence, and its cached answers."""

import streamlit as st

from absalab.data.example import Example
from absalab.runs.run import Run
from absalab.tasks.base import Target
from absalab.views.attribution import Explanation
from absalab_ui.shared import caches, controls, kept
from absalab_ui.shared.markup import literal
from absalab_ui.shared.visitors import in_turn


def choose_focuses(run: Run, example: Example) -> list[Target]:
    """Two terms or two categories, side by side; the whole text for a run that knows neither.

    There are none until the user has chosen an aspect, in a text where none is found.
    """
    has_terms, has_categories = run.abilities.knows_terms, run.abilities.judges_categories
    if not (has_terms or has_categories):
        st.caption("This run judges the whole text, so there is no aspect to choose.")
        return [Target(0, len(example.words))]
    by_category = has_categories and (not has_terms or kept.toggle("Ask about categories", "by_category"))
    left, right = st.columns(2, gap="large")
    if by_category:
        with left:
            first = _pick_category(run, example, "Category", "category", "food")
        with right:
            second = _pick_category(run, example, "Second category", "category2", "service")
    else:
        with left:
            chosen = controls.pick_aspect(example)
        if chosen is None:
            return []
        first = chosen
        other = next(
            (words for words in controls.found_aspects(example) if words != first.words), first.words
        )
        with right:
            second = (
                controls.pick_aspect(example, "Second aspect", "aspect2", example.span_of(other)) or first
            )
    if first == second:
        right.caption("Choose a different one here to compare the two side by side.")
        return [first]
    return [first, second]


def _pick_category(run: Run, example: Example, label: str, key: str, usual: str) -> Target:
    names = run.abilities.categories
    return Target(0, len(example.words), kept.selectbox(label, names, key, usual if usual in names else None))


def focus_name(example: Example, focus: Target) -> str:
    """As Markdown."""
    if focus.category is None and len(focus.words) == len(example.words) > 1:
        return "The whole text"
    return literal((focus.category or example.term(example.span_of(focus.words)))[:60])


@st.cache_data(max_entries=256, hash_funcs=caches.BY_IDENTITY, show_spinner=False, scope=caches.PRIVATE)
def probabilities(run: Run, text: str, focus: Target) -> dict[str, float]:
    loaded = caches.predictor(run)
    from absalab.inference.differentiable import DifferentiableAnswer

    return DifferentiableAnswer(loaded, Example.from_text(text), focus).probabilities()


@st.cache_data(
    max_entries=64,
    hash_funcs=caches.BY_IDENTITY,
    show_spinner="Measuring each word's effect…",
    scope=caches.PRIVATE,
)
@in_turn()
def explain(run: Run, text: str, focus: Target) -> Explanation:
    loaded = caches.predictor(run)
    from absalab.inference.attribution import explain_answer

    return explain_answer(loaded, Example.from_text(text), focus)
