"""`absalab export`."""

from pathlib import Path
from typing import Annotated

import typer

from absalab.errors import AbsaError
from absalab.paths import replacing
from absalab.runs.archive import SUFFIX, export_run
from absalab.runs.run import Run
from absalab.runs.store import open_run


def export(
    run: str,
    to: Annotated[
        str | None, typer.Option(help="transformers or onnx: a folder that works without ABSA Lab.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help=f"By default, RUN{SUFFIX} or RUN-FORMAT here.")] = None,
) -> None:
    """Write a run as one file, or as a model for transformers or ONNX Runtime."""
    stored = open_run(run)
    if to is None:
        out = out or Path(stored.name + SUFFIX)
        _write_archive(stored, out)
    else:
        from absalab.exporting import export_model, left_out

        out = out or Path(f"{stored.name}-{to}")
        export_model(stored, to, out)
        for note in left_out(stored):
            typer.echo(note, err=True)
    print(out)


def _write_archive(run: Run, path: Path) -> None:
    if path.exists():
        raise AbsaError(f"{path} exists already; give --out another name.")
    with replacing(path) as draft, draft.open("wb") as file:
        export_run(run, file)
