"""A lesson is a Markdown file. Its `ask`, `try` and `claims` blocks hold TOML; see docs/teaching.md."""

import tomllib
from pathlib import Path
from typing import NamedTuple, Self

from markdown_it import MarkdownIt
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from absalab.errors import first_line
from absalab.paths import BUNDLE, home


class _Block(BaseModel):
    model_config = ConfigDict(extra="forbid")


class AskBlock(_Block):
    """The lesson goes on once the student has made a prediction."""

    question: str
    options: list[str] = Field(min_length=2)
    answer: str | None = None

    @model_validator(mode="after")
    def _answer_is_an_option(self) -> Self:
        if self.answer not in (None, *self.options):
            raise ValueError("the answer must be one of the options")
        return self


class TryBlock(_Block):
    show: str
    runs: list[str] = Field([], max_length=3)
    text: str = ""
    examples: list[str] = []  # other texts, each behind a button
    aspect: str = ""  # the words to open on, in any text that has them


class ClaimsBlock(_Block):
    names: list[str] = Field(min_length=1)


class UnreadableBlock(NamedTuple):
    """Stands for a block that cannot be read, so that the rest of the lesson still can."""

    message: str


Part = str | AskBlock | TryBlock | ClaimsBlock | UnreadableBlock
_BLOCKS: dict[str, type[AskBlock | TryBlock | ClaimsBlock]] = {
    "ask": AskBlock,
    "try": TryBlock,
    "claims": ClaimsBlock,
}


class Lesson(NamedTuple):
    title: str
    parts: list[Part]  # prose and blocks alternate


def lesson_files() -> dict[str, Path]:
    """By name, in order. A teacher's file replaces the shipped one of its name."""
    folders = (BUNDLE / "app" / "lessons", home() / "lessons")
    return dict(sorted({file.stem: file for folder in folders for file in folder.glob("[!.]*.md")}.items()))


def read_lesson(file: Path) -> Lesson:
    lines = file.read_text(encoding="utf-8-sig", errors="replace").strip().split("\n")
    title = lines.pop(0).lstrip("# ") if lines[0].startswith("# ") else file.stem
    parts: list[Part] = []
    done = 0
    for token in MarkdownIt().parse("\n".join(lines)):
        kind = token.info.strip().lower()
        if token.type == "fence" and token.map and kind in _BLOCKS:
            parts += ["\n".join(lines[done : token.map[0]]), _read_block(kind, token.content, file)]
            done = token.map[1]
    return Lesson(title, [*parts, "\n".join(lines[done:])])


def _read_block(kind: str, toml: str, file: Path) -> Part:
    where = f"The {kind} block that begins “{toml.strip()[:30]}” in {file.name}"
    try:
        return _BLOCKS[kind].model_validate(tomllib.loads(toml))
    except ValidationError as error:
        fault = error.errors()[0]
        place = f" at {fault['loc'][0]}" if fault["loc"] else ""
        return UnreadableBlock(f"{where} has a fault{place}: {fault['msg']}.")
    except tomllib.TOMLDecodeError as error:
        return UnreadableBlock(f"{where} is not TOML: {first_line(error)}.")
