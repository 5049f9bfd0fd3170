"""The manual's links lead somewhere, its flags exist, its `sh` examples run, and `console` ones are true."""

import re
import shlex
import shutil

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command

from absalab.cli import app
from absalab.paths import BUNDLE
from absalab.studies.declaration import read_study
from absalab_ui.learn.lessons import read_lesson
from absalab_ui.learn.numbers import filled_in

DOCS, EXAMPLES = BUNDLE / "docs", BUNDLE / "examples"
PAGES = [BUNDLE / "README.md", EXAMPLES / "README.md", *sorted(DOCS.rglob("*.md"))]
PERCENTAGE = re.compile(r"\d+(?=%)|\d+\.\d+")  # a confidence or a score, but no offset
TOLERANCE = 2  # points, for another processor's rounding
OMITTED = "..."  # as a last line, it stands for the rest of the output


def blocks(page, language):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return [token.content for token in tokens if token.type == "fence" and token.info == language]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {"", *(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)}


def is_slow(command):
    needs_large_encoder = command.startswith("absalab predict") and "--run" not in command
    return needs_large_encoder or command.startswith("absalab train")


def scripts():
    """Each page's `sh` blocks, which run in order."""
    for page in PAGES:
        commands = "".join(blocks(page, "sh")).splitlines()
        marks = [pytest.mark.slow] if any(map(is_slow, commands)) else []
        if commands:
            yield pytest.param(commands, id=page.name, marks=marks)


def transcripts():
    """A `console` block is one command after `$ `, and then its standard output."""
    for page in PAGES:
        for block in blocks(page, "console"):
            command, *output = block.removeprefix("$ ").splitlines()
            marks = [pytest.mark.slow] if is_slow(command) else []
            yield pytest.param(command, output, id=page.name, marks=marks)


def without_percentages(lines):
    return [PERCENTAGE.sub("#", line).split() for line in lines]


def percentages(lines):
    return [float(number) for line in lines for number in PERCENTAGE.findall(line)]


@pytest.fixture
def shell(run, home, tmp_path, monkeypatch):
    """Runs a line of the manual in a folder that has `examples/`, and returns what it prints."""
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)

    def shell(command):
        program, *arguments = shlex.split(command)
        assert program == "absalab"
        said = run(*arguments)
        assert said.endswith("\n") or not said, (command, said)  # a refusal has no line end
        return said

    return shell


def test_links_and_pictures_lead_somewhere():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            if not target.is_file() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []


def test_the_readme_leads_to_every_page():
    readme = (BUNDLE / "README.md").read_text(encoding="utf-8")
    paths = [page.relative_to(BUNDLE).as_posix() for page in DOCS.rglob("*.md")]
    assert [path for path in paths if f"]({path})" not in readme] == []


def test_every_command_and_flag_exists():
    lines = [line for page in PAGES for block in blocks(page, "") for line in block.splitlines()]
    commands = [line for line in lines if line.startswith("absalab ")]
    assert commands
    for line in commands:
        command = get_command(app)
        for word in line.split()[1:3]:
            has_subcommands = hasattr(command, "commands") and not word.startswith("-")
            command = command.commands[word] if has_subcommands else command
        flags = {flag for parameter in command.params for flag in parameter.opts}
        assert set(re.findall(r"--[a-z][a-z-]*", line)) <= flags, line


@pytest.mark.parametrize("commands", list(scripts()))
def test_the_examples_run(commands, shell):
    for command in commands:
        shell(command)


@pytest.mark.parametrize(("command", "shown"), list(transcripts()))
def test_a_command_prints_what_the_manual_shows(command, shown, shell):
    printed = shell(command).splitlines()
    if shown[-1] == OMITTED:
        shown = shown[:-1]
        printed = printed[: len(shown)]
    now = "It now prints:\n" + "\n".join(printed)
    assert without_percentages(printed) == without_percentages(shown), now
    assert percentages(printed) == pytest.approx(percentages(shown), abs=TOLERANCE), now


def test_the_python_example_runs(home):
    example = blocks(DOCS / "reference.md", "python")[0]
    exec(example, names := {})
    assert names["run"].name == "mine"


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_example_of_a_function_runs(home, capsys):
    exec(blocks(DOCS / "own-models.md", "python")[0], {})
    assert capsys.readouterr().out == "analyser is better\n"


def test_the_example_study_and_lesson_can_be_read(tmp_path):
    (study,) = blocks(DOCS / "studies.md", "toml")
    (lesson,) = blocks(DOCS / "teaching.md", "markdown")
    (tmp_path / "study.toml").write_text(study, encoding="utf-8")
    (tmp_path / "lesson.md").write_text(lesson, encoding="utf-8")
    assert len(read_study(tmp_path / "study.toml").cells("sample", "quick")) == 3
    assert "accuracy" in filled_in(read_lesson(tmp_path / "lesson.md").parts[4])


def test_the_guide_quotes_the_example_study():
    study = EXAMPLES / "wrong_labels.toml"
    assert blocks(DOCS / "guides" / "researcher.md", "toml") == [study.read_text(encoding="utf-8")]
    assert [cell.name for cell in read_study(study).cells("sample", "quick")] == ["ce", "ghm"]
