"""What a run's `loss` setting is called in a sentence or a figure."""

MODULE = "module:"  # begins the setting of a run whose loss was a torch module, given from Python
BUILT_IN_TITLES = {"ce": "CE", "weighted": "weighted CE", "focal": "focal", "ghm": "GHM"}


def loss_title(loss: str) -> str:
    return BUILT_IN_TITLES.get(loss, loss.removeprefix(MODULE))


def is_module(loss: str) -> bool:
    return loss.startswith(MODULE)
