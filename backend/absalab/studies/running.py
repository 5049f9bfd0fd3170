"""Which of a study's trials are still to do, how long they will take, and doing them."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, as_completed
from functools import cache
from typing import Any

from absalab.data.corpora import Corpus, open_corpus
from absalab.errors import AbsaError
from absalab.models.core.registry import find_recipe
from absalab.models.core.settings import Training
from absalab.nn.devices import choose_device, describe
from absalab.studies.declaration import Setup
from absalab.studies.measuring import Order, carry_out, contents
from absalab.studies.trials import SHIPPED, Trial, own_folder, read_trials
from absalab.training.jobs import time_steps
from absalab.training.plan import configure

_COSTLESS = Training.model_fields.keys() - {"steps", "epochs", "batch", "precision", "capture", "data_share"}


def outstanding(wanted: Iterable[tuple[Setup, int]], device: str | None = None) -> list[Order]:
    """Each setup comes with its number of seeds.

    Leaves out what any study has trained before, on the same sentences and with the same settings.
    """
    done = read_trials(own_folder())
    orders: dict[str, Order] = {}

    @cache
    def opened(name: str) -> tuple[Corpus, str]:
        corpus = open_corpus(name).in_memory()
        return corpus, contents(corpus)

    for setup, seeds in wanted:
        names = (*setup.data, setup.test)
        corpora = {name: opened(name)[0] for name in names}
        hashes = {name: opened(name)[1] for name in names}
        settings = _settings(setup)
        have = {
            trial.seed
            for trial in done
            if trial.is_of(setup)
            and not trial.has_former_probes
            and hashes.items() <= trial.contents.items()
            and find_recipe(setup.recipe).completed(trial.settings) == settings
        }
        for seed in sorted(set(range(seeds)) - have):
            identity = repr((setup._replace(settings=settings), seed))
            orders.setdefault(identity, Order(setup, seed, corpora, device))
    return list(orders.values())


def estimate_seconds(orders: Sequence[Order]) -> float:
    """One after another: from like trials on like hardware, or else from a few real steps."""
    known = [*read_trials(SHIPPED), *read_trials(own_folder())]
    seconds: dict[str, float] = {}
    for order in orders:
        if (key := _cost_key(order.setup)) not in seconds:
            hardware = describe(choose_device(order.device))
            alike = [t.seconds for t in known if t.is_of(order.setup) and t.hardware.startswith(hardware)]
            seconds[key] = alike[-1] if alike else _timed(order)
    return sum(seconds[_cost_key(order.setup)] for order in orders)


def run(orders: Sequence[Order], workers: Executor) -> Iterator[Trial | AbsaError]:
    """Each trial is stored as it ends, and one that fails does not stop the others."""
    for future in as_completed([workers.submit(carry_out, order) for order in orders]):
        try:
            (trial := future.result()).save()
        except AbsaError as error:
            yield error
        else:
            yield trial


def _timed(order: Order) -> float:
    parts = order.parts()
    return len(parts) * time_steps(parts[0].plan())


def _cost_key(setup: Setup) -> str:
    return repr(setup._replace(settings={k: v for k, v in setup.settings.items() if k not in _COSTLESS}))


def _settings(setup: Setup) -> dict[str, Any]:
    settings = configure(Order(setup, 0, {}).request)[1].model_dump()
    for key, value in setup.settings.items():
        if value != settings[key]:
            raise AbsaError(f"Write the setting {key} as {settings[key]!r}, not as {value!r}.")
    return settings
