"""Which of a study's trials are still to do, how long they will take, and doing them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import count
from typing import Any, NamedTuple

from torch import nn

from absalab.analysis.loss_names import loss_title
from absalab.data.corpora import Corpus, open_corpus
from absalab.errors import AbsaError, OutOfMemoryError, unknown
from absalab.models.core.registry import find_recipe
from absalab.models.core.settings import Training
from absalab.nn.devices import choose_device, describe
from absalab.nn.loss_registry import ignored_settings, source_hashes
from absalab.studies.arms import LossModules
from absalab.studies.declaration import Setup
from absalab.studies.measuring import PendingTrial, carry_out, hash_contents, request_of
from absalab.studies.scopes import WantedTrials
from absalab.studies.trials import SHIPPED, Trial, read_trials, users_folder
from absalab.training.jobs import duration, time_steps
from absalab.training.plan import configure
from absalab.workers import open_workers

_COSTLESS = Training.model_fields.keys() - {"steps", "epochs", "batch", "precision", "capture", "data_share"}


def outstanding(
    wanted: Iterable[WantedTrials], device: str | None = None, modules: LossModules | None = None
) -> list[PendingTrial]:
    """Leaves out what any study has trained before, on the same sentences and with the same settings."""
    stored = read_trials(users_folder())
    pending: dict[str, PendingTrial] = {}
    loss_sources = cache(source_hashes)

    @cache
    def opened(name: str) -> tuple[Corpus, str]:
        corpus = open_corpus(name).in_memory()
        return corpus, hash_contents(corpus)

    for setup, seeds, measures in wanted:
        names = (*setup.data, setup.test)
        corpora = {name: opened(name)[0] for name in names}
        contents = {name: opened(name)[1] for name in names}
        loss = (modules or {}).get(str(setup.settings.get("loss")))
        settings = full_settings(setup, loss)
        contents |= loss_sources(settings["loss"])
        done = {
            trial.seed
            for trial in stored
            if trial.is_of(setup)
            and trial.has_measures(setup.test, measures)
            and contents.items() <= trial.contents.items()
            and find_recipe(setup.recipe).completed(trial.settings) == settings
        }
        for seed in sorted(set(range(seeds)) - done):
            identity = repr((setup._replace(settings=settings), seed))
            trial = pending.get(identity) or PendingTrial(
                setup, seed, corpora, contents, device=device, loss=loss
            )
            pending[identity] = replace(trial, needed_measures=trial.needed_measures | measures)
    return list(pending.values())


def full_settings(setup: Setup, loss: nn.Module | None = None) -> dict[str, Any]:
    """The preset's too, as a trial stores them."""
    settings = configure(request_of(setup, loss))[1].model_dump()
    if loss is not None:
        settings["loss"] = setup.settings["loss"]  # two modules may be of one class
    for key, value in setup.settings.items():
        if value != settings[key]:
            raise AbsaError(f"Write the setting {key} as {settings[key]!r}, not as {value!r}.")
    return settings


def setting_warnings(wanted: Iterable[WantedTrials]) -> list[str]:
    """For each setting that the study gives, and that the loss of none of its arms reads."""
    given, read = set[str](), set[str]()
    for setup, _, _ in wanted:
        loss = setup.settings.get("loss") or full_settings(setup)["loss"]
        given |= setup.settings.keys()
        read |= setup.settings.keys() - ignored_settings(str(loss))
    return [
        f"The setting {name} has no effect with the loss that it is given with."
        for name in sorted(given - read)
    ]


def forecast(pending: Sequence[PendingTrial], scheduler: str | None = None) -> str:
    if not pending:
        return "Every run has been trained already."
    if scheduler:  # the device that was named is the workers', which this machine may lack
        pending = [replace(trial, device=None) for trial in pending]
    time = duration(estimate_seconds(pending))
    return f"Runs to train: {len(pending)}. One at a time, on this machine, that is about {time}."


