"""Starting the dashboard and driving it in Chromium, for tests, benchmarks and screenshots."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE = 180_000  # milliseconds; the first page may have to download its encoder
expect.set_options(timeout=PATIENCE)
_NO_GPU = ["--disable-gpu", "--disable-software-rasterizer"]  # an emulated one keeps a core busy
_APP = (sys.executable, "-m", "absalab", "app")


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_NO_GPU)


@contextmanager
def dashboard(*flags: str, command: Sequence[str] = _APP, port_flag: str = "--port") -> Iterator[str]:
    """Yields the address of a running `absalab app`, which is not told of any benchmark data."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment = {name: value for name, value in os.environ.items() if name != "ABSALAB_DATA"}
    environment["STREAMLIT_SERVER_HEADLESS"] = "true"
    server = subprocess.Popen([*command, port_flag, str(port), *flags], env=environment)
    try:
        address = f"http://127.0.0.1:{port}"
        while not _answers(address):
            assert server.poll() is None, "the dashboard did not start"
            time.sleep(0.2)
        yield address
    finally:
        server.terminate()
        server.wait()


def settle(page: Page) -> None:
    """Wait until the script has run to its end, and fail if it raised."""
    idle = page.locator('[data-testid="stApp"][data-test-script-state="notRunning"]')
    expect(page.locator("h1")).to_be_visible()
    for _ in range(2):  # one run may start another
        page.wait_for_timeout(400)
        expect(idle).to_be_attached()
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)
    assert not page.get_by_test_id("stException").all_inner_texts()


def visit(page: Page, address: str) -> None:
    page.goto(address)
    settle(page)


def keyed(page: Page, key: str) -> Locator:
    """The element that was given this `key`."""
    return page.locator(".st-key-" + "".join(c if c.isalnum() or c in "-_" else "-" for c in key))


def click_mark(page: Page, mark: Locator) -> None:
    """Plotly takes clicks on a layer above its marks, so this clicks near the top: a log bar has no foot."""
    mark.scroll_into_view_if_needed()
    box = mark.bounding_box()
    assert box
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + min(box["height"] / 2, 8))
    page.wait_for_timeout(200)
    page.mouse.down()
    page.mouse.up()
    settle(page)


def choose(page: Page, key: str, option: str) -> None:
    """Pick an option of a selectbox or multiselect."""
    box = keyed(page, key).get_by_role("combobox")
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def _answers(address: str) -> bool:
    try:
        return build_opener(ProxyHandler({})).open(f"{address}/_stcore/health").status == 200
    except (URLError, ConnectionError):
        return False
