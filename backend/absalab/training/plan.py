"""From a user's request to a model and data that are ready to train. Every refusal comes from here."""

import shlex
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import torch
from torch import nn

from absalab import classroom
from absalab.data.corpora import Corpus, open_corpus
from absalab.data.example import Example
from absalab.data.mapping import Mapping as ColumnMapping
from absalab.errors import AbsaError
from absalab.hardware import explaining_no_memory
from absalab.models.core.answers import require_labels, scored_tasks
from absalab.models.core.model import Model
from absalab.models.core.recipe import Recipe, Vocabulary
from absalab.models.core.registry import find_recipe
from absalab.models.core.settings import Settings, Training
from absalab.models.core.weights import load_weights
from absalab.nn.devices import choose_device, choosing
from absalab.nn.loss_registry import find_loss, ignored_settings, name_of
from absalab.nn.pretrained import pinned, revision_of
from absalab.runs.run import Run
from absalab.runs.store import folder_for, free_name, open_run
from absalab.training.loop import Loop
from absalab.training.splits import Splits, gather

_PROBE_SENTENCES = 150
_STEPS_FROM_A_PARENT = 100
_SMALLER_MODEL = "Choose a smaller encoder or another device, or close other programs."


@dataclass(frozen=True)
class Request:
    recipe: str
    data: Sequence[str]
    name: str | None = None
    parent: str | None = None
    preset: str = "quick"
    seed: int = 0
    device: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    mapping: ColumnMapping = field(default_factory=ColumnMapping)
    loss: nn.Module | None = None  # in place of the `loss` setting. A run trains a copy of it.

    @classmethod
    def of(cls, run: Run, device: str | None = None) -> Self:
        """The request that makes this run."""
        info = run.info
        settings = find_recipe(info.recipe).completed(info.settings)
        mapping = ColumnMapping(**info.mapping)
        return cls(
            info.recipe, info.data, run.name, info.parent, info.preset, info.seed, device, settings, mapping
        )

    def arguments(self) -> list[str]:
        """The same request for the command line."""
        flags = {"name": self.name, "from": self.parent, "device": self.device, "seed": self.seed or None}
        flags["preset"] = None if self.preset == "quick" else self.preset
        arguments = ["train", self.recipe]
        for data in self.data:
            arguments += ["--data", data]
        for flag, value in flags.items():
            if value is not None:
                arguments += [f"--{flag}", str(value)]
        settings = [f"{key}={value}" for key, value in self.settings.items()]
        return [*arguments, *self.mapping.options(), *settings]

    def command(self) -> str:
        return shlex.join(["absalab", *self.arguments()])

    def run_name(self) -> str:
        """The name asked for, if it is free, or else one made of the recipe and the data."""
        if self.name is None:
            return free_name("-".join([self.recipe, *(Path(data).stem for data in self.data)]))
        return folder_for(self.name).name


@dataclass(frozen=True)
class Plan:
    request: Request
    recipe: Recipe[Any]
    settings: Settings
    parent: Run | None
    corpora: Sequence[Corpus]
    splits: Splits
    probe: list[Example]
    vocabulary: Vocabulary
    model: Model[Any]
    seen: set[int]  # the overlap keys of all that the model, or its parent, is taught
    encoder_revision: str | None

    def make_loop(self) -> Loop:
        return Loop(self.model, self.splits.train, self.settings, self.request.seed, self.request.loss)

    def explaining_no_memory(self) -> AbstractContextManager[None]:
        batch = self.settings.batch
        remedies = [f"Lower the setting batch from {batch}, as in batch={batch // 2}."] if batch > 1 else []
        if getattr(self.settings, "rank", None) == 0:
            remedies.append("With rank=8, only small adapters are trained, which takes less memory.")
        return explaining_no_memory(" ".join(remedies) or _SMALLER_MODEL)


def configure(request: Request) -> tuple[Recipe[Any], Settings, Run | None]:
    classroom.forbid("train")
    recipe = find_recipe(request.recipe)
    if not 0 <= request.seed < 2**32:
        raise AbsaError(f"The seed must be from 0 to {2**32 - 1}, not {request.seed}.")
    parent = _open_parent(request.parent or recipe.parent)
    inherited = _inherited_settings(request, recipe, parent) if parent else {}
    changes = {**inherited, **request.settings}
    if request.loss is not None:
        changes["loss"] = name_of(request.loss)
    settings = recipe.configure(request.preset, changes)
    if request.loss is None:
        find_loss(settings.loss)
    return recipe, settings, parent


