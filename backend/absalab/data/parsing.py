"""Dependency parses of our own words, by spaCy. They are cached, so most commands never import it."""

import asyncio
import json
import os
import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import cache
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any, NamedTuple

from filelock import FileLock

from absalab import classroom
from absalab.data.example import Example
from absalab.errors import AbsaError, first_line
from absalab.paths import home

_MODEL, _VERSION = "en_core_web_sm", "3.8.0"
_REMEDY = f"Run `python -m spacy download {_MODEL}`, or set ABSALAB_PARSER to a spaCy model's folder."
_UNUSED = ["tagger", "attribute_ruler", "lemmatizer", "ner", "senter"]
_TIMEOUT_SECONDS = 120
_ONE_THREAD = Lock()  # a spaCy pipeline changes its vocabulary as it reads


class Parse(NamedTuple):
    """One tree for each of the example's sentences."""

    heads: tuple[int, ...]  # a root is its own head
    relations: tuple[str, ...]  # each word's relation to its head, such as "nsubj"


def with_heads(examples: Sequence[Example]) -> list[Example]:
    """The examples, each with a parse. Those that bring their own keep it."""
    found = iter(parses([example for example in examples if example.heads is None]))
    return [replace(e, heads=next(found).heads) if e.heads is None else e for e in examples]


def parses(examples: Sequence[Example]) -> list[Parse]:
    """The parser's own answer for each example, whatever heads it has."""
    if not any(example.words for example in examples):
        return [Parse((), ()) for _ in examples]
    named = os.environ.get("ABSALAB_PARSER", "")
    keys = [_key(named, example) for example in examples]
    path = home() / "cache" / "parses.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=_TIMEOUT_SECONDS)) as stored:
            stored.execute("CREATE TABLE IF NOT EXISTS parses (key BLOB PRIMARY KEY, parse TEXT)")
            query = "SELECT key, parse FROM parses WHERE key = ?"
            known = dict(row for key in keys for row in stored.execute(query, [key]).fetchall())
            if new := {key: e for key, e in zip(keys, examples, strict=True) if key not in known}:
                fresh = dict(zip(new, map(json.dumps, _run_parser(named, list(new.values()))), strict=True))
                if not classroom.is_on():  # nothing of a student's text stays on the server
                    stored.executemany("INSERT OR IGNORE INTO parses VALUES (?, ?)", fresh.items())
                    stored.commit()
                known |= fresh
    except (OSError, sqlite3.Error) as error:
        raise AbsaError(f"Cannot use the cache {path}, which may be deleted: {first_line(error)}") from error
    return [Parse(*map(tuple, json.loads(known[key]))) for key in keys]


def fetch_parser() -> None:
    with _ONE_THREAD:
        _load(os.environ.get("ABSALAB_PARSER", ""))


def _key(named: str, example: Example) -> bytes:
    read = [named or _VERSION, example.forms, [sentence.start for sentence in example.sentences]]
    return blake2b(json.dumps(read).encode(), digest_size=16).digest()


def _run_parser(named: str, examples: Sequence[Example]) -> list[Parse]:
    with _ONE_THREAD:
        from spacy.tokens import Doc

        parser = _load(named)

        def unparsed(example: Example) -> Any:
            starts = [word == sentence.start for sentence in example.sentences for word in sentence]
            return Doc(parser.vocab, words=list(example.forms), sent_starts=list(starts))

        return [
            Parse(tuple(word.head.i for word in doc), tuple(word.dep_ for word in doc))
            for doc in parser.pipe(map(unparsed, examples), batch_size=64)
        ]


@cache
def _load(named: str) -> Any:
    import spacy

    source = Path(named).expanduser() if named else _MODEL if find_spec(_MODEL) else _fetched()
    try:
        parser = spacy.load(source, exclude=_UNUSED)
    except (OSError, ValueError) as error:
        raise AbsaError(f"Cannot load the parser from {source}. {_REMEDY}") from error
    if "parser" not in parser.pipe_names:
        raise AbsaError(f"The spaCy model {source} has no dependency parser. {_REMEDY}")
    return parser


def _fetched() -> Path:
    folder = home() / "cache" / f"{_MODEL}-{_VERSION}"
    with FileLock(folder.with_name("parser.lock")):
        if not folder.is_dir():
            # In a thread of its own, because a notebook's thread already has an event loop.
            with TemporaryDirectory(dir=folder.parent) as scratch, ThreadPoolExecutor(1) as thread:
                try:
                    thread.submit(asyncio.run, _download(Path(scratch))).result().rename(folder)
                except Exception as error:  # rattler's errors share no narrower base
                    raise AbsaError(f"The parser is missing and could not be fetched. {_REMEDY}") from error
    return folder


async def _download(scratch: Path) -> Path:
    """spaCy's models are not on PyPI, but they are on conda-forge."""
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    client = Client(timeout=_TIMEOUT_SECONDS)
    wanted = [f"spacy-model-{_MODEL}=={_VERSION}"]
    found = await Gateway(scratch, client=client).query(["conda-forge"], ["noarch"], wanted, recursive=False)
    record = found[0][0]
    await download_and_extract(client, record.url, scratch / "package", record.sha256)
    return scratch / "package" / "site-packages" / _MODEL / f"{_MODEL}-{_VERSION}"
