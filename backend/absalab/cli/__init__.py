"""The `absalab` command. Each command imports what it needs when it runs, so that help comes at once."""

import sys

import typer

from absalab.cli import (
    answering,
    dashboard,
    data,
    exporting,
    importing,
    listing,
    phrases,
    predicting,
    studies,
    training,
)
from absalab.errors import AbsaError, first_line

app = typer.Typer(
    help="Train, load and open up models of aspect-based sentiment analysis.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("app")(dashboard.serve)
app.command()(training.train)
app.command()(training.resume)
app.command()(predicting.predict)
app.command()(answering.evaluate)
app.command()(answering.inspect)
app.command()(phrases.phrases)
app.command()(listing.runs)
app.command()(exporting.export)
app.command("import")(importing.add)
app.command()(listing.recipes)
app.command()(studies.study)
app.command()(studies.claims)
app.add_typer(data.app, name="data")


def main() -> None:
    try:
        app(prog_name="absalab")
    except (AbsaError, OSError) as error:
        sys.exit(f"Error: {first_line(error)}")
