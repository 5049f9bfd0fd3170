"""A student's files, from the upload until the sweep."""

import time

import pytest

import browser
from absalab import classroom
from browser import expect, keyed, settle, visit

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def upload(page, name):
    text = f"The {name} was lovely.\nThe {name} was cold.\n"
    file = {"name": f"{name}.txt", "mimeType": "text/plain", "buffer": text.encode()}
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("button", name="Use this file").click()
    settle(page)


def test_files_outlast_a_reload_can_be_removed_and_are_swept(chromium, page, home, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setenv("ABSALAB_KEEP_MINUTES", "0.25")

    def stored():
        return sorted(path.name for path in scratch.glob("absalab-visitors-*/*/datasets/*"))

    with browser.dashboard("--classroom") as site, chromium.new_context() as elsewhere:
        visit(page, f"{site}/?input=A+file&section=Label")
        upload(page, "soup")
        page.get_by_role("button", name="Save labels").click()
        expect(page.get_by_text("Your corrections (1)")).to_be_attached()
        link, second_tab = page.url, page.context.new_page()
        for tab in (page, second_tab):
            visit(tab, link)
            expect(keyed(tab, "file").get_by_role("combobox")).to_have_value("my/soup")
            expect(tab.get_by_text("Your corrections (1)")).to_be_attached()
        second_tab.close()
        visit(classmate := elsewhere.new_page(), link)
        expect(classmate.get_by_text("is not among your files")).to_be_visible()

        page.get_by_role("button", name="Remove", exact=True).first.click()
        page.get_by_role("button", name="Remove it for good").click()
        expect(keyed(page, "confirmation")).to_contain_text("Removed my/soup")
        settle(page)
        names = ["soup", "bread", "wine", "tea", "cake", "rice"]
        for name in names[: classroom.MOST_UPLOADS]:
            upload(page, name)
            expect(keyed(page, "file").get_by_role("combobox")).to_have_value(f"my/{name}")
            expect(page.get_by_text("Your corrections")).to_have_count(0)
        upload(page, names[-1])
        expect(page.get_by_text("Remove one first")).to_be_in_viewport()
        assert stored() == sorted(names[:-1])

        page.close()
        deadline = time.monotonic() + 120
        while stored():
            assert time.monotonic() < deadline
            time.sleep(0.2)