def setting_warnings(request: Request, settings: Settings) -> list[str]:
    """For each setting that the user gave and the chosen loss does not read."""
    return [
        f"The setting {setting} has no effect with loss={settings.loss}. It is for {' and '.join(readers)}."
        for setting, readers in ignored_settings(settings.loss).items()
        if setting in request.settings
    ]


def _open_parent(name: str | None) -> Run | None:
    if not name:
        return None
    parent = open_run(name)
    if parent.is_imported:
        raise AbsaError(
            f"Run {name!r} was imported, so no run can start from it. "
            "To train on its encoder, give the checkpoint's hub name or folder as the encoder."
        )
    parent.require_weights()
    return parent


def _inherited_settings(request: Request, recipe: Recipe[Any], parent: Run) -> dict[str, Any]:
    shape = recipe.settings.model_fields.keys() - Training.model_fields.keys()
    stored = find_recipe(parent.info.recipe).completed(parent.info.settings)
    inherited = {key: value for key, value in stored.items() if key in shape}
    if parent.info.recipe == recipe.name:
        # The model can do the task already: a nudge, so that it keeps what it knows.
        fresh = recipe.configure(request.preset)
        inherited |= {"lr": fresh.lr / 4, "head_lr": fresh.head_lr and fresh.head_lr / 4}
        if "epochs" not in request.settings:
            inherited["steps"] = _STEPS_FROM_A_PARENT
    return inherited


def make_plan(request: Request, corpora: Sequence[Corpus] = (), revision: str | None = None) -> Plan:
    """`corpora`, if given, are the request's data, already opened. `revision` is the encoder's."""
    recipe, settings, parent = configure(request)
    device = choose_device(request.device)
    if not request.data:
        raise AbsaError("Name the data to train on.")
    corpora = corpora or [open_corpus(name, request.mapping) for name in dict.fromkeys(request.data)]
    seen = parent.seen() if parent else set()
    with choosing(device), explaining_no_memory(_SMALLER_MODEL):  # a teacher may label the data
        splits = _splits(recipe, settings, corpora, seen, request.seed)
    if not splits.train:
        raise AbsaError(
            f"{' and '.join(request.data)} has no sentence left to train on outside dev and test."
        )

    torch.manual_seed(request.seed)
    vocabulary = parent.info.vocabulary if parent else recipe.vocabulary(settings, splits.train)
    if parent and parent.info.encoder == settings.encoder:
        revision = revision or parent.info.encoder_revision
    with pinned(settings.encoder, revision), explaining_no_memory(_SMALLER_MODEL):
        model = recipe.build(settings, vocabulary).to(device)
    revision = revision or revision_of(settings.encoder)
    if parent:
        load_weights(model, parent)
    require_labels(model, splits.train, " and ".join(request.data))

    if vocabulary.get("categories"):
        splits.remove_untaught_categories(vocabulary["categories"])

    def labelled(examples: Sequence[Example]) -> list[Example]:
        return [example for example in examples if any(task.teaches(example) for task in model.tasks)]

    given = len(splits.train)
    splits.train, splits.dev = labelled(splits.train), labelled(splits.dev)
    splits.dropped["train_unlabelled_or_conflict"] = given - len(splits.train)
    splits.tests = {name: labelled(test) for name, test in splits.tests.items() if scored_tasks(model, test)}
    taught = {example.overlap_key for example in splits.train}
    probe = [e for e in _probe(vocabulary) if e.overlap_key not in taught]
    probe = recipe.enrich(labelled(probe))
    return Plan(
        request, recipe, settings, parent, corpora, splits, probe, vocabulary, model, seen | taught, revision
    )


def _splits(
    recipe: Recipe[Any], settings: Settings, corpora: Sequence[Corpus], seen: set[int], seed: int
) -> Splits:
    splits = gather(corpora)
    if not settings.keep_overlap:
        splits.remove_overlap(seen)
    splits.resample(settings.data_share, settings.no_aspect, seed)
    splits.train = recipe.augment(settings, splits.train)
    if not settings.keep_overlap:  # the recipe may have brought in further sentences
        splits.remove_overlap(seen)
    splits.train, splits.dev = recipe.enrich(splits.train), recipe.enrich(splits.dev)
    splits.tests = {name: recipe.enrich(examples) for name, examples in splits.tests.items()}
    return splits


def _probe(vocabulary: Vocabulary) -> list[Example]:
    known = vocabulary.get("categories", ())
    return [
        replace(example, categories=tuple(c for c in example.categories if c.name in known))
        for example in sorted(open_corpus("sample").examples("test"), key=lambda e: e.key)[:_PROBE_SENTENCES]
    ]
