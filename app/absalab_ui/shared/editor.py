"""Labelling or correcting one text.

Each button is bound to the text and the revision that it was drawn for. So a press that arrives late, or
after another tab's save, changes nothing that the user has not seen.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from absalab.data import corrections
from absalab.data.corpora import CORRECTED, Corpus
from absalab.data.example import CONFLICT, POLARITIES, Example, joint_polarity
from absalab.data.words import Span
from absalab.plots import palette
from absalab.plots.markup import Mark, aspect_mark, marked, with_aspects
from absalab.tasks.windows import LONGEST, windows
from absalab_ui.shared import controls, kept, state
from absalab_ui.shared.confirmations import confirm, quoted, show_confirmation
from absalab_ui.shared.double_clicks import once
from absalab_ui.shared.drafts import Draft, Role, recall_draft, remember_draft
from absalab_ui.shared.markup import literal

_OPEN = "correcting"  # the choice that says which text's dialog is open
_REFUSED = "save refused"
_NEAREST = 6  # terms that are offered for new opinion words


def correct_button(corpus: Corpus, example: Example, key: str) -> None:
    """Opens the editor in a dialog, on a page that also calls `show_corrections`."""
    st.button("Correct", key=f"once {key}", on_click=_open, args=(corpus, example))


def show_corrections(corpus: Corpus, examples: Iterable[Example]) -> None:
    """The dialog if it is open on one of these texts, the last save's confirmation, and the history."""
    by_key = {example.key: example for example in examples}
    by_name = {f"{corpus.plain_name} {key}": example for key, example in by_key.items()}
    if opened := by_name.get(state.recall(_OPEN)):
        dialog = st.dialog("Correct the labels", width="large", on_dismiss=_close)
        dialog(show_editor)(corpus, opened)
    show_confirmation(corpus.plain_name)
    _show_history(corpus, by_key)


def show_editor(
    corpus: Corpus,
    example: Example,
    suggestion: Example | None = None,
    skip: Callable[[], None] | None = None,
) -> None:
    """Opens on the text's latest labels or, if nobody has marked its aspects, on the suggestion."""
    latest = corrections.corrections(corpus.plain_name).get(example.key)
    labelled = latest.apply(example) if latest else example
    if suggestion and not (labelled.aspects or labelled.exhaustive):
        without_term = labelled.opinions_without_term or suggestion.opinions_without_term
        labelled = replace(
            labelled, aspects=suggestion.aspects, opinions_without_term=without_term, exhaustive=True
        )
    _Editor(corpus, labelled, latest.revision if latest else None, skip).show()


