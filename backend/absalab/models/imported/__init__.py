"""Checkpoints that were trained elsewhere. They have no recipe, and answer as transformers does."""

from typing import Any

import torch

from absalab.models.imported.classifiers import PairClassifier, SentenceClassifier
from absalab.models.imported.tagger import Tagger
from absalab.models.imported.wrapper import Wrapper
from absalab.nn.pretrained import load_model, load_tokenizer
from absalab.runs.run import IMPORTED, IMPORTED_FOLDER, Run

KINDS: dict[str, type[Wrapper]] = {"tagger": Tagger, "pair": PairClassifier, "sentence": SentenceClassifier}


def load_parts(kind: str, source: str) -> tuple[Any, Any]:
    """The transformers model and its tokenizer."""
    import transformers

    return load_model(getattr(transformers, KINDS[kind].auto_class), source), load_tokenizer(source)


def open_imported(run: Run, device: torch.device) -> Wrapper:
    """The run's model, frozen and ready to answer."""
    kind = run.info.recipe.removeprefix(IMPORTED)
    transformer, tokenizer = load_parts(kind, str(run.folder / IMPORTED_FOLDER))
    model = KINDS[kind](transformer, tokenizer, run.info.settings["labels"])
    return model.requires_grad_(False).to(device).eval()
