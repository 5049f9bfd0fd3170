"""A whole file: choosing or removing it, and its sections."""

from functools import partial

import streamlit as st

from absalab import classroom
from absalab.analysis.opinions import labels_first
from absalab.data import corrections
from absalab.data.corpora import SAMPLE, Corpus
from absalab.data.datasets import dataset_names, remove_dataset
from absalab.data.example import Example
from absalab.runs.cautions import cautions
from absalab.runs.run import Run
from absalab_ui.analyse.download import offer_download
from absalab_ui.analyse.labelling import show_labelling
from absalab_ui.analyse.languages import show_cautions
from absalab_ui.analyse.opinions import show_opinions
from absalab_ui.analyse.report import show_report
from absalab_ui.analyse.rows import analysed_texts, read_rows, reading_key
from absalab_ui.analyse.topics import show_topics
from absalab_ui.shared import caches, charts, kept, state
from absalab_ui.shared.confirmations import confirm, show_confirmation
from absalab_ui.shared.double_clicks import once
from absalab_ui.shared.drafts import remember_draft
from absalab_ui.shared.markup import literal
from absalab_ui.shared.receipts import show_receipt

_SECTIONS = ("Opinions", "Topics", "Report", "Label", "Download")


def file_picker() -> Corpus:
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        name = kept.selectbox("File", [SAMPLE, *dataset_names()], "file", why_not=_why_not_file)
        if name != SAMPLE:
            with st.popover("Remove", key=f"removing {name}"):
                st.write(literal(f"This deletes {name} with your labels and topics. It cannot be undone."))
                remove = once(partial(_remove, name))
                st.button("Remove it for good", key=f"once remove {name}", on_click=remove, type="primary")
    return caches.corpus(name)


def show_file(corpus: Corpus, run: Run, extractor: Run | None) -> None:
    section = kept.segmented_control("Section", _SECTIONS, "section", label_visibility="collapsed")
    key = reading_key(corpus, run, extractor)
    show_cautions(run, caches.latest("cautions", key, lambda: cautions(run, corpus.for_scoring()[:200])))
    if section == "Label":  # which shows its own confirmations
        show_labelling(corpus, run, extractor)
        return
    sections = {
        "Opinions": _show_opinions,
        "Topics": show_topics,
        "Report": show_report,
        "Download": offer_download,
    }
    sections[section](corpus, run, extractor)
    show_confirmation(corpus.plain_name)


def _show_opinions(corpus: Corpus, run: Run, extractor: Run | None) -> None:
    show_receipt(corpus.scored().receipt if corpus.named else read_rows(corpus)[0].receipt)
    version = (reading_key(corpus, run, extractor), corrections.version(corpus.plain_name))
    counted, labelled = caches.latest("labels first", version, partial(_labels_first, corpus, run, extractor))
    if labelled == len(counted):
        source = f"Counted from your labels. {charts.source(data=corpus.name)}"
    elif labelled:
        source = (
            f"Counted from your labels for {labelled:,} of the {len(counted):,} texts, and from the run's "
            f"predictions for the rest. {charts.source(run, data=corpus.name)}"
        )
    else:
        source = charts.source(run, data=corpus.name)
    show_opinions(corpus.name, counted, version, source)


def _labels_first(corpus: Corpus, run: Run, extractor: Run | None) -> tuple[list[Example], int]:
    examples = corpus.for_scoring()
    if corpus.named:  # its own labels are not the user's
        made = corrections.corrections(corpus.plain_name)
        examples = [made[example.key].apply(example) for example in examples if example.key in made]
    return labels_first(analysed_texts(corpus, run, extractor), examples)


def _why_not_file(name: str) -> str:
    if classroom.is_on():
        return "is not among your files: they belong to one browser, and are deleted after you leave"
    return "is not among the uploaded files"


def _remove(name: str) -> None:
    remove_dataset(name)
    state.forget("file")
    remember_draft(None)
    confirm(SAMPLE, f"Removed {name}.")
