"""`absalab report`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from absalab.cli.output import Device, Extractor, Fast, note
from absalab.cli.reading import ColumnOption, EncodingOption, HeaderOption, SheetOption
from absalab.cli.topics import TopicsOption
from absalab.report.dates import Order, Period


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
    fast: Fast = False,
) -> None:
    """Write what a file's reviews praise and criticise, and what has changed, as one file."""
    from absalab.cli import report_steps as steps
    from absalab.data.mapping import Mapping
    from absalab.data.writers import require_writable, save
    from absalab.report import formats, wording
    from absalab.report.content import Report
    from absalab.report.grouping import rating_in
    from absalab.topics.naming import topics_from

    format = formats.format_of(out)
    require_writable(out, [file])
    named_topics = () if topics is None else topics_from(topics)
    reviews = steps.read(file, Mapping.from_options(column, None, sheet, header, encoding))
    groupings = steps.group(reviews, by or [], every, dates)
    pipeline = steps.open_pipeline(run, extractor, device)
    mentions, making = steps.analyse(reviews, named_topics, pipeline, fast)
    made = Report.of(reviews, mentions, making, groupings, rating_in(reviews))
    notes = save(out, partial(format.write, made))
    print("\n".join(wording.findings(made)))
    for message in (*notes, f"Wrote {out}."):
        note(message)
