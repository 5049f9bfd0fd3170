"""The manual's links lead somewhere, its flags exist, and its `sh` examples run."""

import re
import shlex

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command

from absalab.cli import app
from absalab.paths import BUNDLE
from absalab.studies.declaration import read_study
from absalab_ui.learn.lessons import read_lesson
from absalab_ui.learn.numbers import filled_in

PAGES = [BUNDLE / "README.md", *sorted((BUNDLE / "docs").rglob("*.md"))]


def blocks(page, language):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return [token.content for token in tokens if token.type == "fence" and token.info == language]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {"", *(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)}


def test_links_and_pictures_lead_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            assert target.is_file(), (page.name, file)
            assert not anchor or anchor in anchors(target), (page.name, anchor)


def test_every_command_and_flag_exists():
    lines = [line for page in PAGES for block in blocks(page, "") for line in block.splitlines()]
    commands = [line for line in lines if line.startswith("absalab ")]
    assert commands
    for line in commands:
        command = get_command(app)
        for word in line.split()[1:3]:
            command = command.commands[word] if hasattr(command, "commands") else command
        flags = {flag for parameter in command.params for flag in parameter.opts}
        assert set(re.findall(r"--[a-z]+", line)) <= flags, line


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
def test_the_examples_run(page, run, home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line)
        assert program == "absalab"
        said = run(*arguments)
        assert said.endswith("\n") or not said, (line, said)  # a refusal has no line end


def test_the_python_example_runs(home):
    (example,) = blocks(BUNDLE / "docs" / "reference.md", "python")
    exec(example, names := {})
    assert names["run"].name == "mine"


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_example_of_a_function_runs(home, capsys):
    exec(blocks(BUNDLE / "docs" / "own-models.md", "python")[0], {})
    assert capsys.readouterr().out == "analyser is better\n"


def test_the_example_study_and_lesson_can_be_read(tmp_path):
    (study,) = blocks(BUNDLE / "docs" / "studies.md", "toml")
    (lesson,) = blocks(BUNDLE / "docs" / "teaching.md", "markdown")
    (tmp_path / "study.toml").write_text(study, encoding="utf-8")
    (tmp_path / "lesson.md").write_text(lesson, encoding="utf-8")
    assert len(read_study(tmp_path / "study.toml").cells("sample", "quick")) == 3
    assert "accuracy" in filled_in(read_lesson(tmp_path / "lesson.md").parts[4])
