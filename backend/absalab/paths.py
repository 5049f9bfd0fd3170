"""Where the product's own files and the user's files are."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from platformdirs import user_data_path

_PACKAGE = Path(__file__).resolve().parent
_IN_CHECKOUT = (_PACKAGE.parents[1] / "app" / "main.py").is_file()

# Holds app/, pages/, streamlit_config.toml and checkpoints/starter/, in a checkout and in the wheel alike.
BUNDLE = _PACKAGE.parents[1] if _IN_CHECKOUT else _PACKAGE / "_bundle"
STARTERS = BUNDLE / "checkpoints" / "starter"


def home() -> Path:
    """The folder for the user's runs and caches."""
    if named := os.environ.get("ABSALAB_HOME"):
        return Path(named).expanduser().resolve()
    return BUNDLE / "checkpoints" if _IN_CHECKOUT else user_data_path("absalab")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, then rename it over `path`, so that a reader never sees half a file."""
    draft = path.with_name(f".{uuid4().hex[:8]}.{path.name}")
    try:
        yield draft
        _replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses for as long as a reader has the old file open, so this tries for two seconds."""
    for _ in range(20):
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(0.1)
    draft.replace(path)
