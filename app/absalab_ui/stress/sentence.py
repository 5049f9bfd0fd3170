"""One sentence and its three variants: what a robust model answers, and what the run does."""

from dataclasses import replace

import streamlit as st

from absalab.analysis.lexicon import OPINIONS
from absalab.analysis.variants import Variant, find_again, read_polarity, variants
from absalab.data.example import POLARITIES, Aspect, Example
from absalab.runs.run import Run
from absalab.runs.store import DEFAULT_RUN, open_run
from absalab_ui import caches, charts, controls, palette
from absalab_ui.markup import Mark, literal, marked
from absalab_ui.measuring import said


def truth_key(example: Example, aspect: range) -> str:
    return f"truth {example.key} {aspect}"


def show_sentence(run: Run) -> None:
    example = controls.sentence_box()
    controls.show_cautions(run, example)
    left, right = st.columns([3, 2], gap="medium")
    with left:
        aspect = controls.aspect_picker(example).words
    found = caches.pipeline(open_run(DEFAULT_RUN)).analyse([example])[0].aspects
    others = [example.words_in(other.span) for other in found]
    answer = _answer(run, example, aspect)

    key = truth_key(example, aspect)
    st.session_state.setdefault(key, read_polarity(example, aspect, others) or answer.polarity)
    truth = right.segmented_control(
        "The text's true opinion of it (a guess: correct it)", POLARITIES, required=True, key=key
    )
    with st.container(border=True, key="original"):
        text, verdict = st.columns([3, 2], gap="medium", vertical_alignment="center")
        text.markdown("**As written**")
        start, end = example.span_of(aspect)
        text.html(marked(example.text, [Mark(start, end, palette.colour(answer.polarity))]))
        with verdict:
            _show_verdict(str(truth), answer)
    for variant in variants(example, aspect, others, str(truth)):
        with st.container(border=True, key=variant.kind):
            _show_variant(run, example, aspect, variant)
    st.caption(
        f"The rules use a model-written lexicon of {len(OPINIONS)} English words and can go wrong, so "
        "read each variant, and edit it as you like (Ctrl+Enter applies). The true opinion is guessed from "
        f"the lexicon, or else from the run's own answer. {literal(charts.source(run))}"
    )


def _show_variant(run: Run, example: Example, aspect: range, variant: Variant) -> None:
    box, verdict = st.columns([3, 2], gap="medium", vertical_alignment="center")
    key = f"variant {example.key} {aspect} {variant.kind} {variant.expected}"
    text = box.text_area(f"**{variant.kind}**", variant.text, 68, key=key, disabled=not variant.expected)
    changed = Example.from_text(text)
    with verdict:
        if not variant.expected:
            st.markdown(f"No rule applies: {variant.obstacle}.")
        elif variant.obstacle and changed.forms == example.forms:
            st.markdown(f"No rule applies: {variant.obstacle}. Edit the text to make this variant yourself.")
        elif changed.forms == example.forms:
            st.markdown("This is the text as written. Change it to make a variant.")
        elif moved := find_again(example, aspect, changed):
            _show_verdict(variant.expected, _answer(run, changed, moved))
        else:
            st.markdown(f"Keep the aspect “{literal(example.term(example.span_of(aspect)))}” in the text.")


def _show_verdict(expected: str, answer: Aspect) -> None:
    badge = ":green-badge[✓ Right]" if answer.polarity == expected else ":red-badge[✗ Wrong]"
    st.markdown(
        f"A robust model answers **{literal(palette.sign(expected))} {expected}**  \n"
        f"This run answers **{literal(said(answer))}** {badge}"
    )


def _answer(run: Run, example: Example, aspect: range) -> Aspect:
    predictor = caches.predictor(run)
    from absalab.inference.judging import judge

    return judge(predictor, [replace(example, aspects=(Aspect(*example.span_of(aspect)),))])[0]
