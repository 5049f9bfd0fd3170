"""Adding a model that was trained elsewhere, from Python."""

from collections.abc import Mapping
from os import PathLike, fspath

from absalab.api.arguments import telling
from absalab.api.loaded import LoadedRun, load


def import_run(
    source: str | PathLike[str],
    *,
    name: str | None = None,
    kind: str | None = None,
    labels: Mapping[str | int, str] | None = None,
    replace: bool = False,
    device: str | None = None,
) -> LoadedRun:
    """`source` is an exported run, or "hf:" and then a hub name or a checkpoint's folder.

    `kind` is "tagger", "pair" or "sentence", and `labels` says what a checkpoint's labels mean.
    With `replace`, the run takes the place of the one that has its `name`.
    """
    from absalab.inference.importing import import_source

    meanings = {str(label): meaning for label, meaning in (labels or {}).items()}
    with telling() as notes:
        run, remarks = import_source(fspath(source), name, kind, meanings, replace)
        notes += remarks
    return load(run.name, device=device)
