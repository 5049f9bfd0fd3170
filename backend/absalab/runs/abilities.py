"""What a run can do, told from its description and without loading it."""

from functools import cache
from importlib import import_module
from inspect import getmembers, isclass
from pkgutil import iter_modules

from absalab import tasks
from absalab.runs.info import RunInfo
from absalab.tasks.abilities import Abilities
from absalab.tasks.base import Task


def abilities_of(info: RunInfo) -> Abilities:
    known = _tasks_by_name()
    of_tasks = [known[task.name].abilities(task.labels) for task in info.tasks if task.name in known]
    of_model = Abilities(
        categories=tuple(info.vocabulary.get("categories", ())),
        views=frozenset(info.views),
        has_embeddings=info.has_embeddings,
        can_be_told_terms=True,
    )
    return Abilities.together([*of_tasks, of_model])


@cache
def _tasks_by_name() -> dict[str, type[Task]]:
    """Those in `absalab.tasks`. One that a model defines for itself is a side task, and adds no ability."""
    modules = [import_module(f"{tasks.__name__}.{module.name}") for module in iter_modules(tasks.__path__)]
    classes = [member for module in modules for _, member in getmembers(module, isclass)]
    return {task.name: task for task in classes if issubclass(task, Task) and "name" in vars(task)}
