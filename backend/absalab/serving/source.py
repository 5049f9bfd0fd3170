"""What a served encoder is made from."""

from dataclasses import dataclass, field
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load

from absalab.cache import entry_name
from absalab.errors import AbsaError, first_line
from absalab.nn.pretrained import load_config, revision_of

TOKENIZER, SETTINGS = "tokenizer.json", "settings.json"
_FAMILIES = ("bert", "camembert", "distilbert", "roberta", "xlm-roberta")
_PACKAGES = ("onnxruntime", "tokenizers", "transformers")  # a new version of one may change the files
_MAKERS = ("batches.py", "bert.py", "building.py", "graph.py", "int8.py", "session.py")


@dataclass(frozen=True)
class Source:
    """A pretrained encoder, and what training changed in it."""

    encoder: str  # a hub name or a folder
    revision: str | None
    # A safetensors file, of LoRA adapters or else all weights, with names that begin "encoder.transformer".
    trained: bytes = field(repr=False)
    # Linear layers of that file to apply to the top layer's states: each one's name and number of outputs.
    top: tuple[tuple[str, int], ...] = ()
    owner: str = "the model"  # of those weights, for messages

    def arrays(self) -> dict[str, np.ndarray]:
        try:
            return load(self.trained)
        except SafetensorError as error:
            raise AbsaError(f"Cannot read the weights of {self.owner}: {first_line(error)}") from error

    def entry(self, int8: bool) -> str:
        """Its name in the cache."""
        code = [Path(__file__).with_name(name).read_bytes() for name in _MAKERS]
        versions = [version(package) for package in _PACKAGES]
        pretrained = [self.encoder, str(self.revision), self._present_state()]
        precision = "int8" if int8 else "float32"
        return entry_name(precision, [self.trained, repr(self.top), *pretrained, *versions, *code])

    def has_berts_form(self) -> bool:
        """Whether the graph computes what this encoder does. It imports transformers."""
        is_folder = Path(self.encoder).is_dir()
        config = load_config(self.encoder, None if is_folder else self.revision)
        activation = getattr(config, "hidden_act", None) or getattr(config, "activation", None)
        return (
            config.model_type in _FAMILIES
            and activation == "gelu"
            and not getattr(config, "is_decoder", False)
        )

    def _present_state(self) -> str:
        """Whatever the name and the revision leave open."""
        folder = Path(self.encoder)
        if folder.is_dir():
            states = {file.name: file.stat() for file in sorted(folder.iterdir()) if file.is_file()}
            return repr(
                {
                    name: (state.st_size, state.st_mtime_ns, state.st_ctime_ns)
                    for name, state in states.items()
                }
            )
        return self.revision or str(revision_of(self.encoder))


def has_runtime() -> bool:
    """A host that only trains may lack it."""
    return all(map(find_spec, ("onnx", "onnxruntime")))
