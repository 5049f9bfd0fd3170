"""Choosing what to train, and starting it."""

from dataclasses import replace
from typing import Any, Literal, get_args, get_origin

import streamlit as st
from pydantic.fields import FieldInfo

from absalab.errors import AbsaError
from absalab.models.core.recipe import PRESETS
from absalab.models.core.registry import recipes
from absalab.runs.store import DEFAULT_RUN, list_runs, open_run
from absalab.training import jobs
from absalab.training.plan import Request, configure, make_plan
from absalab_ui import caches, controls
from absalab_ui.markup import literal
from absalab_ui.state import IN_URL

_UNFOLDED = ("loss", "steps", "lr", "noise")


def show_form() -> None:
    first, second, third, fourth = st.columns([3, 4, 3, 2])
    with third:
        parent = controls.optional_run_picker("Start from", "from", lambda run: run.can_answer)
    usual = open_run(DEFAULT_RUN).info.recipe
    names = sorted(recipes(), key=lambda name: name != usual)
    if parent:
        names = [name for name in names if name == parent.info.recipe] or names
    recipe = recipes()[first.selectbox("Recipe", names, key="recipe", **IN_URL)]
    suggested = recipe.corpus if caches.corpus(recipe.corpus).available else "sample"
    data = second.multiselect("Data", controls.data_names(), [suggested], key="train_on", **IN_URL)
    preset = fourth.selectbox("Preset", PRESETS, key="preset", **IN_URL)
    st.caption(literal(recipe.summary))

    request = Request(recipe.name, data, parent=parent.name if parent else None, preset=preset)
    defaults = configure(request)[1].model_dump()
    fields, scope = recipe.settings.model_fields, f"{recipe.name} {preset} {request.parent}"
    changes: dict[str, Any] = {}
    for column, key in zip(st.columns(len(_UNFOLDED)), _UNFOLDED, strict=True):
        with column:
            changes |= _change(key, fields[key], defaults[key], scope)
    with st.expander("More settings"):
        columns = st.columns(4)
        name = columns[0].text_input("name", key="run name", placeholder="from the recipe and data").strip()
        seed = columns[1].number_input("seed", 0, 2**32 - 1, key="seed")
        for index, key in enumerate((key for key in fields if key not in _UNFOLDED), start=2):
            with columns[index % 4]:
                changes |= _change(key, fields[key], defaults[key], scope)
    try:
        _show_start(replace(request, name=name or None, seed=seed, settings=changes))
    except AbsaError as error:
        st.error(literal(str(error)))


def _change(key: str, field: FieldInfo, default: Any, scope: str) -> dict[str, Any]:
    """A widget for one setting. Numbers are typed as on the command line, and checked by the same code."""
    common: dict[str, Any] = {"key": f"{key}-setting {scope}", "help": field.description}
    if isinstance(default, bool):
        return {} if (value := st.toggle(key, default, **common)) == default else {key: value}
    if get_origin(field.annotation) is Literal:
        options = get_args(field.annotation)
        return (
            {}
            if (option := st.selectbox(key, options, options.index(default), **common)) == default
            else {key: option}
        )
    shown = "" if default is None else str(default)
    typed = st.text_input(key, shown, placeholder="not set", **common).strip()
    return {} if typed == shown else {key: typed or None}


def _show_start(request: Request) -> None:
    configure(request)
    ready = controls.is_fetched(*map(caches.corpus, request.data)) and bool(request.data)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Train", type="primary", icon=":material/play_arrow:", disabled=not ready, key="train"):
            job = jobs.start(request)
            st.session_state.setdefault("jobs", {})[job.name] = job
        if st.button("Time it here", disabled=not ready, help="Takes a few real steps, and keeps nothing."):
            with st.spinner("Timing a few steps…"):
                st.write(f"About {jobs.duration(jobs.time_steps(make_plan(request)))} on this machine.")
        elif guess := _guess(request):
            st.write(guess)
    st.code(request.command(), language=None, wrap_lines=True)


def _guess(request: Request) -> str:
    """From the latest run of the same shape, the user's own before a starter."""
    settings = configure(request)[1]
    alike = [
        run
        for run in list_runs()
        if run.state == "finished"
        and (run.info.recipe, run.info.preset, run.info.encoder)
        == (request.recipe, request.preset, settings.encoder)
    ]
    if not alike:
        return ""
    run = max(alike, key=lambda run: (not run.is_starter, run.info.data == request.data, run.info.created))
    seconds = min(run.info.seconds, run.info.processor_seconds) * settings.batch / run.info.settings["batch"]
    if settings.steps:
        seconds *= settings.steps / run.info.steps
    elif run.info.data == request.data and not run.info.settings["steps"]:
        seconds *= settings.epochs / run.info.settings["epochs"]
    else:
        return ""
    return literal(f"About {jobs.duration(seconds)}, going by {run.name} ({run.info.hardware}).")
