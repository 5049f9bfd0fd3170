"""The table of runs, and what can be done with those chosen in it."""

from collections.abc import Sequence
from functools import partial
from io import BytesIO

import pandas as pd
import streamlit as st

from absalab.analysis.loss_names import MODULE
from absalab.errors import AbsaError
from absalab.runs.archive import SUFFIX, export_run, import_run
from absalab.runs.records import recorded_tasks
from absalab.runs.run import Run
from absalab.runs.store import delete_run, list_runs, parent_of, rename_run, renamed_to
from absalab.training import jobs
from absalab_ui.shared import charts, controls, in_view, mistakes, state
from absalab_ui.shared.double_clicks import once
from absalab_ui.shared.markup import literal
from absalab_ui.train.curves import show_curves

_TICKED = "runs"


def show_runs() -> None:
    stored = list_runs()
    users = sorted(
        (run for run in stored if not run.is_starter), key=lambda run: run.info.created, reverse=True
    )
    runs = users + [run for run in stored if run.is_starter]
    st.subheader("Runs")
    st.caption(
        "A run is one trained model; the starters come with ABSA Lab. "
        "Tick runs to compare their learning curves, or to rename, delete, resume or export them."
    )
    chosen = _show_table(runs) or _first_and_its_like(runs)
    with st.container(key="chosen runs"):
        for run in chosen:
            _show_actions(run, chosen)
        with mistakes.in_place():
            show_curves([run for run in chosen if run.state not in ("damaged", "running")], "curves")
    _show_import()


def _show_table(runs: Sequence[Run]) -> list[Run]:
    """Returns the ticked runs. The address holds their names, and the widget their rows."""
    names = [run.name for run in runs]
    ticked = [renamed_to(name) or name for name in state.recall_all(_TICKED)]
    for name in ticked:
        if name not in names:
            st.warning(literal(f"There is no run named “{name[:80]}”. It may have been deleted."))
    rows = [names.index(name) for name in dict.fromkeys(ticked) if name in names]
    key = f"runs {hash(tuple(names))}"

    def rows_on_screen() -> list[int]:
        return list(st.session_state[key]["selection"]["rows"]) if key in st.session_state else []

    def tick() -> None:
        state.remember_all(_TICKED, [names[row] for row in rows_on_screen()])
        in_view.reveal("chosen runs")

    if rows_on_screen() != rows:
        st.session_state[key] = {"selection": {"rows": rows}}
    table = pd.DataFrame(map(_row, runs))
    st.dataframe(table, hide_index=True, key=key, on_select=tick, height=min(35 * len(runs) + 38, 320))
    charts.download(table, "runs")
    return [runs[row] for row in rows]


def _row(run: Run) -> dict[str, object]:
    return {
        "run": run.name,
        "state": _state(run),
        "recipe": run.info.recipe,
        "loss": None if run.is_imported else run.info.settings.get("loss", "").removeprefix(MODULE),
        "test score": run.headline(),
        "trained on": ", ".join(run.info.data),
        "steps taken": None if run.state == "running" or run.is_imported else run.steps_taken(),
    }


def _state(run: Run) -> str:
    if run.state == "finished" and run.is_imported:
        return "imported"
    return "starter" if run.state == "finished" and run.is_starter else run.state


def _first_and_its_like(runs: Sequence[Run]) -> list[Run]:
    alike = [
        run for run in runs[1:] if (run.info.data, run.info.tasks) == (runs[0].info.data, runs[0].info.tasks)
    ]
    return [*runs[:1], *alike[:3]]


def _show_actions(run: Run, chosen: Sequence[Run]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key=f"actions {run.name}"):
        st.markdown(f"**{literal(run.name)}** {literal(run.headline() or run.state)}", width="content")
        _show_links(run, chosen)
        if run.can_resume:
            st.button("Resume", key=f"once resume {run.name}", on_click=once(partial(_resume, run)))
        if run.state not in ("running", "damaged"):
            name = run.name + SUFFIX
            st.download_button(
                "Export", partial(_exported, run), name, key=f"export {name}", on_click="ignore"
            )
        if not run.is_starter and run.state != "running":
            with (
                st.popover("Rename", key=f"renaming {run.name}"),
                st.form(f"rename {run.name}", border=False),
            ):
                st.text_input("New name", run.name, key=f"new name {run.name}")
                rename = once(partial(_rename, run))
                st.form_submit_button(
                    "Rename it", key=f"once rename {run.name}", on_click=rename, type="primary"
                )
            with st.popover("Delete", key=f"deleting {run.name}"):
                delete = once(partial(_delete, run))
                st.button(
                    "Delete it for good", key=f"once delete {run.identity}", on_click=delete, type="primary"
                )
    for warning in run.summary()["warnings"]:
        st.warning(literal(warning))


def _show_links(run: Run, chosen: Sequence[Run]) -> None:
    """Only to pages that can show this run."""
    recorded = [other for other in chosen if other.state != "running" and recorded_tasks(other)]
    if run in recorded:
        beside = next(({"b": other.name} for other in recorded if other is not run), {})
        st.page_link(
            controls.page("gradients"), label="See its gradients", query_params={"a": run.name, **beside}
        )
    parent = parent_of(run)
    data = next((name for name in run.info.data if name in controls.data_names()), None)
    is_comparable = parent and parent.can_answer and run.can_answer
    hint = "Compares this run with the one that it started from, on the test sentences."
    if (
        parent
        and data
        and is_comparable
        and st.button("Did it help?", key=f"once helped {run.name}", help=hint)
    ):
        controls.open_page("compare", first=parent.name, second=run.name, data=data, scored="test")


def _resume(run: Run) -> None:
    jobs.resume(_unchanged(run))
    in_view.reveal("queue")


def _rename(run: Run) -> None:
    new_name = st.session_state[f"new name {run.name}"].strip()
    rename_run(_unchanged(run), new_name)
    state.remember_all(
        _TICKED, [new_name if name == run.name else name for name in state.recall_all(_TICKED)]
    )
    st.toast(literal(f"{run.name} is now {new_name}."))


def _delete(run: Run) -> None:
    delete_run(_unchanged(run))
    state.remember_all(_TICKED, [name for name in state.recall_all(_TICKED) if name != run.name])
    st.toast(literal(f"Deleted {run.name}."))


def _unchanged(run: Run) -> str:
    """Its name, if that still stands for the run that this tab showed."""
    if run.identity not in [stored.identity for stored in list_runs()]:
        raise AbsaError(f"The run {run.name!r} was changed in another tab, so nothing was done.")
    return run.name


def _exported(run: Run) -> bytes:
    export_run(run, file := BytesIO())
    return file.getvalue()


def _show_import() -> None:
    key = f"import {st.session_state.setdefault('imports', 0)}"

    def add() -> None:
        file = st.session_state[key]
        run = import_run(file, file.name)
        st.session_state.imports += 1
        state.remember(_TICKED, run.name)
        st.toast(literal(f"Added {run.name}."))

    with st.popover("Import a run"):
        if st.file_uploader("An exported run", key=key):
            st.button("Add it", key="once import", on_click=once(add), type="primary")
