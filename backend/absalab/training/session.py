"""Carries out a plan: runs the loop, selects on dev, and leaves a run on disk."""

import math
import platform
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from time import monotonic
from typing import Any

import pandas as pd

from absalab.analysis.loss_names import is_module
from absalab.data.example import Example
from absalab.data.words import mostly_latin
from absalab.errors import AbsaError
from absalab.models.core.answers import answer, score, scored_tasks
from absalab.models.core.model import Model
from absalab.models.core.weights import restore, trained_weights
from absalab.nn.devices import describe
from absalab.nn.module_loss import LossError
from absalab.paths import patiently, remove_folder
from absalab.runs.info import RunInfo, TaskInfo
from absalab.runs.run import CHECKPOINT, Run
from absalab.runs.writer import RunWriter
from absalab.training.checkpoints import Best, load_checkpoint, save_checkpoint
from absalab.training.labels import fingerprint
from absalab.training.loop import Loop, Step
from absalab.training.plan import Plan, Request, make_plan
from absalab.training.watch import Probe, check

Progress = Callable[[Step, int], None]  # told each step, and how many there will be
_MOST_CHECKS = 40
_TRAIN_SAMPLE = 200
_TIME_FOR_CHECKPOINTS = 0.02  # at most, as a share of the run's
_LIBRARIES = ("absalab", "torch", "transformers")


def train(plan: Plan, progress: Progress = lambda step, total: None, folder: Path | None = None) -> Run:
    """The run goes among the user's runs, unless it is given a `folder` of its own."""
    with plan.explaining_no_memory():
        loop = plan.make_loop()
    writer = RunWriter(folder or plan.request.run_name(), _describe(plan, loop))
    try:
        with writer, plan.explaining_no_memory():
            _Session(plan, loop, writer).run(progress)
    except LossError:  # it has learnt nothing to keep, and the mended loss will want the name
        remove_folder(writer.folder)
        raise
    return Run.read(writer.folder)


def resume(run: Run, progress: Progress = lambda step, total: None, device: str | None = None) -> Run:
    """Goes on from the run's last checkpoint."""
    if is_module(run.info.settings.get("loss", "")):
        raise AbsaError(
            f"Run {run.name!r} cannot be resumed: its loss was a module, whose code is not stored."
        )
    if not run.can_resume:
        raise AbsaError(f"Run {run.name!r} is {run.state}, so there is nothing to resume.")
    plan = make_plan(Request.of(run, device), revision=run.info.encoder_revision)
    with plan.explaining_no_memory():
        loop = plan.make_loop()
    info = _describe(plan, loop).model_copy(update={"command": run.info.command})
    if info.fingerprint != run.info.fingerprint:
        raise AbsaError(f"The data of run {run.name!r} has changed since it began. Train a new run.")
    with RunWriter(run.folder, info, before=run.info) as writer, plan.explaining_no_memory():
        _Session(plan, loop, writer).run(progress)
    return Run.read(run.folder)


