"""`absalab runs` and `absalab recipes`."""

from absalab.cli.output import AsJson, print_json, print_table


def runs(as_json: AsJson = False) -> None:
    """List the starter runs and your own."""
    from absalab.runs.store import list_runs

    found = list_runs()
    if as_json:
        print_json([run.summary() for run in found])
    else:
        rows = [(r.name, r.info.recipe, r.state, r.damage or r.headline()) for r in found]
        print_table(("name", "recipe", "state", "test score"), rows)


def recipes(as_json: AsJson = False) -> None:
    """List what can be trained. With --json, also each preset's settings."""
    from absalab.models.core import registry
    from absalab.models.core.recipe import PRESETS

    found = registry.recipes().values()
    if as_json:
        presets = [{preset: recipe.configure(preset).model_dump() for preset in PRESETS} for recipe in found]
        pairs = zip(found, presets, strict=True)
        print_json(
            [
                {"name": recipe.name, "summary": recipe.summary, "presets": settings}
                for recipe, settings in pairs
            ]
        )
    else:
        print_table(("name", "summary"), [(recipe.name, recipe.summary) for recipe in found])