@dataclass(frozen=True)
class _Editor:
    corpus: Corpus
    example: Example  # with the labels that it has at `revision`, or the suggested ones
    revision: int | None
    skip: Callable[[], None] | None

    @property
    def draft(self) -> Draft:
        """Read afresh each time, since several edits can arrive before the editor is drawn again."""
        begun = recall_draft(self.corpus.plain_name)
        if begun and begun.fits(self.example):
            return begun.completed(self.example)
        return Draft.of(self.corpus.plain_name, self.example, self.revision)

    def show(self) -> None:
        draft = self.draft
        edited = draft.apply(self.example)
        self._show_buttons()
        self._show_warnings(draft, edited)
        text, labels = st.columns(2, gap="medium")
        with text:
            marks = [aspect_mark(aspect) for aspect in edited.aspects]
            if span := draft.marked_span(edited):
                marks = [mark for mark in marks if mark.end <= span.start or span.end <= mark.start]
                marks.append(Mark(*span, palette.MUTED, "?"))
            st.html(marked(edited.text, marks, large=True, opinions=edited.opinions))
            self._show_words(draft)
        with labels:
            self._show_labels(draft, edited)

    def _key(self, name: str) -> str:
        return f"{name} {self.corpus.plain_name} {self.example.key}"

    def _edit(self, change: Callable[..., Draft], *arguments: object) -> None:
        remember_draft(change(self.draft, *arguments))

    def _show_buttons(self) -> None:
        """Above the text, so that they stay in one place from text to text."""
        with st.container(horizontal=True, vertical_alignment="center"):
            key = self._key(f"once save {self.revision}")
            st.button("Save labels", key=key, on_click=once(self._save), type="primary")
            if self.skip:
                st.button("Skip", key=self._key("once skip"), on_click=once(self.skip))
            if not self.corpus.corrected:
                name = self.corpus.name + CORRECTED
                st.caption(
                    literal(f"The original is not changed. Choose the data {name} to use your labels.")
                )

    def _show_warnings(self, draft: Draft, edited: Example) -> None:
        span = draft.marked_span(edited)
        is_refused = st.session_state.get(_REFUSED) == draft
        refusal = "Nothing was saved. " if is_refused else ""
        if draft.revision != self.revision and (is_refused or edited != self.example):
            st.warning(
                f"{refusal}This text's labels have changed since you began, perhaps in another tab. "
                "They now read as below. Save to replace them with yours."
            )
            st.html(with_aspects(self.example, aside=_whole_text_labels(self.example)))
            st.button("Keep those", key=self._key("once keep"), on_click=_close)
        if span and is_refused:
            st.warning(literal(f"{refusal}Choose a polarity for {quoted(edited.term(span))}, or remove it."))

    def _show_words(self, draft: Draft) -> None:
        if not self.example.words:
            return
        window = controls.one_page_of(_pages(self.example), "words", 1, on=self.example.key)[0]
        key = self._key(f"words {window.start}")
        kept.mirror(key, [word for word in draft.marked if word in window])
        st.pills(
            "To add an aspect or an opinion, click its first and last word",
            window,
            selection_mode="multi",
            format_func=partial(_pill, self.example.forms, window.start),
            key=key,
            wrap=True,
            on_change=lambda: self._edit(Draft.marking, st.session_state[key]),
        )

    def _show_labels(self, draft: Draft, edited: Example) -> None:
        if span := draft.marked_span(edited):
            add, unmark = partial(self._edit, Draft.adding, span), partial(self._edit, Draft.marking, [])
            self._show_roles(draft, _roles(edited, span))
            self._show_row("new aspect", edited.term(span), None, add, unmark)
        for aspect in edited.aspects:
            judge = partial(self._edit, Draft.judging, aspect.span)
            remove = partial(self._edit, Draft.removing, aspect.span)
            self._show_row(
                f"aspect {aspect.start} {aspect.end}", edited.term(aspect), aspect.polarity, judge, remove
            )
        for index, category in enumerate(edited.categories):
            judge = partial(self._edit, Draft.judging_category, index)
            self._show_row(f"category {index}", f"Category: {category.name}", category.polarity, judge)
        if edited.sentiment:
            judge = partial(self._edit, Draft.judging_text)
            self._show_row("whole text", "The whole text", edited.sentiment, judge)
        if edited.exhaustive and not (edited.aspects or span):
            st.caption("No aspect is marked. Saving says that this text has none.")
        self._show_opinions(edited)

    def _show_roles(self, draft: Draft, roles: dict[Role, str]) -> None:
        by_name = {name: role for role, name in roles.items()}
        key = self._key("role")
        kept.mirror(key, roles.get(draft.role))
        st.pills(
            "The marked words are",
            list(by_name),
            required=True,
            format_func=literal,
            key=key,
            wrap=True,
            on_change=lambda: self._edit(Draft.marking_as, by_name[st.session_state[key]]),
        )

    def _show_opinions(self, edited: Example) -> None:
        """Below all else, so that they are not in the way of someone who labels only terms."""
        polarities: defaultdict[tuple[Span | None, Span], list[str | None]] = defaultdict(list)
        for opinion in edited.opinions:
            if opinion.words:
                polarities[opinion.aspect, opinion.words].append(opinion.polarity)
        if polarities:
            st.caption("Opinion words")
        for term, words in sorted(polarities, key=lambda link: (link[1], link[0] or ())):
            row = f"opinion {words.start} {words.end}" + (f" on {term.start} {term.end}" if term else "")
            title = edited.term(words) + (f" → {edited.term(term)}" if term else " (no term)")
            judge = partial(self._edit, Draft.judging_opinion, term, words)
            remove = partial(self._edit, Draft.removing_opinion, term, words)
            self._show_row(row, title, joint_polarity(polarities[term, words]), judge, remove)

    def _show_row(
        self,
        row: str,
        title: str,
        polarity: str | None,
        judge: Callable[[str], None],
        remove: Callable[[], None] | None = None,
    ) -> None:
        key = self._key(f"polarity {row}")
        kept.mirror(key, polarity)
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=row):
            st.markdown(f"**{literal(title)}**", width=90)
            st.segmented_control(
                literal(f"Polarity of {title}"),
                [*POLARITIES, CONFLICT] if polarity == CONFLICT else POLARITIES,
                required=True,
                format_func=lambda option: literal(f"{palette.sign(option)} {option}"),
                key=key,
                label_visibility="collapsed",
                on_change=lambda: judge(st.session_state[key]),
            )
            if remove:
                st.button("Remove", key=self._key(f"once remove {row}"), on_click=remove, type="tertiary")

    def _save(self) -> None:
        draft, data = self.draft, self.corpus.plain_name
        if draft.marked:
            _refuse(draft)
            return
        try:
            revision = corrections.save(data, draft.apply(self.example), self.revision)
        except corrections.ChangedElsewhereError:
            _refuse(draft)
            return
        where = "" if self.corpus.corrected else f" in {data}{CORRECTED}"
        undo = partial(_undo, data, self.example, revision)
        confirm(data, f"Saved the labels of {quoted(self.example.text)}{where}.", undo)
        _close()


