"""Runs that differ only in their loss."""

from absalab.runs.info import RunInfo
from absalab.runs.records import recorded_tasks
from absalab.runs.run import Run
from absalab.runs.store import list_runs

_PREFERENCE = {"ce": 0, "ghm": 1, "focal": 2, "weighted": 3}  # any other loss comes after these


def twin_of(run: Run) -> Run | None:
    """The best of the stored runs to set this one against."""
    if not run.info.fingerprint:  # as for a run of the user's own loop, whose data is unknown
        return None
    twins = [
        other
        for other in list_runs()
        if not other_differences(run.info, other.info)
        and other.info.settings["loss"] != run.info.settings["loss"]
        and recorded_tasks(other) == recorded_tasks(run)
    ]
    return min(twins, key=_rank, default=None)


def baseline_last(runs: list[Run]) -> list[Run]:
    """Cross-entropy is the baseline of any loss, and a built-in loss that of a user's."""
    losses = {run.name: run.info.settings["loss"] for run in runs}
    return sorted(runs, key=lambda run: (losses[run.name] == "ce", losses[run.name] in _PREFERENCE))


def other_differences(first: RunInfo, second: RunInfo) -> list[str]:
    """What differs between two runs besides their loss."""
    shared = [name for name in first.settings if name in second.settings and name != "loss"]
    differing = [name for name in shared if first.settings[name] != second.settings[name]]
    if (first.data, first.fingerprint) != (second.data, second.fingerprint):
        differing.insert(0, "data")
    fields = [name for name in ("recipe", "parent", "seed") if getattr(first, name) != getattr(second, name)]
    return [*fields, *differing]


def _rank(run: Run) -> int:
    return _PREFERENCE.get(run.info.settings["loss"], len(_PREFERENCE))
