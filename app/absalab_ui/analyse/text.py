"""One text, with what a run makes of it."""

from collections.abc import Iterable

import pandas as pd
import streamlit as st

from absalab.analysis.opinions import NO_TERM
from absalab.data.example import Example, Opinion
from absalab.data.words import Span
from absalab.plots import palette
from absalab.plots.markup import with_aspects
from absalab.runs.cautions import cautions
from absalab.runs.run import Run
from absalab.runs.store import DEFAULT_RUN, LARGE_ANALYSER
from absalab.tasks.base import Target
from absalab.topics.naming import Topics
from absalab.views.base import WordLabels
from absalab_ui.analyse.languages import show_cautions
from absalab_ui.analyse.text_topics import show_text_topics
from absalab_ui.renderers import show_view
from absalab_ui.shared import caches, charts, controls, kept, state
from absalab_ui.shared.markup import literal

_SAID = "what is said"
_SIGNS = "Each aspect, or thing judged, is marked + positive, ○ neutral or − negative."


def legend(run: Run) -> str:
    if run.abilities.judges_terms and run.abilities.finds_opinions:
        return f"{_SIGNS} Arrows lead from the words that judge it."
    if run.abilities.judges_terms:
        return _SIGNS
    if run.abilities.finds_terms:
        return "This run finds each aspect, but not whether it is praised or criticised."
    if run.abilities.judges_texts:
        return "This run gives one polarity to the whole text, and finds no aspects."
    return "This run finds no aspects."


def show_analysis(example: Example, topics: Topics, run: Run, extractor: Run | None) -> None:
    is_redirected = show_cautions(run, cautions(run, [example]))
    predicted = caches.pipeline(run, extractor).annotate([example])[0]
    if topics:
        st.subheader("Topics", anchor=False)
        show_text_topics(predicted, topics, run)
        st.subheader("Aspects", anchor=False)
    with st.container(border=True, key="analysis"):
        st.html(with_aspects(predicted, large=True))
    table = answers_table(predicted)
    if table.empty:
        st.info("No aspect found in this text.")
    else:
        bars = {
            label: st.column_config.ProgressColumn(
                f"{palette.sign(label)} {label}",
                format="percent",
                min_value=0,
                max_value=1,
                color=palette.colour(label),
            )
            for label in table.select_dtypes("float")
        }
        st.dataframe(table, hide_index=True, column_config=bars, placeholder="")
        charts.download(table, "aspects", credit=charts.source(run))
    st.caption(literal(f"{charts.source(run)} {run.headline()}"))
    if run.name == DEFAULT_RUN and not is_redirected:  # the large analyser reads only English too
        st.button(
            "Ask the large analyser",
            icon=":material/upgrade:",
            help="It is more accurate, but slower. Its first use downloads 500 MB.",
            on_click=state.choose,
            kwargs={"run": LARGE_ANALYSER},
        )
    if controls.offers(WordLabels)(run):
        with kept.expander("Every word's tag", "tags") as tags:
            if tags.open:
                _show_tags(example, run)


def answers_table(predicted: Example) -> pd.DataFrame:
    """A row for each aspect, for each opinion with no term, and for the whole text if it is judged."""
    rows = [
        (predicted.term(aspect), aspect.span, aspect.opinions, aspect.polarity, aspect.probabilities)
        for aspect in predicted.aspects
    ]
    rows += [
        (NO_TERM, opinion.words, (opinion,), opinion.polarity, None)
        for opinion in predicted.opinions_without_term
        if opinion.words
    ]
    if predicted.sentiment:
        whole = Span(0, len(predicted.text))
        rows.append(("the whole text", whole, (), predicted.sentiment, predicted.soft_sentiment))
    table = pd.DataFrame(
        {
            "aspect": term,
            "characters": f"{span.start}–{span.end}",
            _SAID: _in_words(predicted, opinions),
            "polarity": polarity,
            **(shares or {}),
        }
        for term, span, opinions, polarity, shares in rows
    )
    has_words = any(opinion.words for opinion in predicted.opinions)
    return table if has_words else table.drop(columns=_SAID, errors="ignore")


def _in_words(example: Example, opinions: Iterable[Opinion]) -> str:
    """Each with its sign, as in "tasty (+), hot (+)"."""
    return ", ".join(
        f"{example.term(opinion.words)} ({palette.sign(opinion.polarity) or '?'})"
        for opinion in opinions
        if opinion.words
    )


def _show_tags(example: Example, run: Run) -> None:
    sentence = controls.one_page_of(example.sentences, "sentence", size=1, on=example.key)[0]
    with st.spinner("Loading the model…"):
        views = caches.predictor(run).views(example, Target(sentence.start, sentence.start + 1))
    for view in views:
        if isinstance(view, WordLabels):
            show_view(view, example, "tags-by-word", charts.source(run))
