"""The formats that a model is written in."""

import logging
import warnings
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch

from absalab.errors import AbsaError, first_line
from absalab.exporting.stock_model import auto_class
from absalab.nn.pretrained import load_model
from absalab.tasks.base import Task

Logits = Callable[[dict[str, np.ndarray]], np.ndarray]  # from what the tokenizer gives
ONNX_FILE = "model.onnx"
_TRACED_TEXTS = ["The soup was cold, and it came late.", "Fine wine.", "No."]


class Format(Protocol):
    def write(self, model: Any, tokenizer: Any, folder: Path) -> None: ...

    def load(self, folder: Path, task: Task) -> Logits:
        """As a user would, with nothing of ours."""


class Transformers:
    def write(self, model: Any, tokenizer: Any, folder: Path) -> None:
        model.save_pretrained(folder)

    def load(self, folder: Path, task: Task) -> Logits:
        model = load_model(auto_class(task), str(folder))

        def logits(inputs: dict[str, np.ndarray]) -> np.ndarray:
            tensors = {name: torch.as_tensor(column) for name, column in inputs.items()}
            return model(**tensors).logits.numpy(force=True)

        return logits


class Onnx:
    def __init__(self) -> None:
        if not all(map(find_spec, ("onnxscript", "onnxruntime"))):
            raise AbsaError("Writing ONNX needs two more packages: pip install onnxscript onnxruntime")

    def write(self, model: Any, tokenizer: Any, folder: Path) -> None:
        inputs = dict(tokenizer(_TRACED_TEXTS, padding=True, return_tensors="pt"))
        logging.getLogger("torch.onnx").setLevel(logging.ERROR)
        try:
            with warnings.catch_warnings(action="ignore"):  # they concern torch's insides
                program: Any = torch.onnx.export(
                    model,
                    kwargs=inputs,
                    dynamic_shapes={name: {0: "texts", 1: "pieces"} for name in inputs},
                    output_names=["logits"],
                    verbose=False,
                )
        except torch.onnx.OnnxExporterError as error:
            cause = first_line(error.__cause__ or error)
            raise AbsaError(f"torch cannot write a {type(model).__name__} as ONNX: {cause}") from error
        for node in program.model.graph.all_nodes():
            node.metadata_props.clear()  # stack traces, with the paths of this machine
        program.save(folder / ONNX_FILE)
        model.config.save_pretrained(folder)

    def load(self, folder: Path, task: Task) -> Logits:
        from onnxruntime import InferenceSession

        session = InferenceSession(folder / ONNX_FILE, providers=["CPUExecutionProvider"])
        return lambda inputs: session.run(["logits"], inputs)[0]


FORMATS: dict[str, Callable[[], Format]] = {"transformers": Transformers, "onnx": Onnx}
