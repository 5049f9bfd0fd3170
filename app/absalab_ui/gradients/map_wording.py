"""What the map of losses says in words."""

from typing import Any

import pandas as pd

from absalab.analysis.loss_names import loss_title
from absalab.studies.loss_map import BASELINE, LossMap


def record(gains: pd.DataFrame, loss: str) -> str:
    """Where this loss's interval lies above 0, and where below."""
    cells = gains[gains.loss == loss]
    wins = _where(cells[cells.verdict == "supported"], len(cells))
    defeats = _where(cells[cells.verdict == "contradicted"], len(cells))
    return f"{_opening(loss)} clearly beats cross-entropy {wins}, and is clearly worse {defeats}."


def cell_summary(loss_map: LossMap, cell: Any) -> str:
    """`cell` is a row of the map's gains."""
    seeds = ", ".join(f"{gain:+.1f}" for gain in cell.by_seed)
    sentences = [
        f"**{_opening(cell.loss)}, {cell['training data']}.**",
        f"Cross-entropy has F1 {cell['F1 of CE']:.1f}. Seed by seed, the gain is {seeds}.",
    ]
    for loss in (cell.loss, BASELINE):
        collapsed = sum(trial.state == "collapsed" for trial in loss_map.trials(cell.condition, loss))
        if collapsed:
            sentences.append(f"{_opening(loss)} collapsed in {collapsed} of its {cell.seeds} runs.")
    return " ".join(sentences)


def search_summary(loss_map: LossMap, condition: str, loss: str) -> str:
    tried = ", ".join(f"{f1:.0f} at {lr:g}" for lr, f1 in loss_map.dev_f1_by_rate(condition, loss).items())
    return f"On dev, the first seed's F1 was {tried}."


def _where(cells: pd.DataFrame, conditions: int) -> str:
    if cells.empty:
        return "nowhere"
    if len(cells) == conditions > 1:
        return f"in all {conditions} conditions"
    named = f" ({'; '.join(cells['training data'])})" if len(cells) <= conditions / 2 else ""
    return f"in {len(cells)} of the {conditions} conditions{named}"


def _opening(loss: str) -> str:
    title = loss_title(loss)
    return title[0].upper() + title[1:]
