"""Which device the user wants. This imports no torch, so that an answer on the CPU need not either."""

import os
import re
import runpy
import shutil
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from absalab.errors import AbsaError

DEVICE = "ABSALAB_DEVICE"


def wanted_device(name: str | None = None) -> str:
    """One of auto, cpu, mps and cuda:N. With no `name`, the environment's choice."""
    given = name or os.environ.get(DEVICE) or "auto"
    wanted = given.strip().lower()
    if not re.fullmatch(r"auto|cpu|mps|cuda(:(0|[1-9][0-9]?))?", wanted):
        source = "" if name else f" (from {DEVICE})"
        raise AbsaError(f"There is no device {given!r}{source}. Write cpu, cuda, cuda:N, mps or auto.")
    return "cuda:0" if wanted == "cuda" else wanted


def wants_gpu(name: str | None = None) -> bool:
    """Whether a GPU is named, or the choice is open and torch may be able to use an NVIDIA card."""
    wanted = wanted_device(name)
    if wanted == "auto":
        return has_nvidia_driver() and torch_has_cuda()
    return wanted != "cpu"


def has_nvidia_driver() -> bool:
    return shutil.which("nvidia-smi") is not None


@cache
def torch_has_cuda() -> bool:
    """False for the CPU build, which is pip's default on Windows and macOS."""
    torch = find_spec("torch")
    assert torch
    assert torch.origin
    build = runpy.run_path(str(Path(torch.origin).with_name("version.py")))
    return build["cuda"] is not None
