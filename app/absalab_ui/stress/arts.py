"""A run's ARTS score, beside the published ones, and the items that it fails."""

from functools import partial

import pandas as pd
import streamlit as st

from absalab.analysis import arts
from absalab.analysis.arts import KINDS, ORIGINAL, PUBLISHED, WHOLE, Item
from absalab.analysis.questions import Question, proviso
from absalab.data.example import Aspect
from absalab.inference.judging import judge
from absalab.plots.intervals import interval_bars
from absalab.plots.markup import aspect_mark, for_chart, marked
from absalab.runs.run import Run
from absalab_ui.shared import caches, charts, controls, in_view, kept, measuring, state
from absalab_ui.shared.markup import literal
from absalab_ui.shared.visitors import in_turn

VIEWS = ("One sentence", "ARTS score")
_FIRST, _STEP = 100, 50  # items


def show_arts(run: Run) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        corpus = caches.corpus(kept.selectbox("Test set", PUBLISHED, "arts_data"))
    if not corpus.available:
        st.info("ARTS is not on this machine yet, so no run is scored. These are the published scores.")
        controls.is_fetched(corpus)
        _show_published(corpus.name, pd.DataFrame(), "")
        return
    everything = _items(corpus.name)
    with right:
        items = everything[: measuring.how_many("Items", "arts_items", _FIRST, len(everything))]
    answers = measuring.in_steps(partial(_answers, run, corpus.name), len(items), _STEP, "Scoring items")
    outcomes = arts.outcomes(items, [answer.polarity for answer in answers])
    scores = arts.scores(outcomes)

    plain, whole = (scores.set_index("name").loc[name] for name in (ORIGINAL, WHOLE))
    st.markdown(
        "In ARTS, the Aspect Robustness Test Set, an item is a sentence with its variants. It counts only if "
        f"all of them are answered correctly. **{literal(run.name)}** is right on "
        f"{plain.value:.0%} of the original sentences, and on **{whole.value:.0%}** of whole items "
        f"(95% interval {measuring.interval(whole.low, whole.high)})."
    )
    note = proviso(run.name, run.abilities, Question.TERMS)
    if note:
        st.caption(literal(note))
    measuring.warn_of_overlap(run, [item[0] for item in items])
    source = charts.source(run, data=f"{corpus.name}, {len(items):,} of {len(everything):,} items")
    figures, listing = in_view.beside("failures")
    with listing:
        kind = _show_failures(items, outcomes.assign(said=list(map(measuring.said, answers))), source)
    with figures:
        st.subheader("By variant")
        figure = interval_bars(scores, [], "accuracy", kind)
        caption = f"Click a bar for its failures. {source}"
        charts.show(figure, scores, "arts-variants", caption, _choose, result="failures")
        st.subheader("Beside the published scores")
        _show_published(corpus.name, scores[scores.name == WHOLE].assign(name=for_chart(run.name)), source)
    st.caption(literal(f"{corpus.credit}. Its variants were made by rule, and some are ungrammatical."))


@st.cache_resource(max_entries=len(PUBLISHED), show_spinner="Reading ARTS…")
def _items(data: str) -> list[Item]:
    return arts.items(caches.corpus(data).for_scoring())


@st.cache_resource(max_entries=400, hash_funcs=caches.BY_IDENTITY, show_spinner=False)
@in_turn()
def _answers(run: Run, data: str, start: int, stop: int) -> list[Aspect]:
    return judge(caches.predictor(run), [example for item in _items(data)[start:stop] for example in item])


def _show_published(data: str, measured: pd.DataFrame, source: str) -> None:
    rows = [(f"{model}, published", value) for model, value in PUBLISHED[data].items()]
    published = pd.DataFrame(rows, columns=["name", "value"]).assign(low=float("nan"), high=float("nan"))
    table = pd.concat([measured, published]).sort_values("value", ascending=False)
    figure = interval_bars(table, list(published.name), WHOLE)
    charts.show(figure, table, "arts-published", f"Published: Xing et al., 2020, on all of {data}. {source}")


def _choose(mark: list[str]) -> None:
    state.remember("wrong_on", mark[0])


def _show_failures(items: list[Item], outcomes: pd.DataFrame, source: str) -> str:
    """Returns the kind of variant that they fail on."""
    st.subheader("Failing items")
    kind = kept.selectbox(
        "Wrong on",
        [WHOLE, *KINDS.values()],
        "wrong_on",
        format_func=lambda kind: "The original or any variant" if kind == WHOLE else kind,
    )
    failing = arts.failing(outcomes, kind)
    st.caption(f"{len(failing):,} of {len(items):,} items. Each aspect is marked with its gold polarity.")
    for number in controls.one_page_of(failing, "arts", 2, on=(kind, source)):
        with st.container(border=True, key=f"arts item {number}"):
            for example, row in zip(
                items[number], outcomes[outcomes.item == number].itertuples(), strict=True
            ):
                aside = f"{'✓' if row.right else '✗'} {row.kind}: the run answers {row.said}"
                st.html(marked(example.text, [aspect_mark(example.aspects[0])], aside=aside))
            st.button(
                "Stress this sentence", key=f"once stress {number}", on_click=_open, args=[items[number]]
            )
    return kind


def _open(item: Item) -> None:
    original, aspect = item[0], item[0].aspects[0]
    state.choose(**controls.about(original.text, aspect.span), truth=aspect.polarity, stress_view=VIEWS[0])
    in_view.reveal("stress_view")