class _Session:
    def __init__(self, plan: Plan, loop: Loop, writer: RunWriter) -> None:
        self.plan, self.loop, self.writer = plan, loop, writer
        self.probe = Probe(loop, plan.probe)
        self.train_sample = _hard_labelled(plan)
        self.has_dev = bool(scored_tasks(plan.model, plan.splits.dev))
        self.history = load_checkpoint(writer.folder / CHECKPOINT, loop)
        self.warnings = list(writer.info.warnings)
        self._next_checkpoint = 0.0

    def run(self, progress: Progress) -> None:
        try:
            state = self._learn(progress)
        except LossError as error:
            if self.history.best is None:
                raise
            state = "collapsed"
            self.warnings.append(f"The run collapsed at step {len(self.history.steps) + 1}. {error}")
        self._write_curves()
        self.probe.save_records(self.writer)
        if not any(step.gradient_norm for step in self.history.steps):
            self.warnings.append("The run learnt nothing: the gradient of its loss was 0 at every step.")
        if self.history.best:
            self._write_weights(self.history.best)
            only_label = self._measure(self._calibrated(self.history.best))
            if only_label:
                state = "collapsed" if state == "finished" else state
                self.warnings.append(
                    f"The run collapsed: it predicts only {only_label}. "
                    "Try more steps, another lr, or a loss that gives rare labels more weight, "
                    "such as loss=weighted."
                )
        self.writer.update(state=state, warnings=self.warnings)
        if state != "cancelled":
            patiently(partial((self.writer.folder / CHECKPOINT).unlink, missing_ok=True))

    def _learn(self, progress: Progress) -> str:
        """Returns the state that the run ends in."""
        written = monotonic()
        checked = max((epoch["step"] for epoch in self.history.epochs), default=0)
        for step in self.loop.steps():
            self.history.steps.append(step)
            progress(step, self.loop.total)
            if not math.isfinite(step.loss + step.gradient_norm):
                self.warnings.append(
                    f"The run collapsed: its loss or gradient was not finite at step {step.step}. "
                    "Try a lower lr, or precision=float32."
                )
                return "collapsed"
            if self.writer.cancelled:
                return "cancelled"
            is_due = step.ends_epoch and step.step - checked >= self.loop.total // _MOST_CHECKS
            if is_due or step.step == self.loop.total:
                self._check(step)
                self._checkpoint()
                checked = step.step
            if monotonic() - written > 1:
                with suppress(
                    PermissionError
                ):  # on Windows, while a reader has the file; the next try will do
                    self._write_curves()
                written = monotonic()
        return "finished"

    def _check(self, step: Step) -> None:
        model = self.plan.model.eval()
        with self.loop.precision():
            self.probe.record(step.step)
            on_train = check(model, self.train_sample)
            on_dev = check(model, self.plan.splits.dev) if self.has_dev else None
        dev_score, dev_loss = (on_dev.score, on_dev.loss) if on_dev else (math.nan, math.nan)
        self.history.epochs.append({
            "step": step.step, "epoch": step.epoch,
            "train_loss": on_train.loss, "train_score": on_train.score,
            "dev_loss": dev_loss, "dev_score": dev_score,
        })  # fmt: skip
        merit = {"best": dev_score, "lowest_loss": -dev_loss, "last": step.step}[self.plan.settings.select]
        if not self.history.best or not merit < self.history.best.merit:
            self.history.best = Best(merit, step.step, trained_weights(model))

    def _checkpoint(self) -> None:
        start = monotonic()
        can_be_resumed = self.plan.request.loss is None
        if can_be_resumed and start >= self._next_checkpoint:
            self.writer.update()
            save_checkpoint(self.writer.folder / CHECKPOINT, self.loop, self.history)
            self._next_checkpoint = start + (monotonic() - start) / _TIME_FOR_CHECKPOINTS

    def _write_curves(self) -> None:
        self.writer.write_table("steps", pd.DataFrame(self.history.steps))
        if self.history.epochs:
            self.writer.write_table("epochs", pd.DataFrame(self.history.epochs))

    def _write_weights(self, best: Best) -> None:
        self.writer.write_weights(best.weights)
        self.writer.write_table("seen", pd.DataFrame({"overlap_key": sorted(self.plan.seen)}))
        self.writer.update(selected_step=best.step)

    def _load_stored_model(self) -> Model[Any]:
        return restore(Run(self.writer.folder, self.writer.info, "finished"), self.plan.model.device)

    def _calibrated(self, best: Best) -> Model[Any]:
        """The model that users will load."""
        model = self._load_stored_model()
        calibration = model.calibration(self.plan.splits.dev)
        if calibration is None:
            return model
        self.writer.write_weights(best.weights | calibration.weights)
        self.writer.update(temperature=calibration.temperature)
        return self._load_stored_model()

    def _measure(self, model: Model[Any]) -> str | None:
        """Store the scores, and if the model gives but one label, return that."""
        splits = self.plan.splits
        scored = ({"dev": splits.dev} if self.has_dev else {}) | splits.tests
        metrics = {name: score(model, examples, answer(model, examples)) for name, examples in scored.items()}
        self.writer.update(metrics=metrics)
        for name, table in model.reports(splits.train, splits.dev).items():
            self.writer.write_table(name, table)
        return check(model, self.train_sample).only_label


def _hard_labelled(plan: Plan) -> list[Example]:
    """A fixed part of the training set, on which its loss is measured in the same way as dev's."""
    tasks = plan.model.tasks
    labelled = [e for e in plan.splits.train if any(max(task.gold(e), default=-1) >= 0 for task in tasks)]
    return sorted(labelled, key=lambda example: example.key)[:_TRAIN_SAMPLE]


def _describe(plan: Plan, loop: Loop) -> RunInfo:
    request, splits = plan.request, plan.splits
    command = replace(request, name=None, device=None).command()
    return RunInfo(
        command=command if request.loss is None else "",  # no command can name a module
        recipe=request.recipe,
        preset=request.preset,
        settings=plan.settings.model_dump(),
        seed=request.seed,
        parent=plan.parent and plan.parent.name,
        data=[corpus.name for corpus in plan.corpora],
        mapping=asdict(request.mapping),
        fingerprint=fingerprint(list(loop.labels.values())),
        sentences={"train": len(splits.train), "dev": len(splits.dev), **splits.dropped},
        english=_is_in_latin_script(splits.train),
        encoder=plan.settings.encoder,
        encoder_revision=plan.encoder_revision,
        versions={"python": platform.python_version(), **{name: version(name) for name in _LIBRARIES}},
        hardware=f"{describe(plan.model.device)}, {'bf16' if loop.bf16 else 'float32'}",
        tasks=[TaskInfo(name=t.name, unit=t.unit, labels=list(t.labels)) for t in plan.model.tasks],
        views=[view.kind for view in plan.recipe.views],
        steps=loop.total,
        warnings=_warnings(plan),
        vocabulary={name: list(words) for name, words in plan.vocabulary.items()},
    )


def _is_in_latin_script(examples: list[Example]) -> bool:
    return sum(mostly_latin(example.text) for example in examples) > 0.95 * len(examples)


def _warnings(plan: Plan) -> list[str]:
    warnings = []
    if not scored_tasks(plan.model, plan.splits.dev):
        warnings.append(
            "There are no labelled dev sentences to choose the best epoch by, so the last is kept."
        )
    for name, test in plan.splits.tests.items():
        leaked = sum(example.overlap_key in plan.seen for example in test)
        if leaked:
            warnings.append(f"{leaked} of the {len(test)} test sentences of {name} were trained on.")
    return warnings
