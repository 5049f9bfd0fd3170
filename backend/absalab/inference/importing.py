"""Adding a run that was made elsewhere: an exported one, or a transformers checkpoint."""

from collections.abc import Mapping
from pathlib import Path

from absalab.errors import AbsaError
from absalab.runs.archive import import_run
from absalab.runs.run import HUB, Run


def import_source(
    source: str, name: str | None, kind: str | None, meanings: Mapping[str, str], replace: bool = False
) -> tuple[Run, list[str]]:
    """The new run, and notes for the user. `meanings` are theirs for a checkpoint's labels."""
    if replace and name is None:
        raise AbsaError("replace=True needs the name of the run to replace.")
    if source.startswith(HUB):
        from absalab.inference.checkpoints import import_checkpoint

        return import_checkpoint(source.removeprefix(HUB), name, kind, meanings, replace)
    file = Path(source).expanduser()
    if not file.is_file():
        raise AbsaError(
            f"There is no file {source}. For a hub name or a checkpoint's folder, write {HUB}{source}."
        )
    if kind or meanings:
        raise AbsaError(f"--kind and --label are for a checkpoint, which is named with {HUB} before it.")
    with file.open("rb") as opened:
        return import_run(opened, file.name, name, replace), []
