"""The table of runs, and what can be done with those chosen in it."""

from collections.abc import Callable, Sequence
from functools import partial
from io import BytesIO

import pandas as pd
import streamlit as st

from absalab.errors import AbsaError
from absalab.runs.archive import SUFFIX, export_run, import_run
from absalab.runs.run import Run
from absalab.runs.store import delete_run, list_runs, rename_run
from absalab.training import jobs
from absalab_ui import charts
from absalab_ui.controls import open_page, page
from absalab_ui.markup import literal
from absalab_ui.train.curves import show_curves


def show_runs() -> None:
    runs = sorted(
        list_runs(), key=lambda run: (not run.is_starter, "" if run.is_starter else run.info.created)
    )
    runs = [run for run in reversed(runs) if not run.is_starter] + [run for run in runs if run.is_starter]
    table = pd.DataFrame(map(_row, runs))
    st.subheader("Runs")
    st.caption("Tick runs to see their curves together.")
    # A selection is by row number, so it must not outlive this order of rows.
    key = f"runs {hash(tuple(run.identity for run in runs))}"
    ticked = st.dataframe(
        table, hide_index=True, key=key, on_select="rerun", height=min(35 * len(runs) + 38, 320)
    ).selection.rows
    charts.download(table, "runs")
    chosen = [runs[row] for row in ticked] or _latest_and_its_like(runs)
    show_curves([run for run in chosen if run.state not in ("damaged", "running")], "curves")
    for run in chosen:
        _show_actions(run, chosen, runs)
    _show_import()


def _row(run: Run) -> dict[str, object]:
    return {
        "run": run.name,
        "state": "starter" if run.is_starter and run.state == "finished" else run.state,
        "recipe": run.info.recipe,
        "loss": run.info.settings.get("loss"),
        "test score": run.headline(),
        "trained on": ", ".join(run.info.data),
        "steps": run.info.steps,
    }


def _latest_and_its_like(runs: Sequence[Run]) -> list[Run]:
    alike = [
        run for run in runs[1:] if (run.info.data, run.info.tasks) == (runs[0].info.data, runs[0].info.tasks)
    ]
    return [*runs[:1], *alike[:3]]


def _show_actions(run: Run, chosen: Sequence[Run], runs: Sequence[Run]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key=f"actions {run.name}"):
        st.markdown(f"**{literal(run.name)}** {literal(run.headline())}", width="content")
        beside = next(({"b": other.name} for other in chosen if other is not run), {})
        st.page_link(page("gradients"), label="Its gradients", query_params={"a": run.name, **beside})
        has_parent = any(other.name == run.info.parent for other in runs)
        if has_parent and run.can_answer and st.button("Did it help?", key=f"helped {run.name}"):
            open_page(
                "compare", first=str(run.info.parent), second=run.name, data=run.info.data[0], scored="test"
            )
        if run.can_resume and st.button("Resume", key=f"resume {run.name}"):
            st.session_state.setdefault("jobs", {})[run.name] = jobs.resume(run.name)
            st.rerun()
        if run.state not in ("running", "damaged"):
            name = run.name + SUFFIX
            st.download_button(
                "Export", partial(_exported, run), name, key=f"export {name}", on_click="ignore"
            )
        if not run.is_starter and run.state != "running":
            with st.popover("Rename"):
                name = st.text_input("New name", run.name, key=f"rename {run.name}").strip()
                _act("Rename it", run, lambda: rename_run(run.name, name))
            with st.popover("Delete"):
                _act("Delete it for good", run, lambda: delete_run(run.name))
    for warning in run.summary()["warnings"]:
        st.warning(literal(warning))


def _exported(run: Run) -> bytes:
    export_run(run, file := BytesIO())
    return file.getvalue()


def _show_import() -> None:
    with st.popover("Import a run"):
        file = st.file_uploader("An exported run", key=f"import {st.session_state.setdefault('imports', 0)}")
        if file and st.button("Add it", type="primary"):
            import_run(file, file.name)
            st.session_state.imports += 1
            st.rerun()


def _act(label: str, run: Run, action: Callable[[], None]) -> None:
    if st.button(label, key=f"{label} {run.name}", type="primary"):
        try:
            action()
        except AbsaError as error:
            st.error(literal(str(error)))
        else:
            st.rerun()
