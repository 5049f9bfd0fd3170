"""`absalab import`."""

from pathlib import Path
from typing import Annotated

import typer

from absalab.runs.archive import import_run


def add(file: Path, name: Annotated[str | None, typer.Option(help="By default, the file's.")] = None) -> None:
    """Add an exported run to your own."""
    with file.open("rb") as opened:
        print(import_run(opened, file.name, name).name)
