"""The controls that several pages share."""

import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import TypeVar

import streamlit as st

from absalab import classroom
from absalab.data.corpora import CORRECTED, Corpus, corpus_names
from absalab.data.corrections import corrected_data
from absalab.data.datasets import dataset_names
from absalab.data.example import Example
from absalab.data.words import Span
from absalab.errors import AbsaError
from absalab.paths import BUNDLE
from absalab.runs.cautions import cautions
from absalab.runs.run import Run
from absalab.runs.store import DEFAULT_RUN, list_runs, open_run, renamed_to
from absalab.tasks.base import Target
from absalab.views.base import View
from absalab_ui.shared import caches, kept, mistakes, state
from absalab_ui.shared.markup import literal

Item = TypeVar("Item")
OPENING_TEXT = "The pasta was wonderful, but the waiter ignored us all evening."
_MOST_WORDS = 200  # that are offered as an aspect


def sentence_box(label: str = "Sentence", height: int = 0, key: str = "text", opening: str = "") -> Example:
    """`text` is shared by all pages. With no words in the box, or too many, it gives the opening sentence."""
    opening = opening or OPENING_TEXT
    text = kept.text_area(label, key, opening, height=height or "content")
    example = Example.from_text("")
    with mistakes.in_place():
        example = Example.from_text(text)
    if not example.words:
        st.info(literal(f"Type or paste a review. Until then, this shows “{opening}”"))
        example = Example.from_text(opening)
    if key == "text":  # also on a page with no aspect picker, a new text ends the old one's aspect
        state.recall("aspect", on=example.key)
    return example


def pick_aspect(
    example: Example, label: str = "Aspect", key: str = "aspect", default: int | Span = 0
) -> Target | None:
    """One of the aspects that the analyser finds, or any other words. `aspect` is shared by all pages.

    It opens on the span or the found aspect that `default` names. If there is none, it asks for a word.
    """
    found = found_aspects(example)
    chosen = _words_at(example, state.recall(key, on=example.key))
    if not chosen and isinstance(default, Span):
        chosen = example.words_in(default)
    if not chosen and found:
        chosen = found[min(default, len(found) - 1) if isinstance(default, int) else 0]

    def choose(words: range) -> None:
        state.remember(key, _in_address(example.span_of(words)))

    if not chosen:
        _ask_for_word(example, f"{key} word {example.key}", choose)
        return None

    def name(words: range) -> str:
        span = example.span_of(words)
        return f"{example.term(span)[:40]} ({span.start}–{span.end})"

    options = sorted({*found, chosen}, key=lambda words: (words.start, words.stop))
    pill, slider = f"{key} pill {example.key} {chosen}", f"{key} words {example.key} {chosen}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.pills(
            label,
            options,
            default=[chosen],  # a bare range would be read as several choices
            required=True,
            format_func=lambda words: literal(name(words)),
            key=pill,
            on_change=lambda: choose(st.session_state[pill]),
            wrap=True,
        )
        if len(example.words) > 1:
            st.popover("Other words").select_slider(
                "First and last word",
                range(len(example.words)),
                (chosen[0], chosen[-1]),
                format_func=lambda index: literal(f"{index + 1}. {example.forms[index]}"),
                key=slider,
                on_change=lambda: choose(range(st.session_state[slider][0], st.session_state[slider][1] + 1)),
                width=420,
            )
    return Target(chosen.start, chosen.stop)


def found_aspects(example: Example) -> list[range]:
    """The words of the first dozen that the analyser finds."""
    analysed = caches.predictor(open_run(DEFAULT_RUN)).annotate([Example.from_text(example.text)])[0]
    return [example.words_in(aspect.span) for aspect in analysed.aspects[:12]]


def _word_label(example: Example, word: int) -> str:
    """Pills are told apart by their labels, so a word that occurs again gets its place."""
    form = example.forms[word]
    return literal(form) + (f" :gray[{word + 1}]" if example.forms.count(form) > 1 else "")


def about(text: str, span: Span) -> dict[str, str]:
    """The choices that name a sentence and its aspect, for `open_page` or a link."""
    return {"text": text, "aspect": _in_address(span)}


def share(text: str, span: Span) -> None:
    """From a callback: makes this the sentence and the aspect that all pages show."""
    state.choose(**about(text, span))


def offers(*views: type[View]) -> Callable[[Run], bool]:
    return lambda run: run.can_answer and all(view.kind in run.abilities.views for view in views)


