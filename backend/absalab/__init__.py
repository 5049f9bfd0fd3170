"""ABSA Lab. Only the names in `__all__` are public; see docs/reference.md."""

from importlib import import_module

# Loading a subpackage binds its name here, so `runs` is loaded now, before the function takes that name.
import_module("absalab.runs")

from absalab.api import LoadedRun, load, read, runs, train  # noqa: E402
from absalab.errors import AbsaError  # noqa: E402

__all__ = ["AbsaError", "LoadedRun", "load", "read", "runs", "train"]
