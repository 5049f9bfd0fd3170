"""Strict loading of a pretrained model, its tokenizer and its configuration, by hub name or folder.

No code that comes with a model is run. A revision is a commit on the hub, or a hash of a folder's weights.
"""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

from safetensors import SafetensorError

from absalab.errors import AbsaError, first_line

_OF_A_FOLDER = "sha256-"  # begins a folder's revision
_WEIGHT_FILES = ("model*.safetensors", "pytorch_model*.bin")
_pinned: ContextVar[tuple[str, str | None]] = ContextVar("pinned", default=("", None))


def load_model(
    auto_class: Any,
    name: str,
    revision: str | None = None,
    attention: str = "eager",
    unused: Sequence[str] = (),
) -> Any:
    """The model in float32 and evaluation mode. Only the submodules named in `unused` may lack weights."""
    model, report = _fetch(
        auto_class.from_pretrained,
        name,
        revision,
        dtype="float32",
        attn_implementation=attention,
        adapter_kwargs={"local_files_only": True},  # or it asks the hub for an adapter, even when offline
        disable_mmap=Path(name).is_dir(),  # Windows cannot delete a folder whose weights stay mapped
        ignore_mismatched_sizes=True,  # so that the report names them
        output_loading_info=True,
    )
    missing = sorted(key for key in report["missing_keys"] if key.partition(".")[0] not in unused)
    if missing:
        raise AbsaError(
            f"The model {name!r} lacks {len(missing)} of the weights of a {type(model).__name__}, "
            f"first {missing[0]}. They would be random."
        )
    if report["mismatched_keys"]:
        key, stored, wanted = min(report["mismatched_keys"])
        raise AbsaError(
            f"The weights of the model {name!r} do not fit its config.json: "
            f"{key} has the shape {tuple(stored)}, and not {tuple(wanted)}."
        )
    return model


def load_tokenizer(name: str, revision: str | None = None) -> Any:
    """A fast tokenizer: only those tell which characters a piece spells."""
    tokenizer = _fetch(_tokenizer_with_vocabulary, name, revision)
    if not getattr(tokenizer, "is_fast", False):
        raise AbsaError(f"The model {name!r} has no fast tokenizer, only a {type(tokenizer).__name__}.")
    return tokenizer


def load_config(name: str, revision: str | None = None) -> Any:
    from transformers import AutoConfig

    return _fetch(AutoConfig.from_pretrained, name, revision)


def revision_of(name: str) -> str | None:
    """The revision that `name` loads at present. For a hub name, None until it has been downloaded."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    if Path(name).is_dir():
        return _folder_revision(Path(name))
    try:
        config = try_to_load_from_cache(name, "config.json")
    except HFValidationError:
        return None
    return Path(config).parent.name if isinstance(config, str) else None


@contextmanager
def pinned(name: str, revision: str | None) -> Iterator[None]:
    """Inside, `name` loads at this revision. So no recipe, ours or another package's, has to hand it on."""
    token = _pinned.set((name, revision))
    try:
        yield
    finally:
        _pinned.reset(token)


def is_downloaded(name: str, revision: str | None) -> bool:
    """For a hub name. The weights come last, and a file is in the cache only once it is whole."""
    from huggingface_hub import try_to_load_from_cache

    return isinstance(try_to_load_from_cache(name, "model.safetensors", revision=revision), str)


def _tokenizer_with_vocabulary(name: str, **options: Any) -> Any:
    """Given a model's files without its vocabulary, transformers makes a tokenizer that knows no word."""
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(name, **options)
    if tokenizer.vocab_size <= len(tokenizer.all_special_ids):
        raise OSError("its tokenizer's vocabulary is missing")
    return tokenizer


def _fetch(from_pretrained: Callable[..., Any], name: str, revision: str | None, **options: Any) -> Any:
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    pinned_name, pinned_revision = _pinned.get()
    if revision is None and name == pinned_name:
        revision = pinned_revision
    if revision and (Path(name).is_dir() or revision.startswith(_OF_A_FOLDER)):
        _require_unchanged(name, revision)
        revision = None
    options |= {"revision": revision, "trust_remote_code": False}
    try:
        try:  # asking the hub first would stall every start on a machine that is offline
            return from_pretrained(name, local_files_only=True, **options)
        except OSError:
            return from_pretrained(name, **options)
    except Exception as error:  # a faulty file raises whatever its parser does
        raise AbsaError(_why_not(name, revision, error)) from error


def _why_not(name: str, revision: str | None, error: Exception) -> str:
    cause = first_line(error)
    if "trust_remote_code" in str(error):
        return f"The model {name!r} needs code of its own to load, and ABSA Lab runs no such code."
    if isinstance(error, SafetensorError | UnpicklingError | EOFError) or "PytorchStreamReader" in cause:
        return f"The weights of the model {name!r} are cut short or damaged; get them again ({cause})"
    if Path(name).is_dir():
        return f"Cannot load the model in the folder {name!r}: {cause}"
    at_revision = f" at revision {revision}" if revision else ""
    return f"Cannot load the model {name!r}{at_revision}; give a folder, or a hub name while online ({cause})"


def _require_unchanged(folder: str, revision: str) -> None:
    if not Path(folder).is_dir():
        raise AbsaError(f"This run was made with the model in the folder {folder!r}, which is not there.")
    if _folder_revision(Path(folder)) != revision:
        raise AbsaError(
            f"The folder {folder!r} no longer holds the weights that this run was made with. "
            "Put those back, or make the run again."
        )


def _folder_revision(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(path for pattern in _WEIGHT_FILES for path in folder.glob(pattern)):
        status = path.stat()
        digest.update(_file_digest(path.resolve(), status.st_size, status.st_ctime_ns, status.st_mtime_ns))
    return _OF_A_FOLDER + digest.hexdigest()[:40]


@lru_cache(maxsize=64)
def _file_digest(path: Path, *_changes_with_the_file: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
