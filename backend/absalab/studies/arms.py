"""A study given from Python as its arms alone. Each is judged against the first."""

from collections.abc import Mapping, Sequence
from typing import Any

from torch import nn

from absalab.analysis.loss_names import MODULE
from absalab.errors import AbsaError
from absalab.nn.loss_registry import name_of
from absalab.studies.declaration import Study, checked_study

Arms = Mapping[str, Mapping[str, Any]]
LossModules = Mapping[str, nn.Module]  # by the `loss` setting that stands for each


def study_of_arms(arms: Arms, data: Sequence[str], shared: Mapping[str, Any]) -> tuple[Study, LossModules]:
    """`shared` settings go into each arm. In the study, an arm's loss module is known by the arm's name."""
    if not (isinstance(arms, Mapping) and arms and all(isinstance(arm, Mapping) for arm in arms.values())):
        raise AbsaError('Give the arms as settings by name, such as {"ce": {}, "ghm": {"loss": "ghm"}}.')
    if not data:
        raise AbsaError('Name the data to train on, such as data="sample".')
    declared = {str(name): {**shared, **settings} for name, settings in arms.items()}
    modules = {}
    for name, settings in declared.items():
        if "recipe" not in settings:
            raise AbsaError(f'The arm {name!r} has no recipe. Give one, such as recipe="tagger-linear".')
        if _is_module(settings.get("loss", "")):
            modules[MODULE + name] = settings["loss"]
            settings["loss"] = MODULE + name
    baseline, *rivals = declared
    claims = {rival: _claim(rival, baseline) for rival in rivals}
    study = {"title": "Your study", "data": list(data), "arms": declared, "claims": claims}
    return checked_study(study, "The study"), modules


def _is_module(loss: object) -> bool:
    """Refuses what is neither a module nor names."""
    if isinstance(loss, list):
        if not all(isinstance(name, str) for name in loss):
            raise AbsaError("A list of losses may hold only names. Give each module an arm of its own.")
        return False
    return not isinstance(loss, str) and bool(name_of(loss))


def _claim(rival: str, baseline: str) -> dict[str, Any]:
    contrast = {"says": f"{rival} minus {baseline}", "a": rival, "b": baseline}
    return {"says": f"{rival} beats {baseline}.", "contrasts": [contrast]}
