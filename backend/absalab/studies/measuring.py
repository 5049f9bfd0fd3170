"""Carrying out one trial. It needs nothing from this machine's disk but the starters, and leaves nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

from torch import nn

from absalab.analysis.gradient_summary import gradient_summary
from absalab.analysis.loss_names import loss_title
from absalab.data.corpora import Corpus
from absalab.data.jsonl import hashed_line
from absalab.errors import AbsaError
from absalab.hardware import explaining_no_memory
from absalab.inference.predictor import Predictor
from absalab.models.core.answers import require_labels, scored_tasks
from absalab.models.core.registry import find_recipe
from absalab.nn.devices import release_gpu_memory
from absalab.runs.records import read_histograms, recorded_tasks
from absalab.runs.run import Run
from absalab.studies.declaration import Setup
from absalab.studies.folds import join_folds, split_into_folds
from absalab.studies.measures import measure_sentences, scored_sentences
from absalab.studies.trials import Trial, pack_keys
from absalab.tasks.tagging import Tagging
from absalab.training import session
from absalab.training.plan import Plan, Request, make_plan

_SEEDED = Lock()  # torch has one random generator a process, and a cluster's worker may have several threads


@dataclass(frozen=True)
class PendingTrial:
    """A trial that is still to be trained, with all that a worker needs for it."""

    setup: Setup
    seed: int
    corpora: Mapping[str, Corpus]  # in memory, under the setup's names for them
    contents: Mapping[str, str]  # a hash of each, taken before any is dealt into folds
    needed_measures: frozenset[str] = frozenset()
    device: str | None = None
    loss: nn.Module | None = None  # the module that the `loss` setting stands for, if it names none

    @property
    def request(self) -> Request:
        return replace(request_of(self.setup, self.loss), seed=self.seed, device=self.device)

    def parts(self) -> list["PendingTrial"]:
        """One for each run to train: itself, or under cross-validation one for each fold."""
        if not self.setup.folds:
            return [self]
        name = self.setup.test
        folds = split_into_folds(self.corpora[name], self.setup.folds)
        return [replace(self, corpora={**self.corpora, name: fold}) for fold in folds]

    def plan(self) -> Plan:
        plan = make_plan(self.request, [self.corpora[name] for name in self.setup.data])
        tested = self.corpora[self.setup.test].examples("test")
        require_labels(plan.model, tested, f"The test split of {self.setup.test}")
        is_transfer = self.setup.test not in self.setup.data
        if is_transfer and any(example.overlap_key in plan.seen for example in tested):
            raise AbsaError(f"{self.setup.data[0]} holds test sentences of {self.setup.test}.")
        # A trial needs no probe sentences, and scores the test set itself.
        return replace(plan, probe=[], splits=replace(plan.splits, tests={}))


def request_of(setup: Setup, loss: nn.Module | None = None) -> Request:
    return Request(setup.recipe, setup.data, preset=setup.preset, settings=setup.settings, loss=loss)


def carry_out(pending: PendingTrial) -> Trial:
    trials = []
    for part in pending.parts():
        with _SEEDED, TemporaryDirectory() as scratch:
            release_gpu_memory()
            run = session.train(part.plan(), folder=Path(scratch, "run"))
            with explaining_no_memory("The run had trained, and was being scored. Choose a smaller encoder."):
                trials.append(measure(run, part))
    return join_folds(trials) if pending.setup.folds else trials[0]


def measure(run: Run, pending: PendingTrial) -> Trial:
    info, setup = run.info, pending.setup
    if not run.can_answer:
        made_by = f"`{info.command}`" if info.command else f"The loss {loss_title(info.settings['loss'])}"
        raise AbsaError(f"{made_by} left no weights. {' '.join(info.warnings)}")
    predictor = Predictor(run, pending.device)
    trained_on = pending.corpora[setup.data[0]]
    tested = [name for name in sorted({setup.data[0], setup.test}) if "test" in pending.corpora[name].splits]
    sentences = {name: scored_sentences(predictor, pending.corpora[name]) for name in tested}
    tests = {name: measure_sentences(predictor, sentences[name], trained_on) for name in tested}
    headline = next(iter(tests[setup.test]))
    tested_task = scored_tasks(predictor.model, sentences[setup.test])[0]
    on_dev = info.metrics.get("dev", {})  # only the first task's scores go without their task's name
    preset = find_recipe(info.recipe).configure(info.preset).model_dump()
    epochs = run.table("epochs").set_index("step")
    return Trial(
        **info.model_dump(include={"command", "recipe", "preset", "seed", "hardware", "versions"}),
        settings=info.settings if pending.loss is None else info.settings | {"loss": setup.settings["loss"]},
        data=setup.data,
        changed=[key for key, value in setup.settings.items() if value != preset[key]],
        contents=dict(pending.contents),
        state=run.state,
        seconds=min(info.seconds, info.processor_seconds),
        headline=headline,
        dev=on_dev.get(f"{tested_task.name}_{headline}", on_dev.get(headline, 0)),
        epochs=epochs.dropna(axis=1).round(4).to_dict("list"),
        measures={test: {name: found.tolist() for name, found in tests[test].items()} for test in tests},
        sentences={test: pack_keys(e.overlap_key for e in sentences[test]) for test in tests},
        gradients=_gradients(run),
    )


def hash_contents(corpus: Corpus) -> str:
    lines = [hashed_line(example) for split in corpus.splits for example in corpus.examples(split)]
    return blake2b("\n".join(lines).encode(errors="surrogatepass"), digest_size=8).hexdigest()


def _gradients(run: Run) -> dict[str, list[Any]]:
    if Tagging.name not in recorded_tasks(run):
        return {}
    settings = run.info.settings
    gamma = settings["gamma"] if settings["loss"] == "focal" else None
    return dict(gradient_summary(read_histograms(run, Tagging.name), gamma).round(4).to_dict("list"))