def _refuse(draft: Draft) -> None:
    remember_draft(draft)
    st.session_state[_REFUSED] = draft


def _open(corpus: Corpus, example: Example) -> None:
    remember_draft(None)
    state.remember(_OPEN, f"{corpus.plain_name} {example.key}")


def _close() -> None:
    """The draft ends here, so an abandoned one never comes back."""
    remember_draft(None)
    state.forget(_OPEN)
    st.session_state.pop(_REFUSED, None)
    st.rerun()  # the whole page, also from within the dialog


def _undo(data: str, example: Example, revision: int) -> None:
    corrections.undo(data, example.key, revision)
    confirm(data, f"Undone: {quoted(example.text)} is as it was before that save.")


def _show_history(corpus: Corpus, examples: dict[int, Example]) -> None:
    """The corrections in force, the latest first, each with its undo."""
    data = corpus.plain_name
    made = [
        (examples[key], latest) for key, latest in corrections.corrections(data).items() if key in examples
    ]
    if not made:
        return
    with kept.expander(f"Your corrections ({len(made):,})", f"history {data}"):
        for example, correction in controls.one_page_of(made[::-1], f"history {data}", 5):
            corrected = correction.apply(example)
            text, button = st.columns([6, 1], vertical_alignment="center")
            text.html(with_aspects(corrected, aside=_whole_text_labels(corrected)))
            undo = partial(_undo, data, example, correction.revision)
            button.button("Undo", key=f"once undo {correction.revision}", on_click=once(undo))


def _whole_text_labels(example: Example) -> str:
    labels = [f"{category.name}: {category.polarity or 'no polarity'}" for category in example.categories]
    if example.sentiment:
        labels.append(f"the whole text: {example.sentiment}")
    return " · ".join(labels)


def _roles(example: Example, words: Span) -> dict[Role, str]:
    """What marked words can be, by name. A term that occurs again gets its number."""
    roles: dict[Role, str] = {"aspect": "an aspect"}
    seen: Counter[str] = Counter()
    by_distance = sorted(example.aspects, key=lambda aspect: abs(aspect.start - words.start))
    for aspect in sorted(by_distance[:_NEAREST], key=lambda aspect: aspect.start):
        term = quoted(example.term(aspect))
        seen[term] += 1
        roles[aspect.span] = f"said of {term}" + (f" ({seen[term]})" if seen[term] > 1 else "")
    roles["no term"] = "an opinion with no term"
    return roles


def _pill(forms: tuple[str, ...], first: int, index: int) -> str:
    """Streamlit tells pills apart by their labels, so each repeat of a word gains an invisible character."""
    return literal(forms[index]) + "\u2060" * forms[first:index].count(forms[index])


def _pages(example: Example) -> list[range]:
    return [range(len(example.words))] if len(example.words) <= LONGEST else windows(example)
