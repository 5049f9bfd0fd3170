"""A whole file: its opinions, a queue for labelling it, and its download."""

from collections import Counter
from collections.abc import Sequence

import streamlit as st

from absalab import classroom
from absalab.analysis.outcomes import Question
from absalab.data.corpora import SAMPLE, Corpus
from absalab.data.datasets import dataset_names
from absalab.data.example import Example
from absalab.runs.run import Run
from absalab_ui import caches, charts, controls, predictions
from absalab_ui.analyse.download import show_download
from absalab_ui.analyse.opinions import show_opinions
from absalab_ui.editor import show_editor, show_history
from absalab_ui.markup import literal
from absalab_ui.receipts import show_receipt
from absalab_ui.state import IN_URL

_SECTIONS = ("Opinions", "Label", "Download")


def file_picker() -> Corpus:
    return caches.corpus(st.selectbox("File", [SAMPLE, *dataset_names()], key="file", **IN_URL))


def show_file(corpus: Corpus, run: Run, extractor: Run | None) -> None:
    examples, receipt = corpus.scored()
    show_receipt(receipt)
    controls.show_cautions(run, *examples[:200])
    predicted = predictions.predict(run, list(map(predictions.unlabelled, examples)), corpus.named, extractor)
    section = st.segmented_control(
        "Section",
        _SECTIONS,
        default=_SECTIONS[0],
        required=True,
        key="section",
        label_visibility="collapsed",
        **IN_URL,
    )
    if section == "Opinions":
        show_opinions(corpus.name, predicted, charts.source(run, data=corpus.name))
    elif section == "Label":
        _show_queue(corpus, examples, predicted)
        _show_next_steps(corpus, run)
        show_history(corpus, {example.key: example for example in examples})
    else:
        show_download(corpus, examples, predicted)


def _is_labelled(example: Example) -> bool:
    return example.exhaustive or bool(example.aspects)


def _show_queue(corpus: Corpus, examples: Sequence[Example], predicted: Sequence[Example]) -> None:
    waiting = [index for index, example in enumerate(examples) if example.words and not _is_labelled(example)]
    if not waiting:
        st.success("Every text has labels. To correct some, start from the Errors page.")
        return
    waiting.sort(key=lambda index: predicted[index].certainty or 0)
    st.caption(
        f"{len(waiting):,} texts have no labels; the least certain comes first. "
        "Mend the model's guess, and save."
    )
    index = controls.one_page_of(waiting, "queue", 1)[0]
    with st.container(border=True, key="editor"):
        show_editor(corpus, examples[index], predicted[index])


def _show_next_steps(corpus: Corpus, run: Run) -> None:
    counts = Counter({split: len(Question.TERMS.labelled(corpus.examples(split))) for split in corpus.splits})
    st.caption(
        f"Texts with labelled aspects: {counts['train']} to train on, {counts['dev']} to select on, "
        f"{counts['test']} held out. A text's part is fixed by its words, so it never changes."
    )
    with st.container(horizontal=True):
        if st.button("See the errors", disabled=not counts.total()):
            controls.open_page("errors", judged=run.name, data=corpus.name, scored="all")
        if not classroom.is_on() and st.button(
            literal(f"Train {run.name} further on these"), disabled=not counts["train"], key="train further"
        ):
            controls.open_page("train", train_on=corpus.name, **{"from": run.name})
