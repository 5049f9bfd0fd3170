"""Labelling or correcting one text."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from absalab.data import corrections
from absalab.data.corpora import CORRECTED, Corpus
from absalab.data.example import CONFLICT, POLARITIES, Aspect, Example
from absalab.errors import AbsaError
from absalab.tasks.windows import LONGEST, windows
from absalab_ui import controls, palette
from absalab_ui.markup import literal, with_aspects


def show_editor(corpus: Corpus, example: Example, suggestion: Example | None = None) -> None:
    """Opens on the text's latest labels or, if it has none, on the suggestion."""
    key = f"draft {corpus.plain_name} {example.key}"
    latest = corrections.corrections(corpus.plain_name).get(example.key)
    if key not in st.session_state:
        draft = latest.apply(example) if latest else example
        if not (draft.aspects or draft.exhaustive or draft.categories or draft.sentiment):
            draft = replace(draft, aspects=suggestion.aspects if suggestion else (), exhaustive=True)
        # The revision is kept from when the editor opened, to notice another tab's change.
        st.session_state[key] = draft, latest and latest.revision
    draft, revision = st.session_state[key]

    st.html(with_aspects(draft, large=True))
    for aspect in draft.aspects:
        _aspect_row(key, draft, aspect)
    _new_aspect_row(key, draft)
    _whole_text_rows(key, draft)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Save labels", type="primary", key="save labels"):
            del st.session_state[key]
            try:
                corrections.save(corpus.plain_name, draft, revision)
            except AbsaError as error:
                st.session_state[key] = draft, latest and latest.revision
                theirs = latest.apply(example) if latest else example
                st.error(literal(f"{error} It now reads as below. Save again to replace that with yours."))
                st.html(with_aspects(theirs))
            else:
                st.rerun()
        if not corpus.corrected:
            st.caption(
                literal(f"The corpus stays as it is. Choose {corpus.name}{CORRECTED} to use your labels.")
            )


def show_history(corpus: Corpus, examples: dict[int, Example]) -> None:
    """The corrections in force, the latest first, each with its undo."""
    made = [(key, one) for key, one in corrections.corrections(corpus.plain_name).items() if key in examples]
    if not made:
        return
    with st.expander(f"Your corrections ({len(made):,})", key=f"history {corpus.name}"):
        for key, correction in controls.one_page_of(made[::-1], corpus.name, 5):
            text, button = st.columns([6, 1], vertical_alignment="center")
            text.html(with_aspects(correction.apply(examples[key])))
            # The revision is in the button's key, so it cannot undo one that this tab has not shown.
            if button.button("Undo", key=f"undo {correction.revision}"):
                corrections.undo(corpus.plain_name, key, correction.revision)
                st.session_state.pop(f"draft {corpus.plain_name} {key}", None)
                st.rerun()


def _change(key: str, **labels: object) -> None:
    draft, revision = st.session_state[key]
    st.session_state[key] = replace(draft, **labels), revision


def _polarity_control(name: str, current: str | None, key: str, change: Callable[[str], None]) -> None:
    st.segmented_control(
        name,
        [*POLARITIES, *[CONFLICT] * (current == CONFLICT)],
        default=current,
        required=True,
        format_func=lambda polarity: literal(f"{palette.sign(polarity)} {polarity}"),
        key=key,
        label_visibility="collapsed",
        on_change=lambda: change(st.session_state[key]),
    )


def _aspect_row(key: str, draft: Example, aspect: Aspect) -> None:
    def put(*changed: Aspect) -> None:
        kept = [other for other in draft.aspects if other.span != aspect.span]
        _change(key, aspects=tuple(sorted([*kept, *changed], key=lambda one: one.span)))

    with st.container(horizontal=True, vertical_alignment="center", key=f"aspect {aspect.start}"):
        st.markdown(f"**{literal(draft.term(aspect))}**", width=160)
        _polarity_control(
            "Polarity",
            aspect.polarity,
            f"polarity {key} {aspect.span} {aspect.polarity}",
            lambda polarity: put(replace(aspect, polarity=polarity, probabilities=None)),
        )
        st.button("Remove", key=f"remove {key} {aspect.span}", on_click=put, type="tertiary")


def _new_aspect_row(key: str, draft: Example) -> None:
    if not draft.words:
        return
    window = controls.one_page_of(_pages(draft), f"window {key}", 1)[0]
    chosen = st.pills(
        "To add an aspect, click its first and last word",
        window,
        selection_mode="multi",
        format_func=partial(_pill, draft.forms, window.start),
        key=f"words {key} {window} {[aspect.span for aspect in draft.aspects]}",
    )
    if chosen:
        start, end = draft.span_of(range(min(chosen), max(chosen) + 1))
        apart = [aspect for aspect in draft.aspects if aspect.end <= start or end <= aspect.start]
        with st.container(horizontal=True, vertical_alignment="center", key="new aspect"):
            st.markdown(f"**{literal(draft.text[start:end])}**", width=160)
            _polarity_control(
                "Polarity of the new aspect",
                None,
                f"new {key} {start} {end} {len(draft.aspects)}",
                lambda polarity: _change(
                    key,
                    aspects=tuple(sorted([*apart, Aspect(start, end, polarity)], key=lambda one: one.span)),
                ),
            )


def _pill(forms: tuple[str, ...], first: int, index: int) -> str:
    """Streamlit tells pills apart by their labels, so each repeat of a word gains an invisible character."""
    return literal(forms[index]) + "\u2060" * forms[first:index].count(forms[index])


def _pages(draft: Example) -> list[range]:
    return [range(len(draft.words))] if len(draft.words) <= LONGEST else windows(draft)


def _whole_text_rows(key: str, draft: Example) -> None:
    def judge(name: str, polarity: str) -> None:
        _change(
            key,
            categories=tuple(
                replace(c, polarity=polarity) if c.name == name else c for c in draft.categories
            ),
        )

    rows: list[tuple[str, str | None, Callable[[str], None]]] = [
        (c.name, c.polarity, partial(judge, c.name)) for c in draft.categories
    ]
    if draft.sentiment:
        rows.append(("the whole text", draft.sentiment, lambda polarity: _change(key, sentiment=polarity)))
    for index, (name, polarity, change) in enumerate(rows):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"*{literal(name)}*", width=160)
            _polarity_control("Polarity", polarity, f"whole {key} {index} {polarity}", change)
