"""`absalab predict`."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from absalab.cli.answers_in_words import in_words
from absalab.cli.output import AsJson, Device, Extractor, Fast, Scheduler, note, progress_bar
from absalab.cli.reading import (
    ColumnOption,
    EncodingOption,
    HeaderOption,
    LabelOption,
    SheetOption,
    show_receipt,
)
from absalab.cli.topics import TopicsOption, adding_topics
from absalab.data.example import Example, require_short
from absalab.data.jsonl import as_line
from absalab.data.mapping import Mapping
from absalab.data.readers import MAX_BYTES, load
from absalab.data.receipt import Receipt, counted, quoted
from absalab.data.results import Per, Results, require_format
from absalab.data.reviews import Analyse, Review, Reviews, answered, open_reviews, reviews_in
from absalab.data.spool import Spool
from absalab.data.writers import format_of, require_writable, save
from absalab.errors import AbsaError
from absalab.inference.pipeline import Pipeline
from absalab.inference.targets import Asking, judged_terms
from absalab.runs.cautions import cautions
from absalab.runs.run import Run
from absalab.runs.store import DEFAULT_RUN, open_run
from absalab.topics.naming import topics_from

_STANDARD_INPUT = "-"
_INTERRUPTED = 130  # a shell's exit status after Ctrl-C
_ResultsOf = Callable[[Iterable[Review]], Results]


def predict(
    texts: Annotated[list[str] | None, typer.Argument(metavar="[TEXT]...", show_default=False)] = None,
    file: Annotated[
        Path | None, typer.Option(help="Read the texts from this file; - is standard input.")
    ] = None,
    run: Annotated[str | None, typer.Option(help="By default, analyser-large.")] = None,
    extractor: Extractor = None,
    aspect: Annotated[
        list[str] | None, typer.Option(help="Judge this term, and find no others. It may be repeated.")
    ] = None,
    given: Annotated[
        bool, typer.Option("--given", help="Judge the terms that the file is labelled with.")
    ] = False,
    topics: TopicsOption = None,
    as_json: AsJson = False,
    out: Annotated[Path | None, typer.Option(help="Write here, in the format of the name's ending.")] = None,
    per: Annotated[
        Per, typer.Option(help="What gets a row of --out: each aspect, or each review.")
    ] = Per.ASPECT,
    device: Device = None,
    scheduler: Scheduler = None,
    column: ColumnOption = None,
    label: LabelOption = None,
    sheet: SheetOption = None,
    header: HeaderOption = None,
    encoding: EncodingOption = None,
    fast: Fast = False,
) -> None:
    """Find the aspects of texts, and their polarity."""
    format = _format(out, as_json)
    require_format(format, per)
    if out:
        require_writable(out, [file] if file else [])
    named_topics = () if topics is None else topics_from(topics)
    reviews = _reviews(texts or [], file, Mapping.from_options(column, label, sheet, header, encoding))
    stored = open_run(run or _default_run())
    stored.require_weights()
    asking = Asking(tuple(aspect or ()), given, fast)
    rows = reviews.read(asking.targets(Pipeline(stored)))
    analyse: Analyse = partial(_analyse, stored, extractor, device, scheduler, asking)
    if named_topics:
        analyse = adding_topics(analyse, named_topics, stored)
    chunks = _with_progress(answered(rows, analyse), reviews.receipt)
    if asking.gives_terms:
        chunks = _noting_absent_terms(chunks, asking)
    results = partial(Results, reviews, per=per, topics=[topic.name for topic in named_topics])
    is_whole = _write(results, chunks, out, format) if out else _print(results, chunks, as_json)
    if not is_whole:
        raise typer.Exit(_INTERRUPTED)
    if reviews.is_numbered:
        show_receipt(reviews.receipt)


def _format(out: Path | None, as_json: bool) -> str:
    if out and as_json and out.suffix.lower() in (".csv", ".xlsx", ".xml"):
        raise AbsaError(f"--json would write JSON into {out}; leave it out, or end the name with .jsonl.")
    return "jsonl" if as_json or not out else format_of(out)


def _reviews(texts: list[str], file: Path | None, mapping: Mapping) -> Reviews:
    if texts and file:
        raise AbsaError("Give either texts or --file.")
    if file and str(file) != _STANDARD_INPUT:
        return open_reviews(load(file), file.name, mapping)
    if texts and texts != [_STANDARD_INPUT]:
        for text in texts:
            require_short(text)
            if os.path.isfile(text):  # noqa: PTH113, since Path raises on a text too long to be a name
                note(f"{quoted(text)} is analysed as a text. To read that file, give --file before it.")
        return reviews_in([{"text": text} for text in texts], Mapping(), "the texts")
    is_asked_for = texts or file
    try:
        piped = sys.stdin.buffer.read(MAX_BYTES + 1) if is_asked_for or not sys.stdin.isatty() else b""
    except OSError:
        piped = b""
    if not piped:
        raise AbsaError("Give either texts or --file, or pipe them in.")
    return open_reviews(piped, "standard input", mapping)


def _default_run() -> str:
    from absalab.inference.default import best_analyser

    return best_analyser(note)


def _analyse(
    run: Run,
    extractor: str | None,
    device: str | None,
    scheduler: str | None,
    asking: Asking,
    chunks: Iterable[list[Example]],
) -> Iterator[list[Example]]:
    from absalab.inference.remote import annotate_on
    from absalab.workers import open_workers

    chunks = _with_cautions(chunks, run)
    if scheduler:
        with open_workers(scheduler=scheduler) as workers:
            yield from annotate_on(workers, chunks, run, open_run(extractor or DEFAULT_RUN), device, asking)
    else:
        pipeline = Pipeline.named(run.name, extractor, device)
        yield from (asking.annotate(pipeline, chunk) for chunk in chunks)


def _with_cautions(chunks: Iterable[list[Example]], run: Run) -> Iterator[list[Example]]:
    said: set[str] = set()
    for chunk in chunks:
        for caution in set(cautions(run, chunk)) - said:
            note(caution)
            said.add(caution)
        yield chunk


def _noting_absent_terms(chunks: Iterable[list[Review]], asking: Asking) -> Iterator[list[Review]]:
    judged: set[str] = set()
    for chunk in chunks:
        judged |= judged_terms(example for row in chunk for example in row.examples.values())
        yield chunk
    for message in asking.notes(judged):
        note(message)


def _with_progress(chunks: Iterable[list[Review]], receipt: Receipt) -> Iterator[list[Review]]:
    with progress_bar() as bar:
        task = bar.add_task("Reading", total=None)
        for chunk in chunks:
            yield chunk
            bar.update(task, completed=receipt.position, total=receipt.length)


def _write(results_of: _ResultsOf, chunks: Iterable[list[Review]], out: Path, format: str) -> bool:
    """Whether it got to the end. After Ctrl-C, what was finished goes to a file of another name."""
    with Spool[Review]() as finished:
        write = partial(results_of(finished).write, format=format)
        try:
            for chunk in chunks:
                finished.extend(chunk)
            notes, is_whole = save(out, write), True
        except KeyboardInterrupt:
            notes, is_whole = ["Stopped before any row was finished."], False
            if finished:
                part = out.with_name(f"{out.stem}.partial{out.suffix}")
                notes = [
                    *save(part, write),
                    f"Stopped after {counted(len(finished), 'rows')}, which are in {part}.",
                ]
    for message in notes:
        note(message)
    return is_whole


def _print(results_of: _ResultsOf, chunks: Iterable[list[Review]], as_json: bool) -> bool:
    """Whether it got to the end."""
    finished = 0
    notes: dict[str, None] = {}
    try:
        for chunk in chunks:
            results = results_of(chunk)
            for line in map(as_line, results.records()) if as_json else in_words(chunk):
                print(line)
            notes |= dict.fromkeys(results.notes())
            finished += len(chunk)
    except KeyboardInterrupt:
        note(f"Stopped after {counted(finished, 'rows')}.")
        return False
    for message in notes:
        note(message)
    return True
