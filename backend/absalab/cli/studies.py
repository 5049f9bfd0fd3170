"""`absalab study` and `absalab claims`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from absalab.cli.output import PRESET_HELP, AsJson, Device, Scheduler, note, print_json, print_table

if TYPE_CHECKING:
    import pandas as pd

    from absalab.studies.scopes import Scope
    from absalab.studies.trials import Trial

_SAID_ABOVE = ["claim", "contrast", "by_seed", "preset"]


def study(
    name: Annotated[
        str,
        typer.Argument(
            help="A study's name, a TOML file of your own, a claim such as G2, `claims` for every claim, "
            "or `all` for every study."
        ),
    ],
    preset: Annotated[str, typer.Option(help=PRESET_HELP)] = "quick",
    seeds: Annotated[
        int | None,
        typer.Option(min=1, max=1000, help="How many seeds to train with. By default, the study says."),
    ] = None,
    data: Annotated[
        list[str] | None, typer.Option(help="Train on this data, not the study's own. May be repeated.")
    ] = None,
    jobs: Annotated[
        int, typer.Option(min=1, max=256, help="How many runs to train at once on this machine.")
    ] = 1,
    scheduler: Scheduler = None,
    device: Device = None,
    estimate: Annotated[bool, typer.Option("--estimate", help="Only say how long it would take.")] = False,
) -> None:
    """Compare models over several seeds, to test a claim. Run it again to continue where it stopped."""
    from absalab.studies.scopes import find_scopes

    scopes = [
        replace(scope, preset=preset, seeds=seeds, other_data=data or ()) for scope in find_scopes(name)
    ]

    from absalab.studies import running
    from absalab.studies.rounds import Rounds
    from absalab.studies.trials import read_trials, users_folder

    rounds = Rounds(scopes, device)
    note(running.forecast(rounds.foreseen, scheduler))
    if estimate:
        return
    failures = rounds.train(note, jobs, scheduler).failures
    trials = read_trials(users_folder())
    for scope in scopes:
        _print_findings(scope, trials)
    running.require_no_failure(failures, rounds.foreseen)


def claims(as_json: AsJson = False) -> None:
    """List the papers' claims, with the verdict on each."""
    from absalab.studies.claims import all_reports, read_sources, table

    reports = all_reports(read_sources())
    if as_json:
        print_json([report.summary() for report in reports])
    else:
        _print_frame(table(reports).drop(columns=["by_seed", "data", "encoder"]))


def _print_findings(scope: "Scope", trials: Sequence["Trial"]) -> None:
    from absalab.studies.claims import table_by_data

    for findings in [] if scope.claim else scope.findings(trials):
        print(f"\n{scope.study.title}: {findings.data}, {scope.preset}")
        _print_frame(findings.table())
    for report in scope.reports(trials):
        print(f"\n{report.name}: {report.says}")
        for judgement in filter(lambda judgement: judgement.data, report.judgements):
            print(f"\n{judgement.finding()}")
            _print_frame(table_by_data(report, judgement).drop(columns=_SAID_ABOVE))


def _print_frame(frame: "pd.DataFrame") -> None:
    from absalab.analysis.tables import as_text

    print_table(list(frame.columns), as_text(frame).to_numpy().tolist())