def estimate_seconds(pending: Sequence[PendingTrial]) -> float:
    """One after another: from like trials on like hardware, or else from a few real steps."""
    stored = [*read_trials(SHIPPED), *read_trials(users_folder())]
    seconds: dict[str, float] = {}
    for trial in pending:
        cost = _cost_key(trial.setup)
        if cost not in seconds:
            hardware = describe(choose_device(trial.device))
            alike = [
                done for done in stored if done.is_of(trial.setup) and done.hardware.startswith(hardware)
            ]
            seconds[cost] = alike[-1].seconds if alike else _timed(trial)
    return sum(seconds[_cost_key(trial.setup)] for trial in pending)


class TrainingOutcome(NamedTuple):
    unstored: list[Trial]  # those under a loss module: nothing would show that its code has changed since
    failures: list[AbsaError]


def train(
    pending: Sequence[PendingTrial], tell: Callable[[str], None], jobs: int = 1, scheduler: str | None = None
) -> TrainingOutcome:
    """Stores each trial as it ends. A trial that fails does not stop the others.

    Trials under a loss module come first, and a fault in its code stops them all. They run in this process,
    which may be the only one that knows the module's class. So does a single job.
    """
    numbers = count(1)

    def tell_numbered(outcome: str) -> None:
        tell(f"{next(numbers)} of {len(pending)} {outcome}")

    unstored, failures = _train_under_modules([a for a in pending if a.loss is not None], tell_numbered)
    storable = [asked for asked in pending if asked.loss is None]
    if not storable or (jobs == 1 and not scheduler):
        results = ((asked, partial(carry_out, asked)) for asked in storable)
        return TrainingOutcome(unstored, failures + _store(results, tell_numbered))
    with open_workers(jobs, scheduler) as workers:
        futures = {workers.submit(carry_out, asked): asked for asked in storable}
        ended = (
            (futures[future], partial(workers.result, future)) for future in workers.as_completed(futures)
        )
        return TrainingOutcome(unstored, failures + _store(ended, tell_numbered))


def require_no_failure(failures: Sequence[AbsaError], pending: Sequence[PendingTrial]) -> None:
    if failures:
        counted = f"{len(failures)} of the {len(pending)} runs failed. The others are kept."
        raise AbsaError(f"{counted} The first said: {failures[0]}")


def _train_under_modules(pending: Sequence[PendingTrial], tell: Callable[[str], None]) -> TrainingOutcome:
    outcome = TrainingOutcome([], [])
    for asked in pending:
        title = f"{loss_title(str(asked.setup.settings['loss']))} on {asked.setup.data[0]}, seed {asked.seed}"
        try:
            trial = carry_out(asked)
        except OutOfMemoryError as error:
            outcome.failures.append(_without_traceback(error))
            tell(f"failed: {title}: {error}")
        else:
            outcome.unstored.append(trial)
            tell(f"{trial.state}: {title}")
    return outcome


def _store(
    results: Iterable[tuple[PendingTrial, Callable[[], Trial]]], tell: Callable[[str], None]
) -> list[AbsaError]:
    failures = []
    for asked, result in results:
        try:
            trial = result()
        except AbsaError as error:
            failures.append(_without_traceback(error))
            tell(f"failed: {asked.request.command()}: {error}")
        else:
            trial.save()
            tell(f"{trial.state}: {trial.command}")
            _require_measures(trial, asked)
    return failures


def _without_traceback(error: AbsaError) -> AbsaError:
    """A traceback would keep the failed model in memory for the rest of the study."""
    return AbsaError(str(error))


def _require_measures(trial: Trial, asked: PendingTrial) -> None:
    """Only a trained run shows which measures it has. A wrong name stops the study at its first trial."""
    known = trial.measures[asked.setup.test]
    missing = asked.needed_measures - known.keys()
    if missing:
        raise unknown(f"measure of {trial.recipe}", min(missing), known)


def _timed(trial: PendingTrial) -> float:
    parts = trial.parts()
    try:
        return len(parts) * time_steps(parts[0].plan())
    except OutOfMemoryError:  # the trial will fail as quickly, and say so, while the others go on
        return 0


def _cost_key(setup: Setup) -> str:
    costly = {key: value for key, value in setup.settings.items() if key not in _COSTLESS}
    return repr(setup._replace(settings=costly))
