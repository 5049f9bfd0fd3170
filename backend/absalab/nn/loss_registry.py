"""From the `loss` setting to a loss: built in, registered by another package, or a user's module."""

import warnings
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import cache
from hashlib import blake2b
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from inspect import Parameter, getfile, signature
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from absalab.analysis.loss_names import MODULE, loss_title
from absalab.errors import AbsaError, first_line, unknown
from absalab.nn.losses import BUILT_IN, Loss
from absalab.nn.module_loss import LossError, ModuleLoss

Builder = Callable[..., nn.Module]
_GROUP = "absalab.losses"
_CLASS_COUNTS = "class_counts"


@cache
def losses() -> dict[str, Builder]:
    found = dict(BUILT_IN)
    for entry in entry_points(group=_GROUP):
        try:
            builder = entry.load()
            if entry.name in found:
                raise ValueError(f"the name {entry.name!r} is taken")
            _check_builder(builder)
            _hash_when_loaded(entry)
            found[entry.name] = builder
        except Exception as error:  # another package's fault must not hide our losses
            warnings.warn(f"The loss {entry.value} is left out: {first_line(error)}", stacklevel=1)
    return found


def find_loss(name: str) -> Builder:
    if name not in losses():
        raise unknown("loss", name, losses())
    return losses()[name]


def source_hashes(name: str) -> dict[str, str]:
    """For a registered loss, a hash of its package's Python files. A trial keeps it with its data's."""
    if name in BUILT_IN or name not in losses():
        return {}
    entry = entry_points(group=_GROUP)[name]
    loaded, on_disk = _hash_when_loaded(entry), _hash_package(entry)
    # After an edit, a notebook may run either version, so its trials count for neither.
    return {f"the loss {name}": loaded if loaded == on_disk else f"{loaded} or {on_disk}"}


def _hash_package(entry: EntryPoint) -> str:
    package = import_module(entry.module.partition(".")[0])
    folders = getattr(package, "__path__", ())
    files = [file for folder in folders for file in sorted(Path(folder).rglob("*.py"))]
    sources = [file.read_bytes() for file in files or [Path(getfile(package))]]
    return blake2b(b"\0".join([entry.value.encode(), *sources]), digest_size=8).hexdigest()


_hash_when_loaded = cache(_hash_package)


def name_of(module: object) -> str:
    """The `loss` setting of a run that is trained under this module."""
    if isinstance(module, type):
        raise AbsaError(f"The loss must be a module, not its class. Write {module.__name__}().")
    if not isinstance(module, nn.Module):
        raise AbsaError(f"The loss must be a name or a torch.nn.Module, not {type(module).__name__}.")
    return MODULE + type(module).__name__


def make_loss(settings: Mapping[str, Any], class_counts: np.ndarray, module: nn.Module | None = None) -> Loss:
    """The loss for one task. A user's `module` is copied, so that no state passes between tasks or runs."""
    name = settings["loss"]
    if module is not None:
        return _wrapped(lambda: deepcopy(module), loss_title(name), "copied")
    builder = find_loss(name)
    offered = {**settings, _CLASS_COUNTS: torch.as_tensor(class_counts)}
    arguments = {parameter: offered[parameter] for parameter in _needs(builder)}
    if name not in BUILT_IN:
        return _wrapped(lambda: builder(**arguments), name, "built")
    loss = builder(**arguments)
    return loss if isinstance(loss, Loss) else ModuleLoss(loss, name)


def ignored_settings(name: str) -> dict[str, list[str]]:
    """The settings that the loss of this name does not read, each with the built-in losses that do."""
    read = _needs(losses()[name]) if name in losses() else []
    return {setting: readers for setting, readers in _readers().items() if setting not in read}


def _readers() -> dict[str, list[str]]:
    readers: dict[str, list[str]] = {}
    for name, builder in BUILT_IN.items():
        for parameter in _needs(builder):
            readers.setdefault(parameter, []).append(name)
    del readers[_CLASS_COUNTS]
    return readers


def _needs(builder: Builder) -> list[str]:
    """Its parameters that have no default. A default is kept, even if a setting has that name."""
    named = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
    parameters = signature(builder).parameters.values()
    return [p.name for p in parameters if p.kind in named and p.default is Parameter.empty]


def _check_builder(builder: Any) -> None:
    if isinstance(builder, nn.Module) or not callable(builder):
        raise ValueError("it is not a class or function that makes a torch module")
    offered = [*_readers(), _CLASS_COUNTS]
    for parameter in _needs(builder):
        if parameter not in offered:
            raise ValueError(f"its parameter {parameter} has no default, and is none of {', '.join(offered)}")


def _wrapped(make: Callable[[], object], title: str, made: str) -> ModuleLoss:
    try:
        module = make()
    except Exception as error:
        raise LossError(f"The loss {title} cannot be {made}: {first_line(error)}") from error
    if not isinstance(module, nn.Module):
        raise LossError(f"The loss {title} must be a torch.nn.Module, not {type(module).__name__}.")
    return ModuleLoss(module, title)
