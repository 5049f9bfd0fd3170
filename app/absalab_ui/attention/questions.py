"""Choosing what to ask a run about a sentence, and its cached answers."""

from typing import NamedTuple

import streamlit as st

from absalab.data.example import Example
from absalab.runs.run import Run
from absalab.tasks.base import Target
from absalab.tasks.polarity import CategoryPolarity, TermPolarity
from absalab.tasks.tagging import Tagging
from absalab.views.attribution import Attribution
from absalab.views.base import WordWeights
from absalab_ui import caches, controls
from absalab_ui.markup import literal
from absalab_ui.state import IN_URL
from absalab_ui.visitors import in_turn

_ASPECT_KEYS = ("aspect", "aspect2")
_CATEGORY_KEYS = ("category", "category2")


class Explanation(NamedTuple):
    attention: WordWeights | None
    gradients: Attribution
    occlusion: Attribution


def choose_focuses(run: Run, example: Example) -> list[Target]:
    """Two terms or two categories, side by side; the whole text for a run that knows neither."""
    has_terms, has_categories = (
        run.has_task(TermPolarity.name, Tagging.name),
        run.has_task(CategoryPolarity.name),
    )
    if not (has_terms or has_categories):
        st.caption("This run judges the whole text, so there is no aspect to choose.")
        return [Target(0, len(example.words))]
    by_category = has_categories and (
        not has_terms or st.toggle("Ask about categories", key="by_category", **IN_URL)
    )
    focuses = []
    for side, column in enumerate(st.columns(2, gap="large")):
        with column:
            if by_category:
                names = run.info.vocabulary["categories"]
                usual = ("food", "service")[side]
                first = names.index(usual) if usual in names else side % len(names)
                name = st.selectbox("Category", names, first, key=_CATEGORY_KEYS[side], **IN_URL)
                focuses.append(Target(0, len(example.words), name))
            else:
                label = ("Aspect", "Second aspect")[side]
                focuses.append(controls.aspect_picker(example, label, _ASPECT_KEYS[side], side))
    if focuses[0] == focuses[1]:
        column.caption("Choose another here to see two side by side.")
        return focuses[:1]
    return focuses


def focus_name(example: Example, focus: Target) -> str:
    """As Markdown."""
    if focus.category is None and len(focus.words) == len(example.words) > 1:
        return "The whole text"
    return literal((focus.category or example.term(example.span_of(focus.words)))[:60])


@st.cache_data(max_entries=256, hash_funcs=caches.BY_IDENTITY, show_spinner=False, scope=caches.PRIVATE)
def probabilities(run: Run, text: str, focus: Target) -> dict[str, float]:
    loaded = caches.predictor(run)
    from absalab.inference.question import Question

    return Question(loaded, Example.from_text(text), focus).probabilities()


@st.cache_data(
    max_entries=64,
    hash_funcs=caches.BY_IDENTITY,
    show_spinner="Tracing the answer to its words…",
    scope=caches.PRIVATE,
)
@in_turn()
def explain(run: Run, text: str, focus: Target) -> Explanation:
    asked = caches.predictor(run), Example.from_text(text), focus
    from absalab.inference.attribution import attention, integrated_gradients, occlusion

    return Explanation(attention(*asked), integrated_gradients(*asked), occlusion(*asked))
