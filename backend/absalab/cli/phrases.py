"""`absalab phrases`."""

from pathlib import Path
from typing import Annotated

import typer

from absalab.cli.output import Device, note
from absalab.cli.reading import (
    ColumnOption,
    CompleteOption,
    EncodingOption,
    HeaderOption,
    LabelOption,
    SheetOption,
    show_receipt,
)
from absalab.data.corpora import open_corpus
from absalab.data.jsonl import to_line
from absalab.data.mapping import Mapping
from absalab.data.phrases import TEACHER, THRESHOLD, for_export, sentences_to_teach
from absalab.data.writers import format_of, require_writable, write_file
from absalab.errors import AbsaError
from absalab.runs.cautions import cautions


def phrases(
    data: Annotated[str, typer.Option(help="A single file, or a corpus or folder for its train split.")],
    teacher: Annotated[str, typer.Option(help="The run that gives the soft labels.")] = TEACHER,
    threshold: Annotated[int, typer.Option(help="Fewest words in a phrase.")] = THRESHOLD,
    out: Annotated[Path | None, typer.Option(help="Write here, in the format of the name's ending.")] = None,
    column: ColumnOption = None,
    label: LabelOption = None,
    sheet: SheetOption = None,
    header: HeaderOption = None,
    encoding: EncodingOption = None,
    complete: CompleteOption = False,
    device: Device = None,
) -> None:
    """Print the soft-labelled phrases that a student learns from, as JSON Lines."""
    from absalab.inference.predictor import Predictor
    from absalab.models.trees.distillation import distil, open_teacher

    if threshold < 1:
        raise AbsaError(f"The threshold must be at least 1, not {threshold}.")
    run, corpus = (
        open_teacher(teacher),
        open_corpus(data, Mapping.from_options(column, label, sheet, header, encoding, complete)),
    )
    if out:
        require_writable(out, corpus.fetch())
    format = format_of(out) if out else None
    sentences = sentences_to_teach(corpus)
    predictor = Predictor(run, device)
    labelled = list(map(for_export, distil(predictor.model, sentences, threshold)))
    if out:
        for message in write_file(labelled, out, format):
            note(message)
    else:
        print(*map(to_line, labelled), sep="\n")
    show_receipt(next(iter(corpus.readings().values())).receipt)
    for caution in cautions(predictor.run, sentences):
        note(caution)
    note(f"{len(sentences):,} sentences and {len(labelled) - len(sentences):,} phrases.")
