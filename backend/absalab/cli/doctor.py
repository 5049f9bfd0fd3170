"""`absalab doctor`."""

import platform
from typing import TYPE_CHECKING

from absalab.cli.output import Device, print_table, progress_bar
from absalab.errors import AbsaError
from absalab.hardware import has_nvidia_driver, torch_has_cuda, wanted_device
from absalab.paths import home

if TYPE_CHECKING:
    import torch

    from absalab.doctor.training import Check


def doctor(device: Device = None) -> None:
    """Check that this machine can train models. It needs no network.

    Lists the libraries, caches and devices. Then trains a tiny model of each family on the device, compares
    it with the CPU, and times it. Fails if a GPU does not work or a model does not train as it should.
    """
    wanted = wanted_device(device)
    _print_installation()
    faults = _print_devices()

    from absalab.nn.devices import choose_device

    failed = _print_training(choose_device(wanted))
    if wanted == "auto":  # otherwise the user has said which device matters
        failed += faults
    if failed:
        raise AbsaError(f"These checks failed: {', '.join(failed)}.")
    print("\nEvery check passed.")


def _print_installation() -> None:
    from absalab.doctor.inventory import caches, libraries, version_of

    print(f"ABSA Lab {version_of('absalab') or '(not installed)'}")
    print(f"Python {platform.python_version()} on {platform.platform()}")
    print(f"Your runs and data sets are kept in {home()}\n")
    print_table(
        ["library", "version", "needed for"],
        [(name, version or "MISSING", needed_for) for name, version, needed_for in libraries()],
    )
    print()
    print_table(
        ["cache", "size", "place"],
        [(holds, f"{size / 1e6:,.1f} MB" if size else "empty", str(path)) for holds, path, size in caches()],
    )


def _print_devices() -> list[str]:
    """Returns those that do not work."""
    import torch

    from absalab.nn.devices import counted_gpus, describe, fault_of

    faults = {name: fault_of(name) for name in [*counted_gpus(), "cpu"]}
    rows = [
        (name, f"FAILED: {fault}" if fault else f"works: {describe(torch.device(name))}")
        for name, fault in faults.items()
    ]
    print()
    print_table(["device", "state"], rows)
    if has_nvidia_driver() and not torch_has_cuda():
        print("This machine has an NVIDIA driver. To use its card, install a CUDA build of torch.")
    elif has_nvidia_driver() and not counted_gpus():
        print("This machine has an NVIDIA driver, but torch finds no card. Is CUDA_VISIBLE_DEVICES set?")
    return [name for name, fault in faults.items() if fault]


def _print_training(device: "torch.device") -> list[str]:
    """Returns the checks that failed."""
    from absalab.doctor.training import STEPS, check_training

    print(
        f"\nTraining tiny models for {STEPS} steps on {device}, each beside the CPU in float32.", flush=True
    )
    if device.type == "cpu":
        print("No GPU is in use, so this compares the CPU with itself.", flush=True)
    with progress_bar() as bar:
        checks = list(bar.track(check_training(device), description="Training"))
    columns = ["recipe", "precision", "difference", "ms a step", "on the CPU", "result"]
    print_table(columns, map(_row, checks))
    return [f"{check.recipe} in {check.precision}" for check in checks if check.fault]


def _row(check: "Check") -> list[str]:
    result = f"FAILED: {check.fault}" if check.fault else "passed"
    if not (check.on_device and check.on_cpu):
        return [check.recipe, check.precision, "", "", "", result]
    if check.on_device.replays and not check.fault:
        result += ", as a CUDA graph"
    times = [f"{training.milliseconds:.1f}" for training in (check.on_device, check.on_cpu)]
    return [check.recipe, check.precision, f"{check.difference:.2%}", *times, result]
