"""A run's cautions, with the way out when an English run meets another language."""

from collections.abc import Sequence

import streamlit as st

from absalab.runs.cautions import english_only
from absalab.runs.run import Run
from absalab.runs.store import MULTILINGUAL_ANALYSER, has_run
from absalab_ui.shared import state
from absalab_ui.shared.markup import literal


def show_cautions(run: Run, cautions: Sequence[str]) -> bool:
    """Returns whether the multilingual analyser is offered."""
    for caution in cautions:
        st.warning(literal(caution))
    if english_only(run) not in cautions:
        return False
    if run.name == MULTILINGUAL_ANALYSER or not has_run(MULTILINGUAL_ANALYSER):
        return False
    st.button(
        "Ask the multilingual analyser",
        key="once multilingual",
        icon=":material/translate:",
        help="It reads other languages too. Its first use downloads 480 MB.",
        on_click=state.choose,
        kwargs={"run": MULTILINGUAL_ANALYSER},
    )
    return True
