"""Labelling a file's texts one by one, the least certain first."""

from collections import Counter
from functools import partial

import streamlit as st

from absalab import classroom
from absalab.analysis.questions import Question
from absalab.data import corrections
from absalab.data.corpora import Corpus
from absalab.data.example import Example
from absalab.runs.run import Run
from absalab_ui.analyse.rows import reading_key
from absalab_ui.shared import caches, controls, predictions
from absalab_ui.shared.confirmations import confirm, quoted
from absalab_ui.shared.double_clicks import once
from absalab_ui.shared.drafts import recall_draft, remember_draft
from absalab_ui.shared.editor import show_corrections, show_editor
from absalab_ui.shared.markup import literal
from absalab_ui.shared.receipts import show_receipt


def show_labelling(corpus: Corpus, run: Run, extractor: Run | None) -> None:
    examples, receipt = corpus.scored()
    show_receipt(receipt)
    guesses = caches.latest(
        "guesses", reading_key(corpus, run, extractor), partial(_guesses, corpus, run, extractor)
    )
    texts = {example.key: example for example in examples if example.words}
    unlabelled = [key for key, example in texts.items() if not (example.exhaustive or example.aspects)]
    skipped = corrections.skipped(corpus.plain_name).intersection(unlabelled)
    waiting = [key for key in unlabelled if key not in skipped]
    waiting.sort(key=lambda key: guesses[key].certainty or 0)
    # A text that is being edited stays, even if another tab has labelled or skipped it.
    draft = recall_draft(corpus.plain_name)
    shown = draft.text if draft and draft.text in texts else next(iter(waiting), None)
    if shown is not None:
        with st.container(border=True, key="editor"):
            show_editor(corpus, texts[shown], guesses[shown], partial(_skip, corpus.plain_name, texts[shown]))
    _show_remainder(corpus, len(waiting), skipped, run)
    _show_next_steps(corpus, run)
    show_corrections(corpus, examples)


def _guesses(corpus: Corpus, run: Run, extractor: Run | None) -> dict[int, Example]:
    predicted = predictions.predict(run, corpus.for_scoring(), corpus.named, extractor)
    return {guess.key: guess for guess in predicted}


def _show_remainder(corpus: Corpus, waiting: int, skipped: set[int], run: Run) -> None:
    if waiting:
        count = "1 text has no labels" if waiting == 1 else f"{waiting:,} texts have no labels"
        st.caption(literal(f"{count}. Those that {run.name} is least sure about come first."))
    elif corpus.named:
        st.info(literal(f"The {corpus.name} is labelled already. Upload a file to label your own texts."))
    elif skipped:
        st.info("Only the texts that you skipped have no labels.")
    else:
        st.success("Every text has labels. The Errors page shows where the run disagrees with them.")
    if skipped:
        bring_back = once(partial(_unskip, corpus.plain_name, skipped))
        st.button(f"Bring back the skipped texts ({len(skipped):,})", key="once unskip", on_click=bring_back)


def _skip(data: str, example: Example) -> None:
    corrections.skip(data, example.key)
    remember_draft(None)
    confirm(data, f"Skipped {quoted(example.text)}.", partial(_unskip, data, {example.key}))


def _unskip(data: str, keys: set[int]) -> None:
    corrections.unskip(data, keys)
    confirm(data, f"Texts brought back to be labelled: {len(keys):,}.")


def _show_next_steps(corpus: Corpus, run: Run) -> None:
    counts = Counter({split: len(Question.TERMS.labelled(corpus.examples(split))) for split in corpus.splits})
    fixed = " A text always stays in the same split." if corpus.single_file else ""
    st.caption(
        f"Texts with labelled aspects: {counts['train']:,} for training, {counts['dev']:,} for validation "
        f"(dev), {counts['test']:,} for testing.{fixed}"
    )
    with st.container(horizontal=True):
        if st.button("See the errors", disabled=not counts.total(), key="once errors"):
            scored = "all" if corpus.single_file else "test"
            controls.open_page("errors", judged=run.name, data=corpus.name, scored=scored)
        can_train = not (classroom.is_on() or run.is_imported)
        if can_train and st.button(
            literal(f"Train {run.name} further on these"), disabled=not counts["train"], key="once further"
        ):
            controls.open_page("train", train_on=corpus.name, **{"from": run.name})
