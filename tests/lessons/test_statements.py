"""The checks on lessons must themselves be able to fail."""

from pathlib import Path

import pytest

from statements import LESSONS, Checked

LESSON = """# Soup

Soup is *wet*. It is often hot.

```ask
question = "Is soup wet?"
options = ["Yes", "No"]
answer = "Yes"
```
"""


def unchecked(folder, text):
    (folder / "soup.md").write_text(text, encoding="utf-8")
    lesson = Checked("soup", background=["Soup is wet"], folder=folder)
    lesson.holds("often hot")
    lesson.answers("soup wet", "Yes")
    return lesson.unchecked()


@pytest.mark.parametrize("name", sorted(file.stem for file in LESSONS.glob("*.md")))
def test_a_shipped_lesson_has_its_checks(name):
    checks = Path(__file__).with_name(f"test_{name.replace('-', '_')}.py").read_text(encoding="utf-8")
    assert f'"{name}"' in checks
    assert "lesson.unchecked() == []" in checks


@pytest.mark.parametrize(
    ("old", "new", "complaints"),
    [
        ("", "", []),
        ("hot.", "hot. `stew` is thicker.", ["No check: stew is thicker."]),
        ("often hot", "never hot", ["No check: It is never hot.", "Not said: often hot"]),
        ('answer = "Yes"', 'answer = "No"', ["No check of the answer: Is soup wet?"]),
        ('answer = "Yes"', "", ["No check of the answer: Is soup wet?"]),
        ("soup wet?", "it dry?", ["No check of the answer: Is it dry?", "Not asked: soup wet"]),
    ],
)
def test_a_change_to_a_lesson_needs_a_change_to_its_checks(tmp_path, old, new, complaints):
    assert unchecked(tmp_path, LESSON.replace(old, new)) == complaints
