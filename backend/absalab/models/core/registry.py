"""Finds the recipes: each module in `absalab.models` lists its own, and other packages register theirs."""

import warnings
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pkgutil import iter_modules
from typing import Any

from absalab import models
from absalab.errors import first_line, unknown
from absalab.models.core.recipe import Recipe


@cache
def recipes() -> dict[str, Recipe[Any]]:
    papers = [import_module(f"{models.__name__}.{module.name}") for module in iter_modules(models.__path__)]
    found = {recipe.name: recipe for paper in papers for recipe in getattr(paper, "RECIPES", ())}
    for entry in entry_points(group="absalab.recipes"):
        try:
            recipe = entry.load()
            if not isinstance(recipe, Recipe) or recipe.name in found:
                raise ValueError("it is not a Recipe with a name of its own")
            found[recipe.name] = recipe
        except Exception as error:  # another package's fault must not hide our recipes
            warnings.warn(f"The recipe {entry.value} is left out: {first_line(error)}", stacklevel=1)
    return found


def find_recipe(name: str) -> Recipe[Any]:
    if name not in recipes():
        raise unknown("recipe", name, recipes())
    return recipes()[name]
