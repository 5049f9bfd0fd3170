"""The queue of jobs, with live curves for each run that is training."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from absalab.runs.queue import Job
from absalab.runs.run import Run
from absalab.runs.store import cancel_run, running_runs
from absalab.training import jobs
from absalab_ui.shared import mistakes
from absalab_ui.shared.markup import literal
from absalab_ui.train.curves import show_curves

_ENDINGS = {
    "finished": "has finished.",
    "cancelled": "was cancelled.",
    "collapsed": "has collapsed: its training went wrong. Tick it under Runs to see why.",
    "interrupted": "was interrupted. You can resume it under Runs.",
}


@mistakes.in_place()
def show_queue() -> None:
    """Redraws itself every two seconds, since any tab may add a job, and the page when its runs change."""
    drawn_with = _run_changes(jobs.list_jobs(), running_runs())

    @st.fragment(run_every=2)
    def panel() -> None:
        queue, running = jobs.list_jobs(), running_runs()
        if _run_changes(queue, running) != drawn_with:
            st.rerun()
        with st.container(key="queue"):
            _show_jobs(queue, {run.name: run for run in running})
        for run in running:
            show_curves([run], f"live-{run.name}")

    panel()


def _run_changes(queue: list[Job], running: list[Run]) -> object:
    return {job.number for job in queue if job.outcome}, {run.name for run in running}


def _show_jobs(queue: list[Job], running: dict[str, Run]) -> None:
    pending = [job for job in queue if not job.outcome]
    for place, job in enumerate(pending):
        run = running.pop(job.name, None)
        cancel = None if job.cancelled else partial(jobs.cancel, job.number)
        _show_row(str(job.number), f"{job.name} {_activity(job, run, place)}", run, "Cancel", cancel)
    for run in running.values():
        doing = f"{run.name} was started outside this page, and is at {_progress(run)}"
        _show_row(run.name, doing, run, "Cancel", partial(cancel_run, run.name))
    for job in reversed(queue):
        if job.outcome:
            ending = _ENDINGS.get(job.outcome, f"has failed. {job.reason}")
            _show_row(
                f"{job.number} ended",
                f"{job.name} {ending}",
                None,
                "Clear",
                partial(jobs.dismiss, job.number),
            )


def _activity(job: Job, run: Run | None, place: int) -> str:
    if job.cancelled:
        return "is stopping."
    if run:
        return f"is running on {job.device}: {_progress(run)}"
    return {
        "waiting": f"is waiting, with {place} ahead of it in the queue.",
        "starting": f"is starting on {job.device}: it is reading its data and loading its model.",
        "running": "is finishing.",
    }[jobs.state_of(job)]


def _progress(run: Run) -> str:
    return f"step {run.steps_taken():,} of {run.info.steps:,}."


def _show_row(key: str, text: str, run: Run | None, button: str, action: Callable[[], None] | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"job {key}"):
        st.button(button, key=f"once job {key}", on_click=action, disabled=action is None, width=90)
        if run:
            st.progress(min(run.steps_taken() / max(run.info.steps, 1), 1.0), literal(text))
        else:
            st.markdown(literal(text), width="stretch")
