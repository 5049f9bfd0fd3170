"""Running studies and reading verdicts from Python."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

from absalab.api.arguments import Choices, Data, mapping_of, telling
from absalab.api.training import data_parts, stored_name
from absalab.errors import AbsaError

if TYPE_CHECKING:
    import pandas as pd

    from absalab.studies.arms import LossModules
    from absalab.studies.claims import ClaimReport
    from absalab.studies.scopes import Scope
    from absalab.studies.trials import Trial


class StudyResult:
    """What a study found. `scores` has a row for each arm and data set, and `verdicts` for each contrast."""

    def __init__(self, scopes: Sequence["Scope"], trials: Sequence["Trial"]) -> None:
        import pandas as pd

        self._reports = [report for scope in scopes for report in scope.reports(trials)]
        self.scores = pd.concat([scope.scores(trials) for scope in scopes], ignore_index=True)
        self.verdicts = _verdicts(self._reports)

    def __repr__(self) -> str:
        return "\n".join(report.in_words() for report in self._reports) or str(self.scores)


def reports_of(result: StudyResult) -> list["ClaimReport"]:
    return result._reports


def study(
    name: str | PathLike[str] | None = None,
    *,
    arms: Mapping[str, Mapping[str, Any]] | None = None,
    data: Data | Sequence[Data] | None = None,
    preset: str = "quick",
    seeds: int | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    device: str | None = None,
    **settings: Any,
) -> StudyResult:
    """Train each arm with several seeds on each data set, and judge the claims.

    `name` is a shipped study or claim, or a TOML file. Or give `arms`, each a dictionary of settings, in
    which `loss` may be a torch module; each is then judged against the first, and all share `settings`.
    What was trained before is not trained again, except under a module, whose code may have changed.
    """
    from absalab.studies import running
    from absalab.studies.rounds import Rounds
    from absalab.studies.trials import read_trials, users_folder
    from absalab.training.random_state import keeping_random_state

    with keeping_random_state():
        with telling() as notes:
            _require_count("jobs", jobs, most=256)
            if seeds is not None:
                _require_count("seeds", seeds, most=1000)
            scopes, modules = _scopes(name, arms, data, settings)
            scopes = [replace(scope, preset=preset, seeds=seeds) for scope in scopes]
            rounds = Rounds(scopes, device, modules)
            notes += running.setting_warnings(rounds.wanted)
        _tell(running.forecast(rounds.foreseen, scheduler))
        unstored, failures = rounds.train(_tell, jobs, scheduler)
    running.require_no_failure(failures, rounds.foreseen)
    return StudyResult(scopes, [*read_trials(users_folder()), *unstored])


def claims() -> "pd.DataFrame":
    """The papers' claims, with a row for each contrast that decides one. Nothing is trained."""
    from absalab.studies.claims import all_reports, read_sources

    return _verdicts(all_reports(read_sources()))


def _scopes(
    name: str | PathLike[str] | None,
    arms: Mapping[str, Mapping[str, Any]] | None,
    data: Data | Sequence[Data] | None,
    settings: dict[str, Any],
) -> tuple[list["Scope"], "LossModules"]:
    from absalab.studies.arms import study_of_arms
    from absalab.studies.scopes import Scope, find_scopes

    is_named = isinstance(name, str | PathLike) and arms is None
    if not is_named and (name is not None or arms is None):
        raise AbsaError("Give either a study's name or file, or arms={NAME: SETTINGS}.")
    for choice in settings.keys() & Choices.__annotations__.keys():
        raise AbsaError(f"A study takes no {choice}. Give it data=absalab.read(..., {choice}=...).")
    if is_named and settings:
        raise AbsaError(f"A declared study has its own settings, so {min(settings)} cannot be set.")
    parts = [] if data is None else data_parts(data)
    data_names = list(dict.fromkeys(stored_name(part, mapping_of({})) for part in parts))
    if name is not None:
        return [replace(scope, other_data=data_names) for scope in find_scopes(fspath(name))], {}
    declared, modules = study_of_arms(arms or {}, data_names, settings)
    return [Scope(declared)], modules


def _require_count(argument: str, count: object, most: int) -> None:
    if not isinstance(count, int) or not 1 <= count <= most:
        raise AbsaError(f"{argument} must be a whole number from 1 to {most}, not {count!r}.")


def _verdicts(reports: Sequence["ClaimReport"]) -> "pd.DataFrame":
    from absalab.studies.claims import table

    findings = [judgement.in_words() for report in reports for judgement in report.deciding]
    verdicts = table(reports)
    return verdicts.assign(settled=verdicts.settled == "yes", in_words=findings)


def _tell(progress: str) -> None:
    print(progress, file=sys.stderr)
