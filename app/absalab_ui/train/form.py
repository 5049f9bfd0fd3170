"""Choosing what to train, and starting it."""

from dataclasses import replace
from typing import Any, Literal, get_args, get_origin

import streamlit as st
from pydantic.fields import FieldInfo

from absalab.data.corpora import SAMPLE
from absalab.models.core.recipe import PRESETS
from absalab.models.core.registry import recipes
from absalab.nn.loss_registry import losses
from absalab.runs.run import Run
from absalab.runs.store import DEFAULT_RUN, list_runs, open_run, running_runs
from absalab.training import jobs
from absalab.training.plan import Request, configure, make_plan, setting_warnings
from absalab_ui.shared import caches, controls, in_view, kept, mistakes
from absalab_ui.shared.markup import literal

_UNFOLDED = ("loss", "steps", "lr", "noise")
_PRESSES = "presses of Train"
_PRESET_HELP = "*quick* trains a small model in minutes. *paper* uses the paper's settings, and wants a GPU."


def show_form() -> None:
    with mistakes.in_place():
        _show_start(_ask_request())
    st.session_state.pop(_PRESSES, None)  # a press that was refused must not count later


def _ask_request() -> Request:
    first, second, third, fourth = st.columns([3, 4, 3, 2])
    with third:
        parent = controls.optional_run_picker("Start from", "from", _can_be_parent)
    usual = open_run(DEFAULT_RUN).info.recipe
    names = sorted(recipes(), key=lambda name: name != usual)
    if parent:
        names = [name for name in names if name == parent.info.recipe] or names
    with first:
        recipe = recipes()[kept.selectbox("Recipe", names, "recipe", help="The kind of model to train.")]
    suggested = recipe.corpus if caches.corpus(recipe.corpus).available else SAMPLE
    with second:
        data = kept.multiselect(
            "Data", controls.data_names(), "train_on", [suggested], why_not=controls.why_not_data
        )
    with fourth:
        preset = kept.selectbox("Preset", PRESETS, "preset", help=_PRESET_HELP)
    st.caption(literal(recipe.summary))

    request = Request(recipe.name, data, parent=parent.name if parent else None, preset=preset)
    defaults = configure(request)[1].model_dump()
    fields, scope = recipe.settings.model_fields, (recipe.name, preset, request.parent)
    changes: dict[str, Any] = {}
    for column, setting in zip(st.columns(len(_UNFOLDED)), _UNFOLDED, strict=True):
        with column:
            changes |= _change(setting, fields[setting], defaults[setting], scope)
    with kept.expander("More settings", "more"):
        columns = st.columns(4)
        with columns[0]:
            name = kept.text_input("name", "name", placeholder="from the recipe and data").strip()
        with columns[1]:
            seed = kept.number_input("seed", 0, 2**32 - 1, "seed", 0)
        folded = [setting for setting in fields if setting not in _UNFOLDED]
        for index, setting in enumerate(folded, start=2):
            with columns[index % 4]:
                changes |= _change(setting, fields[setting], defaults[setting], scope)
    return replace(request, name=name or None, seed=seed, settings=changes)


def _can_be_parent(run: Run) -> bool:
    return run.can_answer and not run.is_imported


def _change(setting: str, field: FieldInfo, default: Any, scope: object) -> dict[str, Any]:
    """A widget for one setting. Numbers are typed as on the command line, and checked by the same code."""
    common: dict[str, Any] = {"key": f"set.{setting}", "on": scope, "help": field.description}
    value: object
    if isinstance(default, bool):
        value = kept.toggle(setting, default=default, **common)
    elif setting == "loss":
        value = kept.selectbox(setting, list(losses()), default=default, **common)
    elif get_origin(field.annotation) is Literal:
        value = kept.selectbox(setting, get_args(field.annotation), default=default, **common)
    else:
        shown = "" if default is None else str(default)
        typed = kept.text_input(setting, default=shown, placeholder="not set", **common).strip()
        value = default if typed == shown else typed or None
    return {} if value == default else {setting: value}


def _show_start(request: Request) -> None:
    _, settings, _ = configure(request)
    for warning in setting_warnings(request, settings):
        st.warning(literal(warning))
    ready = controls.is_fetched(*map(caches.corpus, request.data)) and bool(request.data)
    row = st.container(horizontal=True, vertical_alignment="center")
    row.button(
        "Train",
        "once train",
        on_click=_count_press,
        type="primary",
        icon=":material/play_arrow:",
        disabled=not ready,
    )
    while ready and st.session_state.get(_PRESSES):
        st.session_state[_PRESSES] -= 1
        with mistakes.in_place():
            jobs.start(request)
    with row:
        if st.button(
            "Estimate the time", disabled=not ready, help="Times a few training steps, and saves nothing."
        ):
            _show_timing(request)
        elif not request.data:
            st.write("Choose the data to train on.")
        elif guess := _guess(request):
            st.write(guess)
    st.caption("The same as a command:")
    st.code(request.command(), language=None, wrap_lines=True)


def _count_press() -> None:
    """The job is added once the form has been read, since the same press may have applied a typed setting."""
    st.session_state[_PRESSES] = st.session_state.get(_PRESSES, 0) + 1
    in_view.reveal("queue")


def _show_timing(request: Request) -> None:
    with st.spinner("Timing a few steps…"):
        seconds = jobs.time_steps(make_plan(request))
    meanwhile = ", timed while another run was training" if running_runs() else ""
    st.write(f"About {jobs.duration(seconds)} on this machine{meanwhile}.")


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
    return literal(
        f"About {jobs.duration(seconds)}, estimated from the run {run.name} ({run.info.hardware})."
    )
