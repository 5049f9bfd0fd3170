"""`absalab evaluate` and `inspect`."""

import json
from typing import Annotated

import typer

from absalab.cli.output import AsJson, Device, Extractor, note, print_json, print_table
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
from absalab.data.mapping import Mapping


def evaluate(
    run: Annotated[str, typer.Argument(help="A run, or a file of another tool's predictions.")],
    data: Annotated[str, typer.Option(help="A corpus, a file or a folder.")],
    split: Annotated[str | None, typer.Option(help="By default test, or all of a single file.")] = None,
    question: Annotated[
        str | None,
        typer.Option(help="find, spans, triplets, terms, categories or sentences. By default, its own task."),
    ] = None,
    as_json: AsJson = False,
    device: Device = None,
    column: ColumnOption = None,
    label: LabelOption = None,
    sheet: SheetOption = None,
    header: HeaderOption = None,
    encoding: EncodingOption = None,
    complete: CompleteOption = False,
) -> None:
    """Score a run on labelled data."""
    from absalab.inference import evaluation
    from absalab.inference.opening import open_annotator

    annotator = open_annotator(run, device=device)
    corpus = open_corpus(data, Mapping.from_options(column, label, sheet, header, encoding, complete))
    show_receipt(corpus.scored(split).receipt)
    result = evaluation.evaluate(annotator, corpus, split, question)
    metrics = result.metrics
    for message in (result.coverage(), *result.cautions):
        note(message)
    if as_json:
        print_json(metrics)
    else:
        print_table(("metric", "%"), [(name, f"{100 * value:.2f}") for name, value in metrics.items()])


def inspect(
    run: str,
    text: str,
    aspect: Annotated[str | None, typer.Option(help="START:END, or a term of the text.")] = None,
    category: Annotated[str | None, typer.Option(help="A category, for a run that judges them.")] = None,
    extractor: Extractor = None,
    as_json: AsJson = False,
    device: Device = None,
) -> None:
    """Print a model's views of one aspect, as data. Without --json it is indented."""
    from absalab.api.loaded import load

    views = load(run, extractor=extractor, device=device).inspect(text, aspect, category)
    print(json.dumps(views, ensure_ascii=False, indent=None if as_json else 1))
