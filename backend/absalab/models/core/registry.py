"""Finds the recipes: each module or package in `absalab.models` lists its own in `RECIPES`."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from absalab import models
from absalab.errors import unknown
from absalab.models.core.recipe import Recipe


@cache
def recipes() -> dict[str, Recipe[Any]]:
    papers = [import_module(f"{models.__name__}.{module.name}") for module in iter_modules(models.__path__)]
    return {recipe.name: recipe for paper in papers for recipe in getattr(paper, "RECIPES", ())}


def find_recipe(name: str) -> Recipe[Any]:
    if name not in recipes():
        raise unknown("recipe", name, recipes())
    return recipes()[name]
