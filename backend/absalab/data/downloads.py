"""Where a named corpus's files are, and fetching those that are nowhere yet."""

import json
import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

from absalab import classroom
from absalab.errors import AbsaError
from absalab.paths import home

_TIMEOUT_SECONDS = 20


class Download(NamedTuple):
    url: str
    sha256: str


@cache
def registry() -> dict[str, Download]:
    """Each file's address, pinned to a commit, and its checksum."""
    bases = json.loads(Path(__file__).with_name("downloads.json").read_text(encoding="utf-8"))
    return {
        file: Download(base + remote, sha256)
        for base, files in bases.items()
        for file, (remote, sha256) in files.items()
    }


def find(file: str) -> Path | None:
    named = os.environ.get("ABSALAB_DATA")
    folders = [Path(named).expanduser(), home() / "data"] if named else [home() / "data"]
    return next((folder / file for folder in folders if (folder / file).is_file()), None)


def fetch(file: str) -> Path:
    if found := find(file):
        return found
    classroom.forbid("download corpora to the server")
    import pooch

    url, sha256 = registry()[file]
    target = home() / "data" / file
    pooch.get_logger().setLevel("WARNING")
    remedy = f"Save {url} as {target}, or set ABSALAB_DATA to a folder that holds {file}."
    try:
        downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
        pooch.retrieve(url, f"sha256:{sha256}", target.name, target.parent, downloader=downloader)
    except OSError as error:
        raise AbsaError(f"{file} is missing and could not be downloaded. {remedy}") from error
    except ValueError as error:
        raise AbsaError(
            f"The download of {file} has the wrong checksum and was discarded. {remedy}"
        ) from error
    return target
