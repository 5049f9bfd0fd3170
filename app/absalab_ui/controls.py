"""The controls that several pages share."""

from collections.abc import Callable, Sequence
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
from absalab.runs.store import DEFAULT_RUN, list_runs, open_run
from absalab.tasks.base import Target
from absalab.views.base import View
from absalab_ui import caches
from absalab_ui.markup import literal
from absalab_ui.state import IN_URL, recall, remember

Item = TypeVar("Item")
OPENING_TEXT = "The pasta was wonderful, but the waiter ignored us all evening."


def sentence_box(label: str = "Sentence", height: int = 68, key: str = "text", opening: str = "") -> Example:
    """`text` is shared by all pages. Stops the page with a hint if it has no words."""
    example = Example.from_text(st.text_area(label, opening or OPENING_TEXT, height, key=key, **IN_URL))
    if not example.words:
        st.info("Type or paste a review, then press Ctrl+Enter.")
        st.stop()
    return example


def aspect_picker(example: Example, label: str = "Aspect", key: str = "aspect", default: int = 0) -> Target:
    """One of the aspects that the analyser finds, or any other words. `aspect` is shared by all pages."""
    found = [example.words_in(aspect.span) for aspect in _found_aspects(example.text).aspects][:12]
    start, _, end = recall(key).partition(":")
    spans = {word.start: index for index, word in enumerate(example.words)}
    stops = {word.end: index + 1 for index, word in enumerate(example.words)}
    kept = range(0)
    if (
        start.isdecimal()
        and end.isdecimal()
        and st.session_state.get(f"{key} of", example.key) == example.key
    ):
        kept = range(spans.get(int(start), len(spans)), stops.get(int(end), 0))
    chosen = kept or (found[min(default, len(found) - 1)] if found else range(1))
    st.session_state[f"{key} of"] = example.key

    def choose(words: range) -> None:
        remember(key, "{}:{}".format(*example.span_of(words)))

    def name(words: range) -> str:
        span = example.span_of(words)
        return f"{example.term(span)[:40]} ({span.start}–{span.end})"

    choose(chosen)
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


def share(text: str, span: Span) -> None:
    """From a callback: makes this the sentence and the aspect that all pages show."""
    st.session_state["text"] = text
    st.session_state.pop("aspect of", None)
    remember("aspect", f"{span.start}:{span.end}")


def offers(*views: type[View]) -> Callable[[Run], bool]:
    return lambda run: run.can_answer and all(view.kind in run.info.views for view in views)


def run_picker(
    label: str, key: str, suits: Callable[[Run], bool], prefer: Callable[[Run], object] = lambda run: 0
) -> Run:
    """Opens on the run that `prefer` ranks highest. With none to choose, offers to train one and stops."""
    if not (runs := {run.name: run for run in list_runs() if suits(run)}):
        st.info("No run on this machine offers this view yet.")
        st.page_link(page("train"), label="Train one", icon=":material/model_training:")
        st.stop()
    first = max(runs.values(), key=lambda run: (run.is_starter, prefer(run), run.name == DEFAULT_RUN))
    return runs[st.selectbox(label, list(runs), list(runs).index(first.name), key=key, **IN_URL)]


def optional_run_picker(label: str, key: str, suits: Callable[[Run], bool]) -> Run | None:
    runs = {run.name: run for run in list_runs() if suits(run)}
    return runs.get(st.selectbox(label, list(runs), None, key=key, placeholder="None", **IN_URL) or "")


def data_names() -> list[str]:
    """The sample, the user's uploads, the corpora that they have corrected, and the other named corpora."""
    sample, *others = named = corpus_names()
    corrected = [name + CORRECTED for name in corrected_data() if name in named]
    return [sample, *dataset_names(), *corrected, *others]


def corpus_picker(label: str = "Data", key: str = "data", prefer: Sequence[str] = ()) -> Corpus:
    """Opens on the first of `prefer` that needs no download, or else on the sample."""
    names = data_names()
    first = next((name for name in prefer if name in names and caches.corpus(name).available), names[0])
    return caches.corpus(st.selectbox(label, names, names.index(first), key=key, **IN_URL))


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


def one_page_of(items: Sequence[Item], key: str, size: int = 8) -> Sequence[Item]:
    """The items on the page that the user has turned to."""
    pages = -(-len(items) // size)
    if pages <= 1:
        return items
    number = st.pagination(pages, key=f"{key} page {len(items)}")
    return items[(number - 1) * size : number * size]


def show_cautions(run: Run, *examples: Example) -> None:
    for caution in cautions(run, examples):
        st.warning(literal(caution))


def page(name: str) -> Path:
    """The script of a page, for st.page_link."""
    return next((BUNDLE / "pages").glob(f"*_{name}.py"))


def _found_aspects(text: str) -> Example:
    return caches.predictor(open_run(DEFAULT_RUN)).annotate([Example.from_text(text)])[0]


def open_page(name: str, **choices: str) -> None:
    """Go to a page with these choices, named as in its URL."""
    for key, value in choices.items():
        st.session_state.pop(key, None)
        st.session_state.pop(f"{key} of", None)
        st.session_state[f"remembered {key}"] = value
    st.switch_page(page(name), query_params=choices)
