"""`absalab study` and `absalab claims`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from absalab.cli.output import AsJson, Device, Scheduler, note, print_json, print_table
from absalab.errors import AbsaError, unknown

if TYPE_CHECKING:
    import pandas as pd

    from absalab.studies.declaration import Setup, Study
    from absalab.studies.trials import Trial

_SAID_ABOVE = ["claim", "contrast", "by_seed", "preset"]


class _Part(NamedTuple):
    """A whole study, or what one of its claims needs."""

    study: "Study"
    claim: str | None = None

    def setups(self, data: Sequence[str] | None, preset: str) -> list["Setup"]:
        needed = self.study.arms_of(self.claim) if self.claim else set(self.study.arms)
        cells = [cell for name in data or self.study.data for cell in self.study.cells(name, preset)]
        return [setup for cell in cells if {cell.arm, cell.name} & needed for setup in cell.candidates]


def study(
    name: Annotated[str, typer.Argument(help="A study, a TOML file, a claim, `claims` or `all`.")],
    preset: Annotated[str, typer.Option(help="quick or paper.")] = "quick",
    seeds: Annotated[
        int | None, typer.Option(min=1, max=1000, help="In place of the study's number.")
    ] = None,
    data: Annotated[list[str] | None, typer.Option(help="In place of the study's. May be repeated.")] = None,
    jobs: Annotated[int, typer.Option(min=1, max=256, help="Runs at once, on this machine.")] = 1,
    scheduler: Scheduler = None,
    device: Device = None,
    estimate: Annotated[bool, typer.Option("--estimate", help="Only say how long it would take.")] = False,
) -> None:
    """Train a grid of runs and judge its claims. Run it again to go on where it stopped."""
    parts = _parts(name)

    from absalab.studies import running
    from absalab.studies.trials import Trial, own_folder, read_trials
    from absalab.training.jobs import duration
    from absalab.workers import open_workers

    wanted = [(setup, seeds or part.study.seeds) for part in parts for setup in part.setups(data, preset)]
    orders, failed = running.outstanding(wanted, device), 0
    if orders:
        time = duration(running.estimate_seconds(orders))
        note(f"Runs to train: {len(orders)}. One at a time, on this machine, that is about {time}.")
    else:
        note("Every run has been trained already.")
    if estimate:
        return
    with open_workers(jobs, scheduler) as workers:
        for number, ended in enumerate(running.run(orders, workers), start=1):
            failed += not isinstance(ended, Trial)
            said = f"{ended.state}: {ended.command}" if isinstance(ended, Trial) else f"failed: {ended}"
            note(f"{number} of {len(orders)} {said}")
    trials = read_trials(own_folder())
    for part in parts:
        _print_findings(part, data or part.study.data, preset, trials)
    if failed:
        raise AbsaError(f"{failed} of the {len(orders)} runs failed. The others are kept.")


def claims(as_json: AsJson = False) -> None:
    """List the papers' claims, with the verdict on each."""
    from absalab.studies.claims import all_reports, read_sources, table

    reports = all_reports(read_sources())
    if as_json:
        print_json([report.summary() for report in reports])
    else:
        _print_frame(table(reports).drop(columns=["by_seed", "data", "encoder"]))


def _parts(name: str) -> list[_Part]:
    from absalab.studies.declaration import claim_homes, read_study, studies

    choices = {own: [_Part(declared)] for own, declared in studies().items()}
    of_claims = {claim: [_Part(studies()[home], claim)] for claim, home in claim_homes().items()}
    groups = {"all": choices, "claims": of_claims}
    choices = choices | of_claims | {key: [part for (part,) in own.values()] for key, own in groups.items()}
    if known := choices.get(name.lower()) or choices.get(name.upper()):
        return known
    if Path(name).suffix or Path(name).is_file():
        return [_Part(read_study(Path(name)))]
    raise unknown("study", name, choices)


def _print_findings(part: _Part, data: Sequence[str], preset: str, trials: Sequence["Trial"]) -> None:
    from absalab.studies import claims
    from absalab.studies.findings import Findings

    for name in [] if part.claim else data:
        print(f"\n{part.study.title}: {name}, {preset}")
        _print_frame(Findings(part.study, name, preset, trials).table())
    for claim in [part.claim] if part.claim else part.study.claims:
        report = claims.report(part.study, claim, {claims.OWN: trials}, data, preset)
        print(f"\n{claim}: {report.says}")
        for judgement in filter(lambda judgement: judgement.data, report.judgements):
            print(f"\n{judgement.contrast.says}: {judgement.in_words()}")
            _print_frame(claims.table_by_data(report, judgement).drop(columns=_SAID_ABOVE))


def _print_frame(frame: "pd.DataFrame") -> None:
    from absalab.analysis.tables import as_text

    print_table(list(frame.columns), as_text(frame).to_numpy().tolist())
