"""`absalab train` and `absalab resume`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from absalab.cli.output import PRESET_HELP, Device, note, progress_bar
from absalab.cli.reading import (
    ColumnOption,
    CompleteOption,
    EncodingOption,
    HeaderOption,
    LabelOption,
    SheetOption,
    show_receipt,
)
from absalab.data.mapping import Mapping
from absalab.errors import AbsaError
from absalab.runs.run import Run
from absalab.runs.store import open_run

if TYPE_CHECKING:
    from absalab.training.session import Progress


def train(
    recipe: Annotated[str, typer.Argument(help="The kind of model. `absalab recipes` lists them.")],
    data: Annotated[
        list[str],
        typer.Option(
            help="Labelled data: a corpus's name such as sample, a file or a folder. May be repeated."
        ),
    ],
    settings: Annotated[
        list[str] | None,
        typer.Argument(metavar="[KEY=VALUE]...", show_default=False, help="Settings, such as steps=200."),
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="The new run's name. By default, from the recipe and data.")
    ] = None,
    parent: Annotated[str | None, typer.Option("--from", help="Start from this run's weights.")] = None,
    preset: Annotated[str, typer.Option(help=PRESET_HELP)] = "quick",
    encoder: Annotated[
        str | None, typer.Option(help="The pretrained model to build on: a Hugging Face name or a folder.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Fixes the random choices, so that a run can be repeated.")] = 0,
    device: Device = None,
    column: ColumnOption = None,
    label: LabelOption = None,
    sheet: SheetOption = None,
    header: HeaderOption = None,
    encoding: EncodingOption = None,
    complete: CompleteOption = False,
) -> None:
    """Train a model, and store it as a run."""
    from absalab.training import session
    from absalab.training.plan import Request, make_plan, setting_warnings

    changes = _parse_settings(settings or []) | ({"encoder": encoder} if encoder else {})
    request = Request(
        recipe,
        data,
        name,
        parent,
        preset,
        seed,
        device,
        changes,
        Mapping.from_options(column, label, sheet, header, encoding, complete),
    )
    request.run_name()  # a name that is taken is refused before any data is read
    plan = make_plan(request)
    for warning in setting_warnings(request, plan.settings):
        note(warning)
    for corpus in plan.corpora:
        for reading in corpus.readings().values():
            show_receipt(reading.receipt)

    _report(lambda progress: session.train(plan, progress))


def resume(
    run: Annotated[str, typer.Argument(help="The run's name. `absalab runs` lists them.")],
    device: Device = None,
) -> None:
    """Continue training a run that was interrupted, was cancelled or failed."""
    from absalab.training import session

    _report(lambda progress: session.resume(open_run(run), progress, device))


def _report(work: Callable[["Progress"], Run]) -> None:
    from absalab.training.splits import counts_in_words

    with progress_bar() as bar:
        task = bar.add_task("Training", total=None)
        run = work(lambda step, total: bar.update(task, completed=step.step, total=total))
    note(counts_in_words(run.info.sentences))
    for warning in run.info.warnings:
        note(warning)
    print(f"{run.name}: {run.state} after {run.info.seconds:.0f} s. {run.headline()}")
    if not run.can_answer:
        raise typer.Exit(1)


def _parse_settings(pairs: list[str]) -> dict[str, str | None]:
    for pair in pairs:
        if "=" not in pair:
            raise AbsaError(f"{pair!r} is not a setting: write KEY=VALUE, such as steps=200.")
    split = [pair.split("=", 1) for pair in pairs]
    return {key: None if value.lower() == "none" else value for key, value in split}
