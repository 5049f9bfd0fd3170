import os
import shutil
import sys

import pytest
import torch
from hypothesis import settings

import tiny
from absalab.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def shared_home(tmp_path_factory):
    """Tests never touch the user's own runs."""
    os.environ["ABSALAB_HOME"] = str(folder := tmp_path_factory.mktemp("home"))
    yield folder
    shutil.rmtree(folder / "cache" / "serving", ignore_errors=True)  # a gigabyte, which pytest would keep


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A home with no runs but the starters."""
    monkeypatch.setenv("ABSALAB_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs the command; returns its standard output, or the message that it exits with."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["absalab", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        output = capsys.readouterr().out
        return ended.value.code or output

    return run


@pytest.fixture
def cards(monkeypatch):
    """Fakes CUDA cards. Each is None if it works, or else the error that its first computation raises."""
    from absalab.nn import devices

    def install(*errors):
        def compute_on(name):
            if name != "cpu" and (error := errors[torch.device(name).index]):
                raise error

        monkeypatch.setattr(devices, "counted_gpus", lambda: [f"cuda:{n}" for n in range(len(errors))])
        monkeypatch.setattr(devices, "_compute_on", compute_on)
        devices._is_usable.cache_clear()

    yield install
    devices._is_usable.cache_clear()


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """The folder of a small BERT with random weights."""
    return tiny.save_encoder(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session")
def site(shared_home):
    """The address of a dashboard that has the starter runs and no benchmark data."""
    import browser  # here and below, because a GPU host has no Playwright

    with browser.dashboard() as address:
        yield address


@pytest.fixture(scope="session")
def chromium():
    import browser

    if not browser.CHROMIUM:
        pytest.skip("Chromium is not installed")
    with browser.chromium() as launched:
        yield launched


@pytest.fixture
def page(chromium):
    import browser

    with chromium.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.set_default_timeout(browser.PATIENCE)
        yield context.new_page()


def pytest_ignore_collect(collection_path, config):
    """`pytest -m gpu` must work on a host that lacks what the other tests import."""
    if config.getoption("markexpr") == "gpu" and collection_path.suffix == ".py":
        return "mark.gpu" not in collection_path.read_text(encoding="utf-8")
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests in the browser share a process, and so one dashboard."""
    for item in items:
        if item.get_closest_marker("browser"):
            item.add_marker(pytest.mark.xdist_group("browser"))


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("there is no CUDA device")
