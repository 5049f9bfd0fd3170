"""The example in examples/nearby, laid out as pip would install it."""

import json
import tomllib

import pytest
from streamlit.testing.v1 import AppTest

from absalab.models.core.registry import recipes
from absalab.paths import BUNDLE
from absalab_ui.shared.controls import page

EXAMPLE = BUNDLE / "examples" / "nearby"


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(**more):
        groups = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]["entry-points"]
        ((group, entries),) = groups.items()
        (info := tmp_path / "site" / "nearby-1.0.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text("Name: nearby\nVersion: 1.0\n")
        lines = [f"[{group}]", *(f"{name} = {target}" for name, target in (entries | more).items())]
        (info / "entry_points.txt").write_text("\n".join(lines))
        monkeypatch.syspath_prepend(EXAMPLE)
        monkeypatch.syspath_prepend(info.parent)
        recipes.cache_clear()

    yield install
    recipes.cache_clear()


def test_a_registered_recipe_trains_and_appears_on_the_pages(install, run, home):
    install()
    run("train", "nearby", "--data", "sample", "--name", "near", "reach=2")
    (record,) = map(
        json.loads, run("predict", "The soup was delicious.", "--run", "near", "--json").splitlines()
    )
    assert [(aspect["term"], aspect["polarity"]) for aspect in record["aspects"]] == [("soup", "positive")]
    for name, key, value in [
        ("train", "recipe", "nearby"),
        ("attention", "attention_run", "near"),
        ("gradients", "a", "near"),
    ]:
        app = AppTest.from_file(page(name), default_timeout=180)
        app.query_params[key] = value
        app.run()
        faults = [fault.message for fault in app.exception if "st.navigation" not in fault.message]
        assert (app.selectbox(key=key).value, faults) == (value, [])


def test_a_broken_package_hides_no_recipe(install):
    install(broken="nowhere:RECIPE")
    with pytest.warns(UserWarning, match="nowhere:RECIPE is left out"):
        assert {"nearby", "tagger-linear"} <= recipes().keys()
