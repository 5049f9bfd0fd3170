"""What a run recorded while it trained. None of these loads its model."""

from collections.abc import Sequence

from plotly.graph_objects import Figure

from absalab.analysis import layers as layer_tables
from absalab.analysis.recording import Recording
from absalab.api.loaded import LoadedRun, pipeline_of
from absalab.errors import AbsaError, unknown
from absalab.plots import gradient_runs
from absalab.plots.curves import learning_curves
from absalab.plots.frame import captioned, source
from absalab.plots.layers import probe_figure
from absalab.runs.run import Run
from absalab.runs.store import open_run
from absalab.views.layers import PROBE


def gradient_histogram(
    run: LoadedRun | str, *, at: int = 100, bins: int = 10, task: str | None = None
) -> Figure:
    """The targets by their gradient norm g, and the loss's weights, `at` this percent of training."""
    recording = Recording.of(_stored(run), task, at, bins).by_polarity()
    figure, _ = gradient_runs.histogram(recording)
    return captioned(figure, gradient_runs.caption(recording))


def gradient_shares(
    run: LoadedRun | str, by: str = "label", *, at: int = 100, bins: int = 10, task: str | None = None
) -> Figure:
    """Each `label`'s or `bin`'s share of the gradient: as trained, and as other losses would share it out."""
    plots = {"label": gradient_runs.label_shares, "bin": gradient_runs.bin_shares}
    if by not in plots:
        raise unknown("grouping", by, plots)
    recording = Recording.of(_stored(run), task, at, bins).by_polarity()
    figure, _ = plots[by](recording)
    return captioned(figure, gradient_runs.caption(recording))


def curves(runs: LoadedRun | str | Sequence[LoadedRun | str], of: str = "dev_score") -> Figure:
    """Each run's `dev_score`, `loss` or `gradient_norm`, step by step."""
    stored = _all_stored(runs)
    figure, _ = learning_curves(stored, of)
    return captioned(figure, source(*stored))


def probe(runs: LoadedRun | str | Sequence[LoadedRun | str]) -> Figure:
    """The dev score of a linear probe on each of the encoder's layers."""
    stored = _all_stored(runs)
    for run in stored:
        if not run.has_table(PROBE):
            raise AbsaError(f"Run {run.name!r} has no probe of its layers, as asc-psum has.")
    return captioned(probe_figure(layer_tables.probe_table(stored)), source(*stored))


def _stored(run: LoadedRun | str) -> Run:
    """Without loading its model."""
    return open_run(run) if isinstance(run, str) else pipeline_of(run).run


def _all_stored(runs: LoadedRun | str | Sequence[LoadedRun | str]) -> list[Run]:
    listed = [runs] if isinstance(runs, LoadedRun | str) else runs
    by_name = {run.name: run for run in map(_stored, listed)}
    if not by_name:
        raise AbsaError("Give at least one run.")
    return list(by_name.values())
