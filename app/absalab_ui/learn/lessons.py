"""A lesson is a Markdown file. Its `ask`, `try` and `claims` blocks hold TOML; see docs/teaching.md."""

import tomllib
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from absalab.errors import AbsaError, first_line
from absalab.paths import BUNDLE, home


class _Block(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Ask(_Block):
    """The lesson goes on once the student has made a prediction."""

    question: str
    options: list[str] = Field(min_length=2)


class Try(_Block):
    show: str
    runs: list[str] = Field([], max_length=3)
    text: str = ""


class Claims(_Block):
    names: list[str]


Part = str | Ask | Try | Claims
_BLOCKS: dict[str, type[Ask | Try | Claims]] = {"ask": Ask, "try": Try, "claims": Claims}


class Lesson(NamedTuple):
    title: str
    parts: list[Part]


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
        if token.type == "fence" and token.map and (block := _BLOCKS.get(token.info.strip().lower())):
            where = f"The {token.info} block that begins “{token.content.strip()[:30]}” in {file.name}"
            try:
                parts += ["\n".join(lines[done : token.map[0]]), block(**tomllib.loads(token.content))]
            except ValidationError as error:
                fault = error.errors()[0]
                raise AbsaError(f"{where} has a fault at {fault['loc'][0]}: {fault['msg']}.") from error
            except tomllib.TOMLDecodeError as error:
                raise AbsaError(f"{where} is not TOML: {first_line(error)}.") from error
            done = token.map[1]
    return Lesson(title, [*parts, "\n".join(lines[done:])])
