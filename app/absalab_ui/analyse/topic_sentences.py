"""A topic's sentences on both sides of the cut, which the user marks to improve its count."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import streamlit as st

from absalab.analysis.topic_counts import reviews_that
from absalab.data import topic_journal
from absalab.data.example import POLARITIES, Example
from absalab.data.topic_journal import Place, Verdict
from absalab.data.words import Span
from absalab.plots import palette
from absalab.plots.markup import Mark, marked
from absalab.topics.naming import OTHER
from absalab_ui.analyse.topic_state import FileTopics, topics_now
from absalab_ui.shared import kept, state
from absalab_ui.shared.confirmations import confirm, quoted
from absalab_ui.shared.double_clicks import once
from absalab_ui.shared.markup import literal

_PAGE = 5
_MOST_LEFT_OUT = 100
_CONTEXT = 100  # characters on each side of the marked words
_DOUBTFUL_FIRST, _SUREST_FIRST = "Doubtful first", "Surest first"
_AS_POLARITY = {"negative": "a complaint", "neutral": "neutral", "positive": "praise"}


def show_sentences(found: FileTopics, topic: str, polarity: str | None) -> None:
    st.markdown(
        f"**Are the highlighted words about {literal(topic)}?** "
        "Each answer is saved with this file, and also corrects similar sentences."
    )
    counted = _once_each(found, found.counts.counted_statements(topic, polarity))
    left_out = _once_each(found, found.counts.left_out_statements(topic, polarity))[:_MOST_LEFT_OUT]
    left, right = st.columns(2, gap="large")
    with left.container(key="counted"):
        with st.container(horizontal=True, vertical_alignment="center", height=44, border=False):
            st.markdown("**Counted**", width="content")
            orders = (_DOUBTFUL_FIRST, _SUREST_FIRST)
            order = kept.segmented_control("Order", orders, "order", label_visibility="collapsed")
        _show_list(found, topic, polarity, counted[::-1] if order == _SUREST_FIRST else counted, "counted")
    with right.container(key="left out"):
        with st.container(horizontal=True, vertical_alignment="center", height=44, border=False):
            st.markdown("**Left out,** the closest to being counted first")
        _show_list(found, topic, polarity, left_out, "left out")
    _show_marks(found, topic, polarity)


def show_other_sentences(found: FileTopics, polarity: str | None) -> None:
    st.caption("These opinions fit none of the topics. If one subject keeps coming up, add it as a topic.")
    rows = _once_each(found, found.counts.counted_statements(OTHER, polarity))[::-1]
    pager = st.container()
    for row in rows[_page_of(len(rows), "other", (found.data, polarity), 2 * _PAGE)]:
        pager.html(_statement(found, row))


def _once_each(found: FileTopics, rows: np.ndarray) -> np.ndarray:
    """A text that the file repeats is listed once, and a mark on it holds for every copy."""
    return np.asarray(rows[found.statements.is_first_copy[found.matches.index.review[rows]]])


def _page_of(length: int, name: str, listing: object, size: int = _PAGE) -> slice:
    """Unlike `controls.one_page_of`, it stays on its page when a mark changes the length of the list."""
    pages = -(-length // size)
    number = kept.pagination(pages, f"{name} page", on=listing) if pages > 1 else 1
    return slice((number - 1) * size, number * size)


def _show_list(found: FileTopics, topic: str, polarity: str | None, rows: np.ndarray, name: str) -> None:
    if not len(rows):
        st.caption("There are none.")
    cards = st.container()
    index = found.matches.index
    listing = (found.data, topic, polarity, state.recall("order"))
    places = {
        Place(topic.casefold(), int(index.keys[index.review[row]]), *_span(found, row)): row
        for row in rows[_page_of(len(rows), name, listing)]
    }
    for place, row in places.items():
        with cards.container(border=True, gap="xsmall"):
            st.html(_statement(found, row))
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                marking = _Marking(found, topic, polarity, place)
                if place in found.marks:
                    marking.show_verdict(name)
                else:
                    marking.ask(name, POLARITIES[index.polarity[row]])


def _show_marks(found: FileTopics, topic: str, polarity: str | None) -> None:
    places = [place for place in reversed(list(found.marks)) if place.topic == topic.casefold()]
    if not places:
        return
    with kept.expander("Your marks on this topic", "marks") as opened:
        if not opened.open:
            return
        st.caption(f"{len(places):,} in all, the latest first.")
        cards = st.container()
        for place in places[_page_of(len(places), "marks", (found.data, topic))]:
            with cards.container(border=True, horizontal=True, vertical_alignment="center", gap="xsmall"):
                if text := found.statements.text_with(place.text):
                    st.html(_excerpt(text, Mark(place.start, place.end, palette.MUTED)))
                _Marking(found, topic, polarity, place).show_verdict("marks")


@dataclass(frozen=True)
class _Marking:
    """The buttons for some words, which say what a mark does to the count on screen."""

    found: FileTopics
    topic: str
    polarity: str | None
    place: Place

    def ask(self, listed: str, guessed: str) -> None:
        key = self._key(listed)
        for label, icon, is_right in (("Yes", ":material/check:", True), ("No", ":material/close:", False)):
            save = once(partial(self._save, Verdict(is_right), None))
            st.button(label, key=f"once {label} {key}", icon=icon, on_click=save, size="small")
        st.menu_button(
            "Yes, but…",
            [polarity for polarity in POLARITIES if polarity != guessed],
            format_func=lambda polarity: f"it is {_AS_POLARITY[polarity]}",
            key=f"but {key}",
            on_click=once(lambda: self._save(Verdict(True, st.session_state[f"but {key}"]), None)),
            type="tertiary",
            size="small",
        )

    def show_verdict(self, listed: str) -> None:
        verdict = self.found.marks[self.place]
        st.caption(literal(f"You marked this as {self._in_words(verdict)}."), width="content")
        remove = once(partial(self._save, None, verdict))
        st.button("Remove mark", key=f"once unmark {self._key(listed)}", on_click=remove, size="small")

    def _key(self, listed: str) -> str:
        return f"{listed} {hash((self.found.data, self.place))}"

    def _in_words(self, verdict: Verdict) -> str:
        about = f"about {self.topic}" if verdict.is_right else f"not about {self.topic}"
        return f"{about}, and {_AS_POLARITY[verdict.polarity]}" if verdict.polarity else about

    def _save(self, verdict: Verdict | None, based_on: Verdict | None) -> None:
        moved = self._change(verdict, based_on)
        text = self.found.statements.text_with(self.place.text)
        words = quoted(text.text[self.place.start : self.place.end]) if text else "those words"
        done = f"Marked {words} as {self._in_words(verdict)}." if verdict else f"Removed the mark on {words}."
        confirm(self.found.data, f"{done} {moved}", partial(self._undo, based_on, verdict))

    def _undo(self, verdict: Verdict | None, based_on: Verdict | None) -> None:
        confirm(self.found.data, f"Undone. {self._change(verdict, based_on)}")

    def _change(self, verdict: Verdict | None, based_on: Verdict | None) -> str:
        """Returns how the count moved."""
        before = self._count()
        topic_journal.mark(self.found.data, self.place, verdict, based_on)
        after = self._count()
        if state.recall("topic") == "":  # the mark may move another topic to the top, and this one stays open
            state.remember("topic", self.topic)
        if before is None or after is None:
            return ""
        movement = f"still {after:,}" if before == after else f"from {before:,} to {after:,}"
        return f"Reviews that {reviews_that(self.topic, self.polarity)}: {movement}."

    def _count(self) -> int | None:
        """With other tabs' marks too. None if another tab has removed the topic."""
        counts = topics_now(self.found.data, self.found.statements).counts
        return counts.count(self.topic, self.polarity) if self.topic in counts.names else None


def _span(found: FileTopics, row: int) -> tuple[int, int]:
    return int(found.matches.index.start[row]), int(found.matches.index.end[row])


def _statement(found: FileTopics, row: int) -> str:
    index = found.matches.index
    polarity = POLARITIES[index.polarity[row]]
    mark = Mark(*_span(found, row), palette.colour(polarity), palette.sign(polarity))
    return _excerpt(found.statements.answers[index.review[row]], mark)


def _excerpt(example: Example, mark: Mark) -> str:
    """The marked words among their neighbours. A long review unfolds below them."""
    if len(example.text) <= 3 * _CONTEXT:
        return marked(example.text, [mark])
    start, end = example.span_of(example.words_in(Span(mark.start - _CONTEXT, mark.end + _CONTEXT)))
    before = "… " if start > example.words[0].start else ""
    after = " …" if end < example.words[-1].end else ""
    shift = len(before) - start
    moved = mark._replace(start=mark.start + shift, end=mark.end + shift)
    excerpt = marked(before + example.text[start:end] + after, [moved])
    whole = marked(example.text, [mark])
    return f'{excerpt}<details><summary class="aside">The whole review</summary>{whole}</details>'