def run_picker(
    label: str, key: str, suits: Callable[[Run], bool], prefer: Callable[[Run], object] = lambda run: 0
) -> Run:
    """Opens on the run that `prefer` ranks highest. With none to choose, offers to train one and stops."""
    if not (runs := {run.name: run for run in list_runs() if suits(run)}):
        st.info("No run on this machine offers this view yet.")
        st.page_link(page("train"), label="Train one", icon=":material/model_training:")
        st.stop()
    first = max(runs.values(), key=lambda run: (run.is_starter, prefer(run), run.name == DEFAULT_RUN))
    opening = default_run(key, runs, first.name)
    hint = "A run is one trained model."
    return runs[kept.selectbox(label, runs, key, opening, why_not=why_not_run, help=hint)]


def optional_run_picker(label: str, key: str, suits: Callable[[Run], bool]) -> Run | None:
    runs = {run.name: run for run in list_runs() if suits(run)}
    return runs.get(kept.optional_selectbox(label, runs, key, why_not=why_not_run, placeholder="None") or "")


def default_run(key: str, names: Collection[str], usual: str) -> str:
    """If the address names a run that has been renamed, a picker opens on that run."""
    new_name = renamed_to(state.recall(key))
    return new_name if new_name and new_name in names else usual


def why_not_run(name: str) -> str:
    """Why a run that the address names is not among a picker's."""
    run = next((run for run in list_runs() if run.name == name), None)
    if run is None:
        new_name = renamed_to(name)
        return f"has been renamed “{new_name}”" if new_name else "is not on this machine"
    if run.state == "running":
        return "is still training"
    return "does not offer this view" if run.can_answer else f"is {run.state}, and cannot be shown here"


def why_not_data(name: str) -> str:
    return "cannot be used here" if name in data_names() else "is not on this machine"


def data_names() -> list[str]:
    """The sample, the user's uploads, the corpora that they have corrected, and the other named corpora."""
    sample, *others = named = corpus_names()
    corrected = [name + CORRECTED for name in corrected_data() if name in named]
    return [sample, *dataset_names(), *corrected, *others]


def corpus_picker(label: str = "Data", key: str = "data", prefer: Sequence[str] = ()) -> Corpus:
    """Opens on the first of `prefer` that needs no download, or else on the sample."""
    names = data_names()
    first = next((name for name in prefer if name in names and caches.corpus(name).available), names[0])
    return caches.corpus(kept.selectbox(label, names, key, first, why_not=why_not_data))


def is_fetched(*corpora: Corpus, key: str = "fetch") -> bool:
    """Whether the corpora's files are here; if not, says so and offers to get them."""
    if not (missing := [corpus for corpus in corpora if not corpus.available]):
        return True
    names = literal(", ".join(corpus.name for corpus in missing))
    if classroom.is_on():
        st.caption(f"{names} is not on this server.")
    elif st.button(f"Download {names}", key=key, icon=":material/download:", help="Not on this machine yet."):
        try:
            with st.spinner("Downloading…"):
                for corpus in missing:
                    corpus.fetch()
        except AbsaError as error:
            st.error(literal(str(error)))
        else:
            st.rerun()
    return False


def one_page_of(items: Sequence[Item], key: str, size: int = 8, on: object = None) -> Sequence[Item]:
    """The items on the page that the user has turned to. `on` names the list, so another starts at 1."""
    pages = -(-len(items) // size)
    if pages <= 1:
        return items
    number = kept.pagination(pages, f"{key} page", on=(on, len(items)))
    return items[(number - 1) * size : number * size]


def show_cautions(run: Run, *examples: Example) -> None:
    for caution in cautions(run, examples):
        st.warning(literal(caution))


def page(name: str) -> Path:
    """The script of a page, for st.page_link."""
    return next((BUNDLE / "pages").glob(f"*_{name}.py"))


def open_page(name: str, **choices: str) -> None:
    """Go to a page with these choices, named as in its address."""
    st.switch_page(page(name), query_params=state.leave_for(choices))


def _in_address(span: Span) -> str:
    return f"{span.start}:{span.end}"


def _words_at(example: Example, place: str) -> range:
    """The words that START:END touches, if it lies in the text."""
    match = re.fullmatch(r"(\d{1,9}):(\d{1,9})", place)
    if match is None or int(match[2]) > len(example.text):
        return range(0)
    return example.words_in(Span(int(match[1]), int(match[2])))


def _ask_for_word(example: Example, key: str, choose: Callable[[range], None]) -> None:
    st.pills(
        "No aspect was found in this text. Choose the word to judge.",
        range(min(len(example.words), _MOST_WORDS)),
        format_func=lambda word: _word_label(example, word),
        key=key,
        on_change=lambda: choose(range(st.session_state[key], st.session_state[key] + 1)),
        required=True,
        wrap=True,
    )
