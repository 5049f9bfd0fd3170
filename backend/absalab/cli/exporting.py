"""`absalab export`."""

from pathlib import Path
from typing import Annotated

import typer

from absalab.errors import AbsaError
from absalab.paths import replacing
from absalab.runs.archive import SUFFIX, export_run
from absalab.runs.store import open_run


def export(
    run: str, out: Annotated[Path | None, typer.Option(help=f"By default, RUN{SUFFIX} here.")] = None
) -> None:
    """Write a run as one file."""
    stored = open_run(run)
    if (out := out or Path(stored.name + SUFFIX)).exists():
        raise AbsaError(f"{out} exists already; give --out another name.")
    with replacing(out) as draft, draft.open("wb") as file:
        export_run(stored, file)
    print(out)
