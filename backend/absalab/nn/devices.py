"""Choosing where, and at what precision, to compute."""

import ctypes
import platform

import torch

from absalab.errors import AbsaError
from absalab.hardware import wanted_device


def choose_device(name: str | None = None) -> torch.device:
    """The named device, or else CUDA, MPS or the CPU, whichever is there first."""
    present = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present += ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    wanted = wanted_device(name)
    wanted = present[0] if wanted == "auto" else wanted
    if wanted not in present:
        raise AbsaError(f"There is no device {name!r} here. This machine has: {', '.join(present)}.")
    return torch.device(wanted)


def gains_from_bf16(device: torch.device) -> bool:
    """Where bf16 is only emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def keep_freed_memory() -> None:
    """glibc would hand each batch's tensors to the system, and fault their pages in again at the next."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 512 << 20)
        ctypes.CDLL(None).mallopt(mmap_threshold, 32 << 20)


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    threads = torch.get_num_threads()
    cpu = f"{platform.machine()} CPU, {threads} thread{'s' * (threads > 1)}"
    return cpu if device.type == "cpu" else "Apple MPS"
