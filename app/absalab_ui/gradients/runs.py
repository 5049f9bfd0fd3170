"""The Gradients page for one run or two: the controls, the charts, and beside them a bin's words."""

import streamlit as st

from absalab.analysis.gradients import BIN_COUNTS
from absalab.analysis.recording import Recording
from absalab.runs.records import recorded_tasks
from absalab.runs.run import Run
from absalab.tasks.tagging import Tagging
from absalab_ui.gradients import overview, selection, timeline, words
from absalab_ui.gradients.account import compared_runs, show_account, show_summary
from absalab_ui.gradients.recording import records_of
from absalab_ui.shared import controls, in_view, kept, mistakes, state
from absalab_ui.shared.markup import literal

_HISTOGRAM, _SHARES, _NOISE = "Histogram", "Who gets the gradient", "Wrong labels"


def show_runs() -> None:
    st.write(
        "The gradient norm g shows how wrong the model is about a training label, from 0 (easy) to 1 (hard). "
        "Press Play, then click a bar."
    )
    runs, percent = _choose_runs()
    summary = st.container()
    left, panel = in_view.beside(selection.PANEL, (3, 2))
    with left:
        has_noise = any(run.info.settings["noise"] for run in runs.values())
        chart = kept.segmented_control(
            "Chart", [_HISTOGRAM, _SHARES, *[_NOISE] * has_noise], "chart", label_visibility="collapsed"
        )
        charts_place = st.container()
        recordings = _reweight(runs, percent)
        side = state.recall("side", on=[run.name for run in runs.values()])
        chosen = recordings.get(side, recordings["a"])
        bin = selection.chosen_bin(chosen.bins)
        compared = compared_runs(recordings["a"], recordings.get("b"))
        with summary:
            show_summary(compared, recordings["a"].task)
        with charts_place:
            for side, recording in recordings.items():
                _show_heading(recording.run, "b" in runs)
                if chart == _HISTOGRAM:
                    its_bin = bin if recording is chosen else overview.NO_BIN
                    overview.show_histogram(recording, side, its_bin, 290 if "b" in runs else 380)
                elif chart == _SHARES:
                    overview.show_shares(recording, side)
                else:
                    overview.show_noise(recording, side)
        timeline.next_frame(percent)
    with panel, mistakes.in_place():
        words.show_bin(chosen, bin, list(recordings.values()))
    with left:
        formulas = kept.expander("The formulas, with these numbers", "formulas")
        if formulas.open:
            with formulas:
                overview.show_formulas(chosen, bin)
        show_account(compared, recordings["a"], recordings.get("b"))


def _choose_runs() -> tuple[dict[str, Run], int]:
    """By side, and the moment of training."""
    first, second, slider = st.columns([1, 1, 2], vertical_alignment="bottom")
    with first:
        run = controls.run_picker("Run", "a", _has_records, prefer=_is_plain_ghm)
    with second:
        other = controls.optional_run_picker("Beside", "b", _has_records)
    with slider:
        percent = timeline.progress_slider()
    return {"a": run} | ({"b": other} if other and other.name != run.name else {}), percent


def _reweight(runs: dict[str, Run], percent: int) -> dict[str, Recording]:
    """The runs' records by side."""
    names = recorded_tasks(runs["a"])
    task_name = kept.selectbox("Task", names, "task", on=names, width=240) if names[1:] else names[0]
    with st.expander("What if GHM or focal loss had other settings?"):
        st.caption("These sliders re-weight what was recorded. Nothing is trained again.")
        left, right = st.columns(2)
        with left:
            bins = kept.select_slider("GHM's bins, M", BIN_COUNTS, "bins", 10)
        with right:
            gamma = kept.slider("Focal loss's γ", 0.0, 5.0, "gamma", 2.0, step=0.25)
        every_tag = task_name == Tagging.name and kept.toggle("Show each tag separately", "tags")
    recordings = {}
    for side, run in runs.items():
        tasks = recorded_tasks(run)
        recording = records_of(run, task_name if task_name in tasks else tasks[0]).at(percent, bins, gamma)
        recordings[side] = recording if every_tag else recording.by_polarity()
    return recordings


def _show_heading(run: Run, is_one_of_two: bool) -> None:
    if is_one_of_two:
        st.markdown(" · ".join(filter(None, [f"**{literal(run.name)}**", literal(run.headline())])))
    for warning in run.info.warnings:
        st.warning(literal(warning))


def _has_records(run: Run) -> bool:
    return bool(recorded_tasks(run))


def _is_plain_ghm(run: Run) -> tuple[object, ...]:
    return run.info.settings["loss"] == "ghm", -len(run.info.data), -run.info.settings["noise"]
