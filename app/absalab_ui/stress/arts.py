"""A run's ARTS score, beside the published ones, and the items that it fails."""

from functools import partial

import pandas as pd
import streamlit as st

from absalab.analysis import arts
from absalab.analysis.arts import KINDS, ORIGINAL, PUBLISHED, WHOLE, Item
from absalab.data.example import Aspect
from absalab.runs.run import Run
from absalab_ui import caches, charts, controls, measuring
from absalab_ui.markup import aspect_mark, for_chart, literal, marked
from absalab_ui.state import IN_URL
from absalab_ui.stress.sentence import truth_key
from absalab_ui.visitors import in_turn

VIEWS = ("One sentence", "ARTS score")
_FIRST, _STEP = 100, 50  # items


def show_arts(run: Run) -> None:
    left, right = st.columns(2, gap="large")
    corpus = caches.corpus(left.selectbox("Test set", list(PUBLISHED), key="arts_data", **IN_URL))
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
        f"An item counts only if it and all its variants are right. **{literal(run.name)}** is right on "
        f"{plain.value:.0%} of the originals, and on **{whole.value:.0%}** of whole items "
        f"(95% interval {measuring.interval(whole.low, whole.high)})."
    )
    measuring.warn_of_overlap(run, [item[0] for item in items])
    source = charts.source(run, data=f"{corpus.name}, {len(items):,} of {len(everything):,} items")
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("By variant")
        figure = measuring.interval_bars(scores, [], "right")
        charts.show(figure, scores, "arts-variants", f"Click a bar for its failures. {source}", _choose)
    with right:
        st.subheader("Beside the published scores")
        _show_published(corpus.name, scores[scores.name == WHOLE].assign(name=for_chart(run.name)), source)
    _show_failures(items, outcomes.assign(said=list(map(measuring.said, answers))))
    st.caption(literal(f"{corpus.credit}. Its variants were made by rule, and some are ungrammatical."))


@st.cache_resource(max_entries=len(PUBLISHED), show_spinner="Reading ARTS…")
def _items(data: str) -> list[Item]:
    return arts.items(caches.corpus(data).for_scoring())


@st.cache_resource(max_entries=400, hash_funcs=caches.BY_IDENTITY, show_spinner=False)
@in_turn()
def _answers(run: Run, data: str, start: int, stop: int) -> list[Aspect]:
    predictor = caches.predictor(run)
    from absalab.inference.judging import judge

    return judge(predictor, [example for item in _items(data)[start:stop] for example in item])


def _show_published(data: str, own: pd.DataFrame, source: str) -> None:
    rows = [(f"{model}, published", value) for model, value in PUBLISHED[data].items()]
    published = pd.DataFrame(rows, columns=["name", "value"]).assign(low=float("nan"), high=float("nan"))
    table = pd.concat([own, published]).sort_values("value", ascending=False)
    figure = measuring.interval_bars(table, list(published.name), WHOLE)
    charts.show(figure, table, "arts-published", f"Published: Xing et al., 2020, on all of {data}. {source}")


def _choose(mark: list[str]) -> None:
    st.session_state["arts failures"] = mark[0]


def _show_failures(items: list[Item], outcomes: pd.DataFrame) -> None:
    st.subheader("Failing items")
    kind = st.segmented_control(
        "Wrong on",
        [WHOLE, *KINDS.values()],
        default=WHOLE,
        required=True,
        format_func=lambda kind: "Any" if kind == WHOLE else kind,
        key="arts failures",
    )
    failing = arts.failing(outcomes, str(kind))
    st.caption(f"{len(failing):,} of {len(items):,} items. Each aspect is marked with its gold polarity.")
    for number in controls.one_page_of(failing, f"arts {kind}", 4):
        with st.container(border=True, key=f"arts item {number}"):
            for example, row in zip(
                items[number], outcomes[outcomes.item == number].itertuples(), strict=True
            ):
                aside = f"{'✓' if row.right else '✗'} {row.kind}: the run answers {row.said}"
                st.html(marked(example.text, [aspect_mark(example.aspects[0])], aside=aside))
            st.button("Stress this sentence", key=f"stress {number}", on_click=_open, args=[items[number]])


def _open(item: Item) -> None:
    original, aspect = item[0], item[0].aspects[0]
    st.session_state.update(stress_view=VIEWS[0])
    controls.share(original.text, aspect.span)
    st.session_state[truth_key(original, original.words_in(aspect.span))] = aspect.polarity
