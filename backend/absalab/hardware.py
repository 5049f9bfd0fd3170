"""The device that the user wants, and the machine's memory. Without torch, so that `predict` starts fast."""

import ctypes
import os
import platform
import re
import runpy
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from absalab.errors import AbsaError, OutOfMemoryError

DEVICE = "ABSALAB_DEVICE"
# Only CUDA's allocator has an exception of its own. The others are known by their words.
_NO_MEMORY = re.compile(
    "out of memory|can't allocate memory|not enough memory|failed to allocate memory|bad.alloc|ALLOC_FAILED",
    re.IGNORECASE,
)
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _MOST_ARENAS = -1, -3, -8  # the numbers of mallopt's options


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


@contextmanager
def explaining_no_memory(remedy: str) -> Iterator[None]:
    """Inside, running out of memory on any device raises `OutOfMemoryError`, which gives this remedy."""
    try:
        yield
    except AbsaError:
        raise
    except Exception as error:
        if not isinstance(error, MemoryError) and not _NO_MEMORY.search(str(error)):
            raise
        whose = "The GPU" if re.search("CUDA|CUBLAS|CUDNN|MPS", str(error)) else "This machine"
        raise OutOfMemoryError(f"{whose} ran out of memory. {remedy}") from error


def keep_freed_memory() -> None:
    """glibc would hand each batch's tensors to the system, and fault their pages in again at the next."""
    _set_glibc_option(_TRIM_THRESHOLD, 512 << 20)
    _set_glibc_option(_MMAP_THRESHOLD, 32 << 20)


def share_freed_memory_between_threads() -> None:
    """glibc would let each of a server's many threads hoard what it has freed."""
    _set_glibc_option(_MOST_ARENAS, 2)


def _set_glibc_option(option: int, value: int) -> None:
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(option, value)
