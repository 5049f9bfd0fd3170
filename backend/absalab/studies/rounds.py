"""A study's two rounds of training. Only one with `search_seeds` has a second, for its search's winners."""

from collections.abc import Callable, Sequence

from absalab.studies import running
from absalab.studies.arms import LossModules
from absalab.studies.running import TrainingOutcome
from absalab.studies.scopes import Scope, WantedTrials
from absalab.studies.trials import read_trials, users_folder


class Rounds:
    def __init__(
        self, scopes: Sequence[Scope], device: str | None = None, modules: LossModules | None = None
    ) -> None:
        self._scopes, self._device = scopes, device
        self.wanted = [wanted for scope in scopes for wanted in scope.wanted()]
        self._first = running.outstanding(self.wanted, device, modules)
        later = self._wanted_later(guessing=True)
        self.foreseen = running.outstanding([*self.wanted, *later], device, modules) if later else self._first

    def train(
        self, tell: Callable[[str], None], jobs: int = 1, scheduler: str | None = None
    ) -> TrainingOutcome:
        unstored, failures = running.train(self._first, tell, jobs, scheduler)
        second = running.outstanding(self._wanted_later(guessing=False), self._device)
        if second:
            tell(f"The search is over. Runs to train with the settings that it chose: {len(second)}.")
            failures += running.train(second, tell, jobs, scheduler).failures
        return TrainingOutcome(unstored, failures)

    def _wanted_later(self, guessing: bool) -> list[WantedTrials]:
        searching = [scope for scope in self._scopes if scope.study.search_seeds]
        trials = read_trials(users_folder()) if searching else []
        return [wanted for scope in searching for wanted in scope.wanted_of_winners(trials, guessing)]
