"""`absalab report`."""

from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from absalab.cli.output import Device, Extractor, note, progress_bar
from absalab.cli.reading import ColumnOption, EncodingOption, HeaderOption, SheetOption, show_receipt
from absalab.cli.topics import TopicsOption
from absalab.errors import AbsaError
from absalab.report.dates import Order
from absalab.report.periods import Period

if TYPE_CHECKING:
    from absalab.data.mapping import Mapping
    from absalab.report.analysing import Analyser
    from absalab.report.content import Making
    from absalab.report.grouping import Grouping
    from absalab.report.mentions import Mentions
    from absalab.report.sheet import Sheet
    from absalab.runs.run import Run
    from absalab.topics.naming import Topics


def report(
    file: Annotated[Path, typer.Argument(help="A spreadsheet, or any other file of reviews.")],
    out: Annotated[Path, typer.Option(help="NAME.html for the report, or NAME.xlsx for its tables.")],
    topics: TopicsOption = None,
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN",
            help="Count by this column. May be repeated. By default, the date and the rating.",
        ),
    ] = None,
    every: Annotated[Period | None, typer.Option(help="The step for dates. By default, what fits.")] = None,
    dates: Annotated[Order | None, typer.Option(help="How to read a date such as 03/04/25.")] = None,
    run: Annotated[str | None, typer.Option(help="By default, analyser-large.")] = None,
    extractor: Extractor = None,
    device: Device = None,
    column: ColumnOption = None,
    sheet: SheetOption = None,
    header: HeaderOption = None,
    encoding: EncodingOption = None,
    fast: Annotated[bool, typer.Option("--fast", help="Compute in bf16, where that is faster.")] = False,
) -> None:
    """Write what a file's reviews praise and criticise, and what has changed, as one file."""
    from absalab.data.mapping import Mapping
    from absalab.data.writers import require_writable, save
    from absalab.report import formats, wording
    from absalab.report.content import Report
    from absalab.report.grouping import rating_in
    from absalab.topics.naming import topics_from

    format = formats.format_of(out)
    require_writable(out, [file])
    named_topics = () if topics is None else topics_from(topics)
    reviews = _read(file, Mapping.from_options(column, None, sheet, header, encoding))
    groupings = _groupings(reviews, by or [], every, dates)
    stored, finder = _runs(run, extractor)
    mentions, making = _analyse(
        reviews, named_topics, stored, finder, _analyser(stored, finder, device, fast)
    )
    made = Report.of(reviews, mentions, making, groupings, rating_in(reviews))
    notes = save(out, partial(format.write, made))
    print("\n".join(wording.findings(made)))
    for message in (*notes, f"Wrote {out}."):
        note(message)


def _read(file: Path, mapping: "Mapping") -> "Sheet":
    from absalab.data.readers import load
    from absalab.data.reviews import open_reviews
    from absalab.report.sheet import Sheet

    reviews = open_reviews(load(file), file.name, mapping)
    with progress_bar() as bar:
        sheet = Sheet.of(reviews, bar.track(reviews.read(), description="Opening the file"))
    show_receipt(reviews.receipt)
    return sheet


def _groupings(sheet: "Sheet", by: list[str], every: Period | None, order: Order | None) -> "list[Grouping]":
    from absalab.data.receipt import quoted
    from absalab.report.grouping import column_kinds, group_by, usual_columns

    columns = list(dict.fromkeys(map(sheet.column_named, by)))
    if not by:
        kinds = column_kinds(sheet)
        columns = usual_columns(kinds)
        if others := [quoted(name) for name in kinds if name not in columns]:
            note(f"With --by COLUMN you can break the counts down by {', '.join(others[:8])}.")
    groupings = [group_by(sheet, column, every, order) for column in columns]
    if every and not any(grouping.period for grouping in groupings):
        raise AbsaError("--every needs a column of dates; name one with --by COLUMN.")
    for grouping in groupings:
        for message in grouping.notes:
            note(f"{grouping.title}: {message}")
    return groupings


def _runs(run: str | None, extractor: str | None) -> "tuple[Run, Run | None]":
    """The run, and the one that finds aspects for it if it cannot."""
    from absalab.runs.store import DEFAULT_RUN, open_run

    finder = open_run(extractor or DEFAULT_RUN)
    if run is None:
        from absalab.inference.default import best_analyser

        run = best_analyser(note)
    stored = open_run(run)
    stored.require_weights()
    return stored, finder if stored.abilities.needs_terms else None


def _analyser(run: "Run", finder: "Run | None", device: str | None, fast: bool) -> "Analyser":
    """It loads its model only for texts that it has not read before."""
    from absalab.inference.pipeline import Pipeline
    from absalab.report.analysing import Analyser

    pipeline = cache(partial(Pipeline.named, run.name, finder.name if finder else None, device))
    identity = (run.identity, finder.identity if finder else None, fast)
    return Analyser(identity, lambda examples: pipeline().annotate(examples, fast=fast))


def _analyse(
    sheet: "Sheet", named: "Topics", run: "Run", finder: "Run | None", analyser: "Analyser"
) -> "tuple[Mentions, Making]":
    from absalab.data.example import Example
    from absalab.report.analysing import Analysis
    from absalab.report.cache import trim
    from absalab.report.content import Making
    from absalab.report.mentions import Mentions
    from absalab.runs.cautions import cautions
    from absalab.topics.matcher import matcher_for
    from absalab.topics.naming import as_line
    from absalab.topics.suggesting import spread_sample, suggest_topics

    texts = [text for review in sheet.texts for text in review]
    warnings = cautions(run, [Example.from_text(text) for text in spread_sample(texts)])
    for warning in warnings:
        note(warning)
    matcher = matcher_for(run)  # first, so that a failed download wastes no time
    try:
        with progress_bar() as bar:
            reading = partial(bar.advance, bar.add_task("Reading the reviews", total=len(texts)))
            analysis = Analysis.of(texts, analyser, reading)
            matching = partial(bar.advance, bar.add_task("Finding the topics", total=len(texts)))
            topics = named or suggest_topics(analysis.sample(), matcher)
            mentions = Mentions.of(sheet, analysis.answers(topics, matcher, matching))
    finally:
        trim()
    if topics and not named:
        note(f'No topics were given, so these were suggested: --topics "{as_line(topics)}"')
    return mentions, Making(run, matcher.name, topics, not named, finder, cautions=warnings)
