import os

import pytest
from hypothesis import settings

import tiny

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def shared_home(tmp_path_factory):
    """Tests never touch the user's own runs."""
    os.environ["ABSALAB_HOME"] = str(folder := tmp_path_factory.mktemp("home"))
    return folder


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A home with no runs but the starters."""
    monkeypatch.setenv("ABSALAB_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """The folder of a small BERT with random weights."""
    return tiny.save_encoder(tmp_path_factory.mktemp("bert"))
