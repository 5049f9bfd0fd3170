"""Training from Python."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

from absalab.api.arguments import Choices, Data, mapping_of, receipt_notes, telling
from absalab.api.loaded import LoadedRun, load

if TYPE_CHECKING:
    from absalab.data.mapping import Mapping


def train(
    recipe: str,
    data: Data | Sequence[Data],
    *,
    name: str | None = None,
    parent: str | None = None,
    preset: str = "quick",
    seed: int = 0,
    device: str | None = None,
    **settings: Any,
) -> LoadedRun:
    """Train a run, store it, and load it. `settings` may also hold the choices of how to read the data.

    Rows from Python are stored as a data set, so that the run can be resumed and can show its sentences.
    """
    from absalab.training import session
    from absalab.training.plan import Request, configure, make_plan

    choices: Any = {key: settings.pop(key) for key in Choices.__annotations__ if key in settings}
    with telling() as notes:
        request = Request(recipe, [], name, parent, preset, seed, device, settings, mapping_of(choices))
        configure(request)  # a wrong recipe, setting or name is refused before any rows are stored
        request.run_name()
        plan = make_plan(replace(request, data=[_stored(part, request.mapping) for part in _parts(data)]))
        for corpus in plan.corpora:
            notes += [
                note for reading in corpus.readings().values() for note in receipt_notes(reading.receipt)
            ]
    with telling() as notes:
        run = session.train(plan)
        notes += run.info.warnings
        if dropped := [f"{n} {why.replace('_', ' ')}" for why, n in plan.splits.dropped.items() if n]:
            notes.append(f"Sentences left out: {', '.join(dropped)}.")
    return load(run.name, device=device)


def _parts(data: Data | Sequence[Data]) -> list[Data]:
    """Several sets of data, or one."""
    if isinstance(data, str | PathLike) or hasattr(data, "iloc") or not isinstance(data, Iterable):
        return [data]
    parts = list(data)
    return [parts] if any(isinstance(part, dict) for part in parts) else parts


def _stored(data: Data, mapping: "Mapping") -> str:
    """The name by which the command line would know the data."""
    if isinstance(data, str | PathLike):
        return fspath(data)
    from absalab.data import datasets, frames, readers

    content = frames.as_json(data)
    readers.read_bytes(content, "The data", mapping)  # what cannot be read is not kept
    return datasets.store_dataset(content, "from-python.json", mapping)
