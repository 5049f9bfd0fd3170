"""The `absalab` command. Each command imports what it needs when it runs, so that help comes at once."""

import sys
from typing import Annotated

import typer

from absalab.cli import (
    answering,
    dashboard,
    data,
    doctor,
    exporting,
    importing,
    listing,
    phrases,
    predicting,
    reporting,
    studies,
    training,
)
from absalab.cli.output import write_any_character
from absalab.errors import AbsaError, first_line
from absalab.hardware import explaining_no_memory

app = typer.Typer(
    help="Find what reviews praise and criticise, and train and examine the models that do it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("app")(dashboard.serve)
app.command()(training.train)
app.command()(training.resume)
app.command()(predicting.predict)
app.command()(reporting.report)
app.command()(answering.evaluate)
app.command()(answering.inspect)
app.command()(phrases.phrases)
app.command()(listing.runs)
app.command()(exporting.export)
app.command("import")(importing.add)
app.command()(listing.recipes)
app.command()(studies.study)
app.command()(studies.claims)
app.command()(doctor.doctor)
app.add_typer(data.app, name="data")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"absalab {version('absalab')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    write_any_character()
    try:
        with explaining_no_memory("Choose a smaller run or another device, or close other programs."):
            # On Windows, Typer would otherwise expand a review's *, ?, $ and % as if it were a file's name.
            app(prog_name="absalab", windows_expand_args=False)
    except (AbsaError, OSError) as error:
        sys.exit(f"Error: {first_line(error)}")
    except ModuleNotFoundError as error:
        sys.exit(f"Error: {first_line(error)}. `absalab doctor` lists the libraries that are missing.")
