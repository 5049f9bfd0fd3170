"""The libraries that are installed, and the files that are cached."""

import re
from importlib.metadata import PackageNotFoundError, requires, version
from pathlib import Path
from typing import NamedTuple

from absalab.cache import cache_folder
from absalab.paths import home

_NEEDED_FOR = {
    "torch": "training, and looking inside a model",
    "transformers": "pretrained encoders",
    "peft": "training",
    "onnxruntime": "quick answers on a CPU",
    "onnx": "making the graphs for those answers",
    "streamlit": "the dashboard",
    "plotly": "figures",
    "spacy": "parsing sentences for the graph and tree models",
    "captum": "word attributions",
    "openpyxl": "Excel files",
    "distributed": "--scheduler (optional)",
}


class Library(NamedTuple):
    name: str
    version: str | None  # None if it is missing
    needed_for: str


class Cache(NamedTuple):
    holds: str
    path: Path
    size: int  # in bytes


def libraries() -> list[Library]:
    """The main ones, and any other that is required and missing."""
    main = [Library(name, version_of(name), use) for name, use in _NEEDED_FOR.items()]
    others = [name for name in _required() if name not in _NEEDED_FOR]
    return main + [Library(name, None, "parts of ABSA Lab") for name in others if version_of(name) is None]


def version_of(library: str) -> str | None:
    try:
        return version(library)
    except PackageNotFoundError:
        return None


def caches() -> list[Cache]:
    """Each may be deleted, and is then downloaded or made again."""
    from huggingface_hub.constants import HF_HUB_CACHE

    own = home() / "cache"
    places = {
        "pretrained encoders (shared with other programs)": Path(HF_HUB_CACHE),
        "benchmark corpora": home() / "data",
        "ONNX graphs for quick answers": cache_folder(),
        "parsed sentences": own / "parses.sqlite",
    }
    places |= {f"the parser {folder.name}": folder for folder in own.glob("en_core_*")}
    return [Cache(holds, path, _size(path)) for holds, path in places.items()]


def _required() -> list[str]:
    declared = requires("absalab") if version_of("absalab") else None
    return [re.split(r"[^\w.-]", line)[0] for line in declared or [] if ";" not in line]


def _size(path: Path) -> int:
    files = path.rglob("*") if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files if file.is_file() and not file.is_symlink())
