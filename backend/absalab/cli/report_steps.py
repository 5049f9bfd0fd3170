"""The steps of `absalab report`, with their notes and progress bars. Only the last needs a model."""

from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

from absalab.cli.output import note, progress_bar
from absalab.cli.reading import show_receipt
from absalab.data.example import Example
from absalab.data.mapping import Mapping
from absalab.data.readers import load
from absalab.data.receipt import quoted
from absalab.data.reviews import open_reviews
from absalab.errors import AbsaError
from absalab.hardware import wanted_device
from absalab.inference.default import best_analyser
from absalab.inference.pipeline import Pipeline
from absalab.report import cache
from absalab.report.analysing import Analyser, Analysis
from absalab.report.content import Making
from absalab.report.dates import Order, Period
from absalab.report.grouping import Grouping, column_kinds, group_by, usual_columns
from absalab.report.mentions import Mentions
from absalab.report.sheet import Sheet
from absalab.runs.store import DEFAULT_RUN, open_run
from absalab.topics.matcher import matcher_for
from absalab.topics.naming import Topics, as_line
from absalab.topics.suggesting import spread_sample, suggest_topics

_OFFERED_COLUMNS = 8


def read(file: Path, mapping: Mapping) -> Sheet:
    reviews = open_reviews(load(file), file.name, mapping)
    with progress_bar() as bar:
        sheet = Sheet.of(reviews, bar.track(reviews.read(), description="Opening the file"))
    show_receipt(reviews.receipt)
    return sheet


def group(sheet: Sheet, by: list[str], every: Period | None, order: Order | None) -> list[Grouping]:
    columns = list(dict.fromkeys(map(sheet.column_named, by)))
    if not by:
        kinds = column_kinds(sheet)
        columns = usual_columns(kinds)
        if others := [quoted(name) for name in kinds if name not in columns]:
            note(f"With --by COLUMN you can break the counts down by {', '.join(others[:_OFFERED_COLUMNS])}.")
    groupings = [group_by(sheet, column, every, order) for column in columns]
    if every and not any(grouping.period for grouping in groupings):
        raise AbsaError("--every needs a column of dates; name one with --by COLUMN.")
    for grouping in groupings:
        for message in grouping.notes:
            note(f"{grouping.title}: {message}")
    return groupings


def open_pipeline(run: str | None, extractor: str | None, device: str | None) -> Pipeline:
    """It has an extractor just if its run needs one."""
    wanted_device(device)  # refuses a wrong name, even if every answer is cached
    pipeline = Pipeline.named(run or best_analyser(note), extractor, device)
    pipeline.run.require_weights()
    finder = (pipeline.extractor or open_run(DEFAULT_RUN)) if pipeline.abilities.needs_terms else None
    return replace(pipeline, extractor=finder)


def analyse(sheet: Sheet, named: Topics, pipeline: Pipeline, fast: bool) -> tuple[Mentions, Making]:
    texts = [text for review in sheet.texts for text in review]
    cautions = pipeline.cautions([Example.from_text(text) for text in spread_sample(texts)])
    for caution in cautions:
        note(caution)
    matcher = matcher_for(pipeline.run)  # first, so that a download that fails wastes no time
    runs = [run.identity for run in (pipeline.run, pipeline.extractor) if run]
    analyser = Analyser((version("absalab"), runs, fast), partial(pipeline.annotate, fast=fast))
    try:
        with progress_bar() as bar:
            reading = partial(bar.advance, bar.add_task("Reading the reviews", total=len(texts)))
            analysis = Analysis.of(texts, analyser, reading)
            matching = partial(bar.advance, bar.add_task("Finding the topics", total=len(texts)))
            topics = named or suggest_topics(analysis.sample(), matcher)
            mentions = Mentions.of(sheet, analysis.answers(topics, matcher, matching))
    finally:
        cache.trim()
    if topics and not named:
        note(f'No topics were given, so these were suggested: --topics "{as_line(topics)}"')
    return mentions, Making(
        pipeline.run, matcher.name, topics, not named, pipeline.extractor, cautions=cautions
    )
