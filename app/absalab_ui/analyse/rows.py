"""Every row of a file with a run's answers: repeats, empty texts and rows with faulty labels too."""

from collections.abc import Hashable

import streamlit as st

from absalab.data.corpora import Corpus
from absalab.data.example import Example
from absalab.data.readers import load
from absalab.data.receipt import Receipt
from absalab.data.reviews import Review, Reviews, open_reviews, reviews_of
from absalab.runs.run import Run
from absalab_ui.shared import caches, predictions


def read_rows(corpus: Corpus) -> tuple[Reviews, list[Review]]:
    return _read(corpus.name, caches.files_stamp(corpus.name), corpus)


def reading_key(corpus: Corpus, run: Run, extractor: Run | None) -> Hashable:
    """Changes whenever the answers for this file may have."""
    return corpus.name, caches.files_stamp(corpus.name), run.identity, extractor and extractor.identity


def analysed_texts(corpus: Corpus, run: Run, extractor: Run | None) -> list[Example]:
    """An answer for each text that has words, in the file's order. Tabs share the list: do not change it."""

    def analyse() -> list[Example]:
        _, rows = read_rows(corpus)
        texts = [text for row in rows for text in row.examples.values() if text.words]
        return predictions.predict(run, texts, corpus.named, extractor)

    return caches.latest("answers", reading_key(corpus, run, extractor), analyse)


def rows_with(rows: list[Review], labelled: list[Example]) -> list[Review]:
    """The rows, with each text's labels or answers."""
    by_text = {example.text: example for example in labelled}
    return [
        row._replace(examples={name: by_text.get(text.text, text) for name, text in row.examples.items()})
        for row in rows
    ]


@st.cache_resource(max_entries=4, show_spinner="Reading the file…", scope=caches.PRIVATE)
def _read(name: str, stamp: tuple[object, ...], _corpus: Corpus) -> tuple[Reviews, list[Review]]:
    if _corpus.single_file:
        (file,) = _corpus.fetch()
        reviews = open_reviews(load(file), file.name, _corpus.mapping)
        reviews.receipt.name = name
    else:
        reviews = reviews_of(_corpus.for_scoring(), Receipt(name))
    return reviews, list(reviews.read())
