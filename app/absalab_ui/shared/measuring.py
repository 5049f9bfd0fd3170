"""For the pages that measure a polarity run on part of a test set."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from absalab import classroom
from absalab.data.example import Aspect, Example
from absalab.plots import palette
from absalab.runs.run import Run
from absalab.tasks.polarity import TermPolarity
from absalab.tasks.tagging import Tagging
from absalab_ui.shared import charts, kept
from absalab_ui.shared.markup import literal

Result = TypeVar("Result")


def judges_polarity(run: Run) -> bool:
    tags = [label for task in run.info.tasks if task.name == Tagging.name for label in task.labels]
    return run.can_answer and (run.has_task(TermPolarity.name) or "B-POS" in tags)


def how_many(label: str, key: str, first: int, total: int) -> int:
    """Bounds the work of one request. The number doubles, up to all there are."""
    options = [*(first << n for n in range(total.bit_length()) if first << n < total), "all"]
    options = options[:2] if classroom.is_on() else options
    hint = f"A fixed random sample of the {total:,}. More take longer, and narrow the intervals."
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
    keys = {example.overlap_key for example in examples}
    if shared := keys.intersection(run.table("seen").overlap_key):
        st.warning(literal(f"{run.name} was trained on {len(shared):,} of these {len(keys):,} sentences."))


def said(answer: Aspect) -> str:
    sure = f" {answer.probabilities[str(answer.polarity)]:.0%}" if answer.probabilities else ""
    return f"{palette.sign(answer.polarity)} {answer.polarity}{sure}"


def interval(low: float, high: float) -> str:
    return f"{100 * low:.0f} to {100 * high:.0f}"


def interval_bars(scores: pd.DataFrame, muted: Sequence[str], title: str, chosen: str = "") -> go.Figure:
    """A bar for each `name`, with its interval if it has one. `muted` are there for comparison."""
    quiet = scores.name.isin(muted)
    figure = go.Figure(
        go.Bar(
            y=scores.name,
            x=scores.value,
            orientation="h",
            marker_color=[
                palette.translucent(palette.MUTED if own else palette.ACCENT, 0.55) for own in quiet
            ],
            marker_pattern_shape=["/" if own else "" for own in quiet],
            error_x={"array": scores.high - scores.value, "arrayminus": scores.value - scores.low},
            error_x_color=palette.MUTED,
            error_x_thickness=2.5,
            customdata=[[name] for name in scores.name],
            hovertemplate="%{y}: %{x:.1%}<extra></extra>",
            marker_line=charts.outline(scores.name == chosen),
        )
    )
    for name, value, end in zip(scores.name, scores.value, scores.high.fillna(scores.value), strict=True):
        figure.add_annotation(
            x=max(end, 0), y=name, text=f"{value:.0%}", showarrow=False, xanchor="left", xshift=4
        )
    return figure.update_layout(
        xaxis={"title": title, "tickformat": ".0%"},
        yaxis={"autorange": "reversed", "type": "category"},
        hovermode="y",
        height=80 + 36 * len(scores),
        margin={"t": 20, "b": 10, "l": 10, "r": 10},
    )
