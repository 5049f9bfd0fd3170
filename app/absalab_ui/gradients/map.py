"""When does a loss help? The map of each loss's gain over cross-entropy."""

import shlex
from typing import Any

import streamlit as st

from absalab.analysis.gradient_summary import PHASES
from absalab.analysis.loss_names import loss_title
from absalab.plots import loss_map as map_figures
from absalab.studies.loss_map import BASELINE, STUDY, LossMap, mapped_data
from absalab_ui.claims.evidence import read_sources, trials_stamp
from absalab_ui.gradients import map_wording
from absalab_ui.shared import charts, in_view, kept, state

_RESULT = "map cell"


def show_map() -> None:
    maps = _maps(trials_stamp())
    if maps:
        name = kept.selectbox("Data", maps, "map", width=420) if len(maps) > 1 else next(iter(maps))
        _show_gains(name, maps[name])
    else:
        st.info(
            "This map shows each loss's gain over cross-entropy as three things vary: the share of words "
            "outside any aspect (O), the amount of data, and the share of wrong labels. "
            f"It has no results yet: `absalab study {STUDY}` makes them."
        )
    st.caption("To make this map for your own labelled file (add --estimate to learn how long it will take):")
    st.code(shlex.join(["absalab", "study", STUDY, "--data", "reviews.csv"]), language=None)


def _show_gains(name: str, loss_map: LossMap) -> None:
    gains = loss_map.gains
    st.markdown("Each cell is a loss's gain over cross-entropy, in points of F1, with its 95% interval.")
    st.markdown("\n".join(f"- {map_wording.record(gains, loss)}" for loss in gains.loss.unique()))
    is_chosen = (gains.condition + " " + gains.loss) == state.recall("cell", on=name)
    if not is_chosen.any():
        is_chosen = gains.index.to_series() == (gains.loss == "ghm").idxmax()
    chosen = gains[is_chosen].iloc[0]
    trial = loss_map.trials(chosen.condition, chosen.loss)[0]
    source = f"Study: {STUDY} ({trial.recipe}, {trial.settings['encoder'].rpartition('/')[2]}). Data: {name}."
    grid, answer = in_view.beside(_RESULT)
    with grid:
        charts.show(
            map_figures.gain_grid(gains, is_chosen),
            gains.drop(columns=["condition", "by_seed"]),
            "loss-map",
            "Click a cell for its histograms. ▲ and ▼ mark an interval that excludes 0, as one in twenty "
            f"would by chance alone. Each loss's learning rate was chosen on the dev set. {source}",
            lambda mark: state.remember("cell", " ".join(mark)),
            result=_RESULT,
        )
    with answer:
        _show_cell(loss_map, chosen, source)


def _show_cell(loss_map: LossMap, cell: Any, source: str) -> None:
    st.markdown(map_wording.cell_summary(loss_map, cell))
    phase = kept.segmented_control(
        "Third of training", PHASES, "phase", PHASES[-1], label_visibility="collapsed"
    )
    rates = {cell.loss: cell.lr, BASELINE: cell["lr of CE"]}
    histograms = [loss_map.histograms(cell.condition, loss) for loss in rates]
    in_phase = [cells[cells.phase == PHASES.index(phase)].drop(columns="phase") for cells in histograms]
    for side, (loss, lr) in enumerate(rates.items()):
        shown, other = in_phase[side], in_phase[1 - side]
        caption = (
            f"With {loss_title(loss)} at learning rate {lr:g}, {phase} in training; "
            f"the mean of {cell.seeds} seeds. "
            f"{map_wording.search_summary(loss_map, cell.condition, loss)} {source}"
        )
        charts.show(map_figures.histogram(shown, loss, other), shown, f"map-histogram-{side}", caption)


@st.cache_resource(max_entries=1, show_spinner="Drawing the map…")
def _maps(stamp: object) -> dict[str, LossMap]:
    """The user's own come first."""
    return {
        f"{data} ({source})": LossMap.of(data, trials)
        for source, trials in read_sources(stamp).items()
        for data in mapped_data(trials)
    }
