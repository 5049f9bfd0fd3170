"""Runs' learning curves, live while they train."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from absalab.runs.run import Run
from absalab.runs.store import cancel_run, list_runs
from absalab_ui import charts, palette
from absalab_ui.markup import literal

_SMOOTHING = 20  # steps
_CURVES = (
    ("steps", "loss", "training loss (smoothed)"),
    ("epochs", "dev_score", "dev score"),
    ("steps", "gradient_norm", "gradient norm, unclipped"),
)


def curves_figure(table: pd.DataFrame, column: str, title: str) -> go.Figure:
    figure = go.Figure()
    is_score = column == "dev_score"
    for index, (run, own) in enumerate(table.groupby("run", sort=False)):
        figure.add_scatter(
            name=run,
            x=own.step,
            y=own[column] if is_score else own[column].rolling(_SMOOTHING, min_periods=1).mean(),
            mode="lines+markers" if is_score else "lines",
            line={"color": palette.SERIES[index % 4], "dash": palette.DASHES[(index + index // 4) % 4]},
        )
    axis = {"tickformat": ".0%", "rangemode": "tozero"} if is_score else {"type": "log", "dtick": "D2"}
    return figure.update_layout(
        showlegend=True, height=300, xaxis_title="step", yaxis={"title": title, **axis}
    )


def show_curves(runs: Sequence[Run], key: str) -> None:
    for place, (name, column, title) in zip(st.columns(len(_CURVES)), _CURVES, strict=True):
        if tables := [run.table(name).assign(run=run.name) for run in runs if run.has_table(name)]:
            table = pd.concat(tables)[["run", "step", column]]
            with place:
                charts.show(curves_figure(table, column, title), table, f"{key}-{column}", "")
    st.caption(literal(charts.source(*runs)))


def show_jobs() -> None:
    """Redraws itself every two seconds while anything trains, and the whole page when that ends."""
    busy = _busy()

    @st.fragment(run_every=2 if busy else None)
    def panel() -> None:
        if _busy() != busy:
            st.rerun()
        runs = {run.name: run for run in list_runs()}
        for name, job in list(st.session_state.get("jobs", {}).items()):
            if name in runs and not runs[name].can_resume:
                del st.session_state.jobs[name]
            elif job.alive:
                st.info(literal(f"{name} is reading its data and loading its encoder…"))
            elif name in runs and not job.process.returncode:  # it was cancelled
                del st.session_state.jobs[name]
            else:
                st.error(literal(f"{name} did not start. {job.last_words()}"))
        for run in runs.values():
            if run.state == "running":
                _show_progress(run)

    panel()


def _busy() -> set[str]:
    starting = {name for name, job in st.session_state.get("jobs", {}).items() if job.alive}
    return starting | {run.name for run in list_runs() if run.state == "running"}


def _show_progress(run: Run) -> None:
    done = len(run.table("steps")) if run.has_table("steps") else 0
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.progress(
                done / max(run.info.steps, 1), literal(f"{run.name}: step {done} of {run.info.steps}")
            )
            st.button("Cancel", key=f"cancel {run.name}", on_click=cancel_run, args=(run.name,))
        show_curves([run], f"live-{run.name}")
