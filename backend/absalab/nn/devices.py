"""Choosing where, and at what precision, to compute."""

import gc
import logging
import platform
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache

import torch

from absalab.errors import AbsaError, first_line
from absalab.hardware import wanted_device

_chosen: ContextVar[str | None] = ContextVar("chosen device", default=None)


def choose_device(name: str | None = None) -> torch.device:
    """The device that the user wants, or else the first GPU that works, or else the CPU."""
    wanted = wanted_device(name or _chosen.get())
    if wanted == "auto":
        return torch.device(next(working_gpus(), "cpu"))
    present = [*counted_gpus(), "cpu"]
    if wanted not in present:
        raise AbsaError(f"There is no device {wanted!r} here. This machine has: {', '.join(present)}.")
    fault = fault_of(wanted)
    if fault:
        raise AbsaError(f"The device {wanted} does not work: {fault}. To do without it, give --device cpu.")
    return torch.device(wanted)


@contextmanager
def choosing(device: torch.device) -> Iterator[None]:
    """Inside, `choose_device()` gives this device. So no recipe has to hand it on."""
    token = _chosen.set(str(device))
    try:
        yield
    finally:
        _chosen.reset(token)


def counted_gpus() -> list[str]:
    """Also those that this build of torch cannot start, such as an old card or one with an old driver."""
    cards = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    return [*cards, "mps"] if torch.backends.mps.is_available() else cards


def working_gpus() -> Iterator[str]:
    """Each is tried only when it is reached, since starting a card takes some of its memory."""
    return filter(_is_usable, counted_gpus())


def fault_of(name: str) -> str | None:
    """Why a small computation fails on the device, if it does."""
    try:
        _compute_on(name)
    except Exception as error:  # torch's errors from starting a card share no narrower base
        first_sentence = first_line(error).partition(". ")[0]
        return first_sentence.removesuffix(".")
    return None


@cache
def _is_usable(gpu: str) -> bool:
    fault = fault_of(gpu)
    if fault:
        instead = "the CPU" if len(counted_gpus()) == 1 else "another GPU or the CPU"
        logging.getLogger(__name__).warning(
            "The GPU %s does not work, so %s is used: %s.", gpu, instead, fault
        )
    return fault is None


@cache  # remembers only a success, so a card that was full can be tried again
def _compute_on(name: str) -> None:
    with warnings.catch_warnings(action="ignore"):  # torch warns of an unsupported card in many lines
        ones = torch.ones(8, 8, device=name)
        total = (ones @ ones).sum().item()
    if total != 8**3:
        raise ArithmeticError("a product of two matrices came out wrong")


def made_current(device: torch.device) -> AbstractContextManager[object]:
    """Autocast, streams and graphs take no device. They use the current card, which is at first cuda:0."""
    return torch.cuda.device(device) if device.type == "cuda" else nullcontext()


@contextmanager
def in_bf16(device: torch.device, enabled: bool = True) -> Iterator[None]:
    with made_current(device), torch.autocast(device.type, torch.bfloat16, enabled=enabled):
        yield


def gains_from_bf16(device: torch.device) -> bool:
    """Where bf16 is only emulated, it is slower than float32."""
    if device.type == "cuda":
        with made_current(device):
            return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def release_gpu_memory() -> None:
    """A loop and its CUDA graphs refer to each other, so only a collection frees them."""
    if torch.cuda.is_initialized():
        gc.collect()
        torch.cuda.empty_cache()


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    threads = torch.get_num_threads()
    cpu = f"{platform.machine()} CPU, {threads} thread{'s' * (threads > 1)}"
    return cpu if device.type == "cpu" else "Apple MPS"
