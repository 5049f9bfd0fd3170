"""Training from Python."""

import dataclasses
from collections.abc import Iterable, Sequence
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

from absalab.api.arguments import Choices, Data, mapping_of, receipt_notes, telling
from absalab.api.loaded import LoadedRun, load
from absalab.errors import AbsaError

if TYPE_CHECKING:
    from torch import nn

    from absalab.data.mapping import Mapping
    from absalab.runs.run import Run
    from absalab.training.plan import Plan, Request


def train(
    recipe: str,
    data: Data | Sequence[Data],
    *,
    name: str | None = None,
    parent: str | None = None,
    preset: str = "quick",
    seed: int = 0,
    device: str | None = None,
    loss: "str | nn.Module | None" = None,
    replace: bool = False,
    **settings: Any,
) -> LoadedRun:
    """Train a run, store it, and load it. `settings` may also hold the choices of how to read the data.

    `loss` is a name, or a torch module that is called with logits `[targets, labels]` and labels `[targets]`.
    With `replace`, the run takes the place of the one that has its `name`, once it has trained.
    Rows from Python are stored as a data set, so that the run can be resumed and can show its sentences.
    """
    from absalab.training import session
    from absalab.training.plan import Request, configure, make_plan, setting_warnings
    from absalab.training.random_state import keeping_random_state

    choices: Any = {key: settings.pop(key) for key in Choices.__annotations__ if key in settings}
    if isinstance(loss, str):
        settings["loss"], loss = loss, None
    with keeping_random_state():
        with telling() as notes:
            request = Request(
                recipe, [], name, parent, preset, seed, device, settings, mapping_of(choices), loss
            )
            configure(request)  # a wrong recipe, setting or name is refused before any rows are stored
            replaced = _run_to_replace(request) if replace else None
            if replaced is None:
                request.run_name()
            stored_data = [stored_name(part, request.mapping) for part in data_parts(data)]
            plan = make_plan(dataclasses.replace(request, data=stored_data))
            notes += setting_warnings(request, plan.settings) + _reading_notes(plan)
        with telling() as notes:
            run = _train_in_place_of(replaced, plan) if replaced else session.train(plan)
            notes += run.info.warnings + _dropping_notes(plan)
        return load(run.name, device=device)


def delete(run: str | LoadedRun) -> None:
    """Delete one of your runs for good."""
    from absalab.runs.store import delete_run

    delete_run(run if isinstance(run, str) else run.name)


def _run_to_replace(request: "Request") -> "Run | None":
    from absalab.runs.store import changeable_run, has_run

    if request.name is None:
        raise AbsaError("replace=True needs the name of the run to replace.")
    if request.name in (request.parent, request.settings.get("teacher")):
        raise AbsaError(f"A run cannot replace {request.name!r}, which it is made from. Choose another name.")
    return changeable_run(request.name) if has_run(request.name) else None


def _train_in_place_of(old: "Run", plan: "Plan") -> "Run":
    from absalab.runs.store import open_run, replacing_run
    from absalab.training import session

    with replacing_run(old.name) as folder:
        new = session.train(plan, folder=folder)
        if not new.can_answer:
            raise AbsaError(" ".join([*new.info.warnings, f"The earlier run {old.name!r} is kept."]))
    return open_run(old.name)


def _reading_notes(plan: "Plan") -> list[str]:
    readings = [reading for corpus in plan.corpora for reading in corpus.readings().values()]
    return [note for reading in readings for note in receipt_notes(reading.receipt)]


def _dropping_notes(plan: "Plan") -> list[str]:
    from absalab.training.splits import counts_in_words

    dropped = plan.splits.dropped
    return [counts_in_words(dropped)] if any(dropped.values()) else []


def data_parts(data: Data | Sequence[Data]) -> list[Data]:
    """Several sets of data, or one."""
    if isinstance(data, str | PathLike) or hasattr(data, "iloc") or not isinstance(data, Iterable):
        return [data]
    parts = list(data)
    return [parts] if any(isinstance(part, dict) for part in parts) else parts


def stored_name(data: Data, mapping: "Mapping") -> str:
    """The name by which the command line would know the data."""
    if isinstance(data, str | PathLike):
        return fspath(data)
    from absalab.data import datasets, frames, readers

    content = frames.as_json(data)
    readers.read_bytes(content, "The data", mapping)  # what cannot be read is not kept
    return datasets.store_dataset(content, "from-python.json", mapping)
