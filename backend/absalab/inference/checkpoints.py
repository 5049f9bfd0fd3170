"""Making a run of a transformers checkpoint. The run keeps a copy, so it answers the same ever after."""

import shlex
from collections.abc import Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from absalab import classroom
from absalab.data.example import Aspect, Example
from absalab.errors import AbsaError, first_line, unknown
from absalab.models.imported import KINDS, labels, load_parts
from absalab.models.imported.wrapper import Wrapper
from absalab.nn.pretrained import load_config, revision_of
from absalab.runs.archive import new_run_folder
from absalab.runs.info import RunInfo, TaskInfo
from absalab.runs.run import HUB, IMPORTED, IMPORTED_FOLDER, INFO, Run
from absalab.runs.store import free_name, open_run
from absalab.tasks.base import Target

_TRIAL = Example.from_text("The soup was cold.", aspects=(Aspect(4, 8),))
_TRIAL_TERM = Target(1, 2)
_ONE_FILE = "1000GB"  # the shard size that keeps the weights together


def import_checkpoint(
    source: str, name: str | None, kind: str | None, meanings: Mapping[str, str], replace: bool
) -> tuple[Run, list[str]]:
    """`source` is a hub name or a folder, and `meanings` are the user's for its labels. Gives notes too."""
    classroom.forbid("import a model")
    source = _located(source)
    name = name or free_name(Path(source).name)
    with new_run_folder(name, replace) as folder:
        config = load_config(source)
        its_labels = [str(config.id2label[index]) for index in range(config.num_labels)]
        is_tagger = _is_tagger(source, config, kind)
        our_labels = (labels.as_tags if is_tagger else labels.as_polarities)(its_labels, meanings)
        kind, notes = ("tagger", []) if is_tagger else _classifier_kind(kind, our_labels)
        transformer, tokenizer = load_parts(kind, source)
        transformer.save_pretrained(folder / IMPORTED_FOLDER, max_shard_size=_ONE_FILE)
        tokenizer.save_pretrained(folder / IMPORTED_FOLDER)
        model = KINDS[kind](transformer, tokenizer, our_labels)
        flags = [part for label, meaning in meanings.items() for part in ("--label", f"{label}={meaning}")]
        info = RunInfo(
            recipe=IMPORTED + kind,
            preset="",
            state="finished",
            created=datetime.now(UTC).isoformat(timespec="milliseconds"),
            command=shlex.join(["absalab", "import", HUB + source, "--name", name, "--kind", kind, *flags]),
            settings={"labels": our_labels},
            english=False,  # which is not known
            encoder=source,
            encoder_revision=revision_of(source),
            versions={package: version(package) for package in ("absalab", "torch", "transformers")},
            tasks=[
                TaskInfo(name=task.name, unit=task.unit, labels=list(task.labels)) for task in model.tasks
            ],
            selected_step=0,
            **_tried(model, source),
        )
        (folder / INFO).write_text(info.model_dump_json(indent=1) + "\n", encoding="utf-8")
    return open_run(name), notes


def _located(source: str) -> str:
    """A folder by its whole path, and a hub name as it is."""
    if not source:
        raise AbsaError(f"Give a hub name or a folder after {HUB}")
    folder = Path(source).expanduser()
    return str(folder.resolve()) if folder.is_dir() else source


def _is_tagger(source: str, config: Any, kind: str | None) -> bool:
    if kind is not None and kind not in KINDS:
        raise unknown("kind of model", kind, KINDS)
    (architecture, *_) = config.architectures or ["model of no stated architecture"]
    is_tagger = architecture.endswith("ForTokenClassification")
    if not (is_tagger or architecture.endswith("ForSequenceClassification")):
        raise AbsaError(
            f"{source} is a {architecture}, and no classifier of tokens or of sequences. "
            "To train on an encoder, give it to `absalab train` as --encoder."
        )
    if kind is not None and (kind == "tagger") != is_tagger:
        raise AbsaError(f"{source} is a {architecture}, so its --kind cannot be {kind}.")
    if config.num_labels < 2 or config.problem_type in ("regression", "multi_label_classification"):
        raise AbsaError(
            f"{source} gives scores, and not one label of several, so it has no polarity to read."
        )
    return bool(is_tagger)


def _classifier_kind(kind: str | None, polarities: list[str]) -> tuple[str, list[str]]:
    """A checkpoint does not say what it reads. Those of aspects nearly always have a neutral label."""
    if kind is not None:
        return kind, []
    if "neutral" in polarities:
        raise AbsaError(
            "Does this model read a text and an aspect, or a text alone? Give --kind pair or --kind sentence."
        )
    return "sentence", [
        "It is taken to judge whole texts. If it reads a text and an aspect, give --kind pair."
    ]


@torch.no_grad()
def _tried(model: Wrapper, source: str) -> dict[str, Any]:
    """What one trial sentence shows of the model's views, and of whether it takes input vectors."""
    task = model.tasks[0].name
    try:
        inputs = model.prepare([_TRIAL])
        logits = model(inputs)[task].logits
        views = [view.kind for view in model.views(_TRIAL, _TRIAL_TERM)]
    except (IndexError, RuntimeError, TypeError, ValueError) as error:
        raise AbsaError(f"{source} fails on what its own tokenizer gives it: {first_line(error)}") from error
    try:
        has_embeddings = torch.allclose(model(inputs, model.embed(inputs))[task].logits, logits, atol=1e-4)
    except (NotImplementedError, RuntimeError, TypeError, ValueError):
        has_embeddings = False
    return {"views": views, "has_embeddings": has_embeddings}
