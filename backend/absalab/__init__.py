"""ABSA Lab. Only the names in `__all__` are public; see docs/reference.md."""

from importlib import import_module
from typing import Any

# Loading a subpackage binds its name here, so `runs` is loaded now, before the function takes that name.
import_module("absalab.runs")

from absalab.api.browsing import read, runs  # noqa: E402
from absalab.api.comparing import compare  # noqa: E402
from absalab.api.importing import import_run  # noqa: E402
from absalab.api.loaded import LoadedRun, load  # noqa: E402
from absalab.api.studies import StudyResult, claims, study  # noqa: E402
from absalab.api.training import delete, train  # noqa: E402
from absalab.errors import AbsaError  # noqa: E402

__all__ = [
    "AbsaError",
    "GHMLoss",
    "LoadedRun",
    "StudyResult",
    "claims",
    "compare",
    "delete",
    "import_run",
    "load",
    "read",
    "record",
    "runs",
    "study",
    "train",
]
_NEED_TORCH = {"GHMLoss": "absalab.nn.losses", "record": "absalab.training.own_loop"}


def __getattr__(name: str) -> Any:
    if name == "figures":  # it needs Plotly
        return import_module("absalab.figures")
    if name not in _NEED_TORCH:
        raise AttributeError(f"module 'absalab' has no attribute {name!r}")
    return getattr(import_module(_NEED_TORCH[name]), name)
