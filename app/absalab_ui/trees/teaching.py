"""Which phrases the student learns from, and what it and the teachers make of them."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from absalab import classroom
from absalab.analysis.trees import (
    kept_count,
    lean,
    most_disputed,
    phrase_table,
    sentences_to_compare,
    shortened,
    sizes,
    staying_first,
    stays,
)
from absalab.data.corpora import Corpus
from absalab.data.example import POLARITIES, Example
from absalab.data.phrases import THRESHOLD, for_export, kept_nodes, sentences_to_teach
from absalab.data.trees import with_trees
from absalab.data.writers import WRITERS, write_bytes
from absalab.errors import AbsaError
from absalab.plots import palette
from absalab.plots.phrases import disputes_figure, lengths_figure
from absalab.runs.run import Run
from absalab.runs.store import list_runs
from absalab.tasks.windows import LONGEST
from absalab.views.trees import PHRASE_LENGTHS, LabelledTree
from absalab_ui.shared import caches, charts, controls, kept
from absalab_ui.shared.markup import literal
from absalab_ui.shared.visitors import in_turn
from absalab_ui.trees import brackets, nodes

_HIGHEST_THRESHOLD, _ROWS = 20, 14
_KEYS = {**caches.BY_IDENTITY, Example: repr}
SoftLabels = tuple[pd.DataFrame, pd.DataFrame]  # where each phrase is; each run's positive share


def pickers(teacher: Run) -> tuple[Run, list[Run], int]:
    """The student, all the runs to compare, and the threshold."""
    left, middle, right = st.columns([1, 1, 2])
    with left:
        student = controls.run_picker(
            "Student",
            "student",
            lambda run: run.can_answer and run.has_table(PHRASE_LENGTHS),
            prefer=lambda run: run.info.settings.get("teacher") == teacher.name,
        )
    others = {run.name: run for run in list_runs() if run.can_answer and _reads_plain_text(run)}
    first = max(others.values(), key=lambda run: (run.info.data == teacher.info.data, run.is_starter))
    with middle:
        rival = kept.selectbox("Also compare", others, "rival", first.name, why_not=controls.why_not_run)
    with right:
        label = "Threshold: the fewest words in a phrase"
        threshold = kept.slider(label, 1, _HIGHEST_THRESHOLD, "threshold", THRESHOLD)
    return student, list({run.name: run for run in (teacher, student, others[rival])}.values()), threshold


def _reads_plain_text(run: Run) -> bool:
    """Whether it judges whole texts with no tree, as a student does."""
    return run.abilities.judges_texts and not controls.offers(LabelledTree)(run)


def counts(view: LabelledTree, student: Run, threshold: int) -> None:
    phrase_sizes = sizes(view)[:-1]
    staying = (phrase_sizes >= threshold).sum()
    lengths = student.table(PHRASE_LENGTHS)
    data = literal(" and ".join(student.info.data))
    left, right = st.columns(2, gap="large")
    left.write(
        f"**{staying:,} of this text's {len(phrase_sizes):,} phrases are kept.** The whole text always is."
    )
    left.write(
        f"**{kept_count(lengths, threshold):,} of {kept_count(lengths, 1):,} phrases are kept** in the "
        f"{lengths.sentences.sum():,} training sentences of {data}."
    )
    left.write(f"This student was trained with a threshold of {student.info.settings.get('threshold', 1)}.")
    with right:
        figure = lengths_figure(lengths, threshold, 2 * _HIGHEST_THRESHOLD)
        charts.show(figure, lengths, "lengths", charts.source(student))


def in_sentence(view: LabelledTree, example: Example, runs: list[Run], threshold: int) -> None:
    lengths = sizes(view)
    compared = [node for node in nodes.drawn_nodes(view, example) if lengths[node] <= LONGEST]
    if not compared:
        return
    st.write(
        "How positive each run finds this text's phrases. Kept phrases come first, ordered by how much "
        "the runs disagree."
    )
    places, shares = _label_phrases(runs, [example], [compared])
    order = staying_first(places, shares, threshold)
    charts.show(
        disputes_figure(places.loc[order[:_ROWS]], shares.loc[order[:_ROWS]], threshold),
        phrase_table(places.assign(stays=stays(places, threshold)), shares).loc[order],
        "phrases",
        f"At most {_ROWS} phrases; dropped ones are struck out. {charts.source(*runs)}",
        lambda mark: nodes.pick(view, example, compared[int(mark[0])]),
    )


def show_soft_labels(runs: list[Run], example: Example) -> None:
    """For a lesson: a table, which a phone can show, of the phrases that a student would learn from."""
    places, shares = soft_labels(runs, example)
    cells = shares.map(lambda share: f"{share:.0%} {palette.sign(POLARITIES[lean(share) + 1])}")
    table = cells.set_axis([literal(shortened(phrase)) for phrase in places.phrase]).head(_ROWS)
    st.table(table.rename(columns=literal))
    st.caption(literal(f"Each model's probability that the phrase is positive. {charts.source(*runs)}"))


def soft_labels(runs: list[Run], example: Example) -> SoftLabels:
    """At the threshold of the student among the runs. The whole text comes first."""
    for run in runs:
        if not run.abilities.judges_texts:
            raise AbsaError(f"{run.name} does not judge whole phrases, so it has no soft labels.")
    if len(example.words) > LONGEST:
        raise AbsaError(f"Soft labels are shown for a text of up to {LONGEST} words.")
    students = [run for run in runs if run.has_table(PHRASE_LENGTHS)]
    threshold = students[0].info.settings.get("threshold", THRESHOLD) if students else THRESHOLD
    (parsed,) = with_trees([example])
    return _label_phrases(runs, [parsed], [kept_nodes(parsed, threshold)[::-1]])


def over_corpus(runs: list[Run], threshold: int) -> None:
    st.subheader("Over a corpus")
    left, right = st.columns(2, vertical_alignment="bottom")
    with left:
        corpus = controls.corpus_picker(key="phrase_data", prefer=runs[1].info.data)
    if not controls.is_fetched(corpus):
        return
    with right:
        is_wanted = kept.toggle("Find the widest disagreements", "disputes")
    if is_wanted:
        _disputes(corpus, runs, threshold)
    if not classroom.is_on():
        _export(corpus, runs[0], threshold)


def _disputes(corpus: Corpus, runs: list[Run], threshold: int) -> None:
    split = "dev" if "dev" in corpus.splits else "test"
    sentences = with_trees(sentences_to_compare(corpus.examples(split)))
    if not sentences:
        st.info(f"This corpus has no {split} sentence of up to {LONGEST} words.")
        return
    places, shares = _label_phrases(runs, sentences, [kept_nodes(sentence, 1) for sentence in sentences])
    order = most_disputed(shares[stays(places, threshold)])
    top = places.loc[order].drop_duplicates("sentence").index[:_ROWS]

    def open_sentence(mark: list[int]) -> None:
        place = places.loc[int(mark[0])]
        brackets.choose_tree(next(sentence for sentence in sentences if sentence.text == place.sentence))
        nodes.pick_phrase(place.start, place.end)

    source = charts.source(*runs, data=f"{len(sentences)} {split} sentences of {corpus.name}")
    charts.show(
        disputes_figure(places.loc[top], shares.loc[top], threshold),
        phrase_table(places, shares).loc[order],
        "disagreements",
        f"One phrase from each sentence. Click a mark to draw its tree at the top of the page. {source}",
        open_sentence,
        nodes.PANEL,
    )


def _export(corpus: Corpus, teacher: Run, threshold: int) -> None:
    model = caches.predictor(teacher).model

    def phrases(format: str) -> bytes:
        from absalab.models.trees.distillation import distil

        return write_bytes(map(for_export, distil(model, sentences_to_teach(corpus), threshold)), format)[0]

    with st.container(horizontal=True, vertical_alignment="center"):
        part = "training sentences" if "train" in corpus.splits and not corpus.single_file else "sentences"
        st.write(f"Export the soft-labelled phrases of its {part}, at this threshold:")
        for format in ("jsonl", "csv"):
            st.download_button(
                WRITERS[format].title,
                partial(phrases, format),
                f"phrases.{format}",
                WRITERS[format].mime,
                key=f"export {format}",
                on_click="ignore",
                icon=":material/download:",
            )


@st.cache_resource(
    max_entries=16, hash_funcs=_KEYS, show_spinner="Labelling the phrases…", scope=caches.PRIVATE
)
@in_turn()
def _label_phrases(runs: list[Run], sentences: Sequence[Example], chosen: list[list[int]]) -> SoftLabels:
    predictors = [caches.predictor(run) for run in runs]
    from absalab.inference.phrases import compare

    return compare(predictors, sentences, chosen)
