"""A drawing for each type of view. Each module here registers its own with `render`."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from absalab.data.example import Example
from absalab.views.base import View
from absalab_ui.renderers.base import render


def show_view(view: View, example: Example, key: str, caption: str) -> None:
    _register_all()
    render(view, example, key, caption)


@cache
def _register_all() -> None:
    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
