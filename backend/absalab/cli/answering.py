"""`absalab predict`, `evaluate` and `inspect`."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from absalab.cli.output import AsJson, Device, note, print_json, print_table, progress_bar
from absalab.data.brackets import format_brackets
from absalab.data.example import Example
from absalab.errors import AbsaError
from absalab.paths import replacing

if TYPE_CHECKING:
    from absalab.inference.pipeline import Pipeline

Extractor = Annotated[str | None, typer.Option(help="The run that finds aspects for one that cannot.")]
_CHUNK = 512  # texts held in memory at once


def predict(
    texts: Annotated[list[str] | None, typer.Argument(metavar="[TEXT]...", show_default=False)] = None,
    file: Annotated[Path | None, typer.Option(help="Read the texts from this file.")] = None,
    run: Annotated[str | None, typer.Option(help="By default, the analyser.")] = None,
    extractor: Extractor = None,
    as_json: AsJson = False,
    out: Annotated[Path | None, typer.Option(help="Write JSON Lines to this file.")] = None,
    device: Device = None,
) -> None:
    """Find the aspects of texts, and their polarity."""
    from absalab.data.jsonl import to_record
    from absalab.data.readers import stream_file
    from absalab.inference.pipeline import Pipeline

    if bool(texts) == bool(file):
        raise AbsaError("Give either texts or --file.")
    if file and out and out.resolve() == file.resolve():
        raise AbsaError("--out would overwrite the file that is being read.")
    examples, receipt = stream_file(file) if file else ([Example.from_text(t) for t in texts or ()], None)
    predicted = _analyse(Pipeline.load(run, extractor, device), examples)
    if out:
        with replacing(out) as draft, draft.open("w", encoding="utf-8") as lines:
            lines.writelines(json.dumps(to_record(e), ensure_ascii=False) + "\n" for e in predicted)
    else:
        for example in predicted:
            print_json(to_record(example)) if as_json else print(_in_words(example))
    if receipt:
        note(receipt.summary())


def evaluate(
    run: str,
    data: Annotated[str, typer.Option(help="A corpus, a file or a folder.")],
    split: Annotated[str | None, typer.Option(help="By default test, or all of a single file.")] = None,
    as_json: AsJson = False,
    device: Device = None,
) -> None:
    """Score a run on labelled data."""
    from absalab.data.corpora import open_corpus
    from absalab.inference.predictor import Predictor
    from absalab.runs.store import open_run

    stored, corpus = open_run(run), open_corpus(data)
    examples = corpus.for_scoring(split)
    predictor = Predictor(stored, device)
    metrics = predictor.evaluate(examples, corpus.name)
    seen = set(stored.table("seen").overlap_key)
    if leaked := sum(example.overlap_key in seen for example in examples):
        note(f"The run was trained on {leaked} of these {len(examples)} sentences.")
    for caution in predictor.cautions(examples):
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


def _analyse(pipeline: "Pipeline", examples: Iterable[Example]) -> Iterator[Example]:
    remaining = iter(examples)
    said: set[str] = set()
    with progress_bar() as bar:
        task = bar.add_task("Texts", total=None)
        while chunk := list(islice(remaining, _CHUNK)):
            for caution in set(pipeline.predictor.cautions(chunk)) - said:
                note(caution)
                said.add(caution)
            yield from pipeline.analyse(chunk)
            bar.advance(task, len(chunk))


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
