"""Two students on one classroom server, in Chromium."""

import pytest

import browser
from browser import expect, keyed, settle, visit

pytestmark = pytest.mark.browser


def test_two_students_see_nothing_of_each_other_and_a_link_restores_a_lesson(chromium, page, home, tmp_path):
    with browser.dashboard("--classroom") as site, chromium.new_context() as elsewhere:
        other = elsewhere.new_page()
        visit(other, f"{site}/learn?lesson=1-aspects&1-aspects.1=A+splendid+kettle.&1-aspects.2=Nothing")
        expect(keyed(other, "try-1").locator(".sentence")).to_have_text("A splendid kettle.")
        expect(other.get_by_role("heading", name="Terms and categories")).to_be_visible()

        for student, text in ((page, "The soup was secretly vile."), (other, "The keyboard is lovely.")):
            visit(student, f"{site}/?input=A+file&section=Label")
            expect(keyed(student, "file").get_by_role("combobox")).to_have_value("sample")
            file = {"name": "mine.txt", "mimeType": "text/plain", "buffer": text.encode()}
            student.locator("input[type=file]").set_input_files(file)
            student.get_by_role("button", name="Use this file").click()
            settle(student)
            expect(keyed(student, "file").get_by_role("combobox")).to_have_value("my/mine")
            expect(keyed(student, "editor").locator(".sentence")).to_have_text(text)
            student.get_by_role("button", name="Save labels").click()
            expect(student.get_by_text("Your corrections (1)")).to_be_visible()

        page.get_by_role("link", name="Train", exact=True).click()
        expect(page.get_by_text("nobody can train")).to_be_visible()
    models = home / "cache" / "serving"  # made from the starters, and from nothing of a student's
    assert not [path for path in home.rglob("*") if path.is_file() and not path.is_relative_to(models)]
