"""For the pages that measure a polarity run on part of a test set."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import streamlit as st

from absalab import classroom
from absalab.data.example import Aspect, Example
from absalab.plots import palette
from absalab.runs.cautions import leak_cautions
from absalab.runs.run import Run
from absalab_ui.shared import kept
from absalab_ui.shared.markup import literal

Result = TypeVar("Result")


def how_many(label: str, key: str, first: int, total: int) -> int:
    """Bounds the work of one request. The number doubles, up to all there are."""
    options = [*(first << n for n in range(total.bit_length()) if first << n < total), "all"]
    options = options[:2] if classroom.is_on() else options
    hint = f"A fixed random sample of the {total:,}. A larger one takes longer, and narrows the intervals."
    chosen = kept.selectbox(label, options, key, help=hint)
    return chosen if isinstance(chosen, int) else total


def in_steps(work: Callable[[int, int], list[Result]], count: int, step: int, doing: str) -> list[Result]:
    """`work(start, stop)` is cached, so a larger count goes on from where a smaller one stopped."""
    bar, results = st.empty(), []
    for start in range(0, count, step):
        bar.progress(start / count, f"{doing}: {start:,} of {count:,}")
        results += work(start, min(start + step, count))
    bar.empty()
    return results


def warn_of_overlap(run: Run, examples: Sequence[Example]) -> None:
    distinct = {example.overlap_key: example for example in examples}
    for caution in leak_cautions(run, list(distinct.values())):
        st.warning(literal(caution))


def said(answer: Aspect) -> str:
    sure = f" {answer.probabilities[str(answer.polarity)]:.0%}" if answer.probabilities else ""
    return f"{palette.sign(answer.polarity)} {answer.polarity}{sure}"


def interval(low: float, high: float) -> str:
    return f"{100 * low:.0f} to {100 * high:.0f}"
