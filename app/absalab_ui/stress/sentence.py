"""One sentence and its three variants: what a robust model answers, and what the run does."""

from dataclasses import replace

import streamlit as st

from absalab.analysis.lexicon import OPINIONS
from absalab.analysis.questions import Question, proviso
from absalab.analysis.variants import FLIP, Variant, find_again, read_polarity, variants
from absalab.data.example import POLARITIES, Aspect, Example
from absalab.plots import palette
from absalab.plots.markup import Mark, marked
from absalab.runs.run import Run
from absalab.runs.store import DEFAULT_RUN, open_run
from absalab_ui.shared import caches, charts, controls, kept, mistakes
from absalab_ui.shared.markup import literal
from absalab_ui.shared.measuring import said


def show_sentence(run: Run) -> None:
    example = controls.sentence_box()
    controls.show_cautions(run, example)
    left, right = st.columns([3, 2], gap="medium")
    with left:
        focus = controls.pick_aspect(example)
    if focus is None:
        return
    aspect = focus.words
    with right:
        label = "What is this aspect's true polarity?"
        truth = kept.radio(label, POLARITIES, "truth", on=(example.key, aspect), horizontal=True)
    found = caches.pipeline(open_run(DEFAULT_RUN)).annotate([example])[0].aspects
    others = [example.words_in(other.span) for other in found]
    assumed = truth or read_polarity(example, aspect, others) or "positive"
    if truth is None:
        right.caption(
            f"Choose one to see whether the run is right. Until then the variants assume {assumed}, a guess."
        )

    answer = _answer(run, example, aspect)
    with st.container(border=True, key="original"):
        text, verdict = st.columns([3, 2], gap="medium", vertical_alignment="center")
        text.markdown("**As written**")
        start, end = example.span_of(aspect)
        text.html(marked(example.text, [Mark(start, end, palette.colour(answer.polarity))]))
        verdict.markdown(_marked(answer, truth) if truth else _unmarked(answer))
    for number, variant in enumerate(variants(example, aspect, others, assumed), start=1):
        with st.container(border=True, key=variant.kind), mistakes.in_place():
            box, verdict = st.columns([3, 2], gap="medium", vertical_alignment="center")
            with box:
                edited = kept.text_area(
                    f"**{variant.kind}**",
                    f"variant{number}",
                    variant.text,
                    on=(example.key, aspect),
                    height="content",
                    disabled=not variant.expected,
                )
            verdict.markdown(_verdict(run, example, aspect, variant, edited, is_confirmed=bool(truth)))
    told = literal(proviso(run.name, run.abilities, Question.TERMS))
    st.caption(
        f"The variants are made by rules, from a model-written lexicon of {len(OPINIONS)} English words. "
        f"They can go wrong, so read each one, and edit it as you like. {told} {literal(charts.source(run))}"
    )


def _verdict(
    run: Run, example: Example, aspect: range, variant: Variant, text: str, is_confirmed: bool
) -> str:
    changed = Example.from_text(text)
    if not variant.expected:
        return f"No rule applies: {variant.obstacle}."
    if changed.forms == example.forms and variant.obstacle:
        return f"No rule applies: {variant.obstacle}. Edit the text to make this variant yourself."
    if changed.forms == example.forms:
        return "This is the text as written. Change it to make a variant."
    moved = find_again(example, aspect, changed)
    if not moved:
        return f"Keep the aspect “{literal(example.term(example.span_of(aspect)))}” in the text."
    answer = _answer(run, changed, moved)
    if is_confirmed:
        return _marked(answer, variant.expected)
    return f"A robust model {'flips' if variant.kind == FLIP else 'keeps'} its answer.  \n{_unmarked(answer)}"


def _unmarked(answer: Aspect) -> str:
    return f"This run answers **{literal(said(answer))}**"


def _marked(answer: Aspect, expected: str) -> str:
    badge = ":green-badge[✓ Right]" if answer.polarity == expected else ":red-badge[✗ Wrong]"
    robust = f"A robust model answers **{literal(palette.sign(expected))} {expected}**"
    return f"{robust}  \n{_unmarked(answer)} {badge}"


def _answer(run: Run, example: Example, aspect: range) -> Aspect:
    asked = replace(example, aspects=(Aspect(*example.span_of(aspect)),))
    (answered,) = caches.pipeline(run).annotate([asked], given_terms=True)
    return answered.aspects[0]
