"""`absalab predict`, `evaluate` and `inspect`."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

from absalab.cli.data import ColumnOption, LabelOption, show_receipt
from absalab.cli.output import AsJson, Device, Scheduler, note, print_json, print_table, progress_bar
from absalab.data.brackets import format_brackets
from absalab.data.corpora import open_corpus
from absalab.data.example import Example
from absalab.data.jsonl import to_line
from absalab.data.mapping import Mapping
from absalab.data.readers import stream_file
from absalab.data.receipt import Receipt
from absalab.data.writers import format_of, write_file
from absalab.errors import AbsaError
from absalab.runs.cautions import cautions
from absalab.runs.run import Run
from absalab.runs.store import DEFAULT_RUN, open_run

Extractor = Annotated[str | None, typer.Option(help="The run that finds aspects for one that cannot.")]
_CHUNK = 512  # texts held in memory at once


def predict(
    texts: Annotated[list[str] | None, typer.Argument(metavar="[TEXT]...", show_default=False)] = None,
    file: Annotated[Path | None, typer.Option(help="Read the texts from this file.")] = None,
    run: Annotated[str | None, typer.Option(help="By default, analyser-large.")] = None,
    extractor: Extractor = None,
    as_json: AsJson = False,
    out: Annotated[Path | None, typer.Option(help="Write here, in the format of the name's ending.")] = None,
    device: Device = None,
    scheduler: Scheduler = None,
    column: ColumnOption = None,
    label: LabelOption = None,
    fast: Annotated[bool, typer.Option("--fast", help="Compute in bf16, where that is faster.")] = False,
) -> None:
    """Find the aspects of texts, and their polarity."""
    if bool(texts) == bool(file):
        raise AbsaError("Give either texts or --file.")
    if file and out and out.exists() and out.samefile(file):
        raise AbsaError(f"{out} is the file being read; give --out another name.")
    format = "jsonl" if as_json or not out else format_of(out)
    examples: Iterable[Example] = [Example.from_text(text) for text in texts or ()]
    receipt = None
    if file:
        examples, receipt = stream_file(file, Mapping.from_options(column, label))

    stored = open_run(run or _default_run())
    chunks = _chunks(examples, stored, receipt)
    predicted = chain.from_iterable(_analyse(chunks, stored, extractor, device, scheduler, fast))
    if out:
        for loss in write_file(predicted, out, format):
            note(loss)
    else:
        for example in predicted:
            print(to_line(example) if as_json else _in_words(example))
    if receipt:
        show_receipt(receipt)


def evaluate(
    run: str,
    data: Annotated[str, typer.Option(help="A corpus, a file or a folder.")],
    split: Annotated[str | None, typer.Option(help="By default test, or all of a single file.")] = None,
    as_json: AsJson = False,
    device: Device = None,
    column: ColumnOption = None,
    label: LabelOption = None,
) -> None:
    """Score a run on labelled data."""
    from absalab.inference.predictor import Predictor

    stored, corpus = open_run(run), open_corpus(data, Mapping.from_options(column, label))
    examples = corpus.for_scoring(split)
    show_receipt(corpus.scored(split).receipt)
    predictor = Predictor(stored, device)
    metrics = predictor.evaluate(examples, corpus.name)
    seen = set(stored.table("seen").overlap_key)
    if leaked := sum(example.overlap_key in seen for example in examples):
        note(f"The run was trained on {leaked} of these {len(examples)} sentences.")
    for caution in cautions(stored, examples):
        note(caution)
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
    from absalab.api import load

    views = load(run, extractor=extractor, device=device).inspect(text, aspect, category)
    print(json.dumps(views, ensure_ascii=False, indent=None if as_json else 1))


def _default_run() -> str:
    from absalab.inference.default import best_analyser

    return best_analyser(note)


def _chunks(examples: Iterable[Example], run: Run, receipt: Receipt | None) -> Iterator[list[Example]]:
    remaining = iter(examples)
    said: set[str] = set()
    with progress_bar() as bar:
        task = bar.add_task("Reading", total=None)
        while chunk := list(islice(remaining, _CHUNK)):
            for caution in set(cautions(run, chunk)) - said:
                note(caution)
                said.add(caution)
            yield chunk
            if receipt:
                bar.update(task, completed=receipt.position, total=receipt.length)


def _analyse(
    chunks: Iterable[list[Example]],
    run: Run,
    extractor: str | None,
    device: str | None,
    scheduler: str | None,
    fast: bool,
) -> Iterator[list[Example]]:
    from absalab.inference.pipeline import Pipeline
    from absalab.inference.remote import analyse_on
    from absalab.workers import open_workers

    if scheduler:
        with open_workers(scheduler=scheduler) as workers:
            yield from analyse_on(workers, chunks, run, open_run(extractor or DEFAULT_RUN), device, fast)
    else:
        pipeline = Pipeline.load(run.name, extractor, device)
        yield from (pipeline.analyse(chunk, fast) for chunk in chunks)


def _in_words(example: Example) -> str:
    answers = [
        (f"{example.term(a)} ({a.start}:{a.end})", a.polarity, a.probabilities) for a in example.aspects
    ]
    answers += [(category.name, category.polarity, category.probabilities) for category in example.categories]
    if example.sentiment:
        answers.append(("the whole text", example.sentiment, example.soft_sentiment))
    lines = [
        f"{what}: {label}, {shares[label]:.0%}"
        if label and shares and label in shares
        else f"{what}: {label or 'found'}"
        for what, label, shares in answers
    ]
    if example.tree and example.tree[-1].probabilities:
        lines.append(format_brackets(example))
    # Control characters in a review could otherwise drive the terminal.
    shown = ["".join(c if c.isprintable() else " " for c in line) for line in (example.text, *lines)]
    return "\n  ".join(shown if lines else [*shown, "no aspect found"])
