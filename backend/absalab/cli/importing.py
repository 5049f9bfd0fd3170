"""`absalab import`."""

from typing import Annotated

import typer

from absalab.cli.output import note
from absalab.errors import AbsaError


def add(
    source: Annotated[
        str, typer.Argument(help="An exported run, or hf: and then a hub name or a checkpoint's folder.")
    ],
    name: Annotated[str | None, typer.Option(help="By default, the file's or the model's.")] = None,
    kind: Annotated[
        str | None,
        typer.Option(help="What a checkpoint is: tagger, pair (a text and an aspect) or sentence."),
    ] = None,
    label: Annotated[
        list[str] | None, typer.Option(help="What a checkpoint's label means, as in LABEL_0=negative.")
    ] = None,
) -> None:
    """Add an exported run, or a model that was trained elsewhere, to your runs."""
    from absalab.inference.importing import import_source

    run, notes = import_source(source, name, kind, dict(map(_label_and_meaning, label or ())))
    for message in notes:
        note(message)
    print(run.name)


def _label_and_meaning(option: str) -> tuple[str, str]:
    label, equals, meaning = option.rpartition("=")
    if not equals:
        raise AbsaError(f"{option!r} needs an equals sign, as in --label LABEL_0=negative.")
    return label.strip(), meaning.strip()
