"""The way out when an English run meets another language."""

from collections.abc import Sequence

import streamlit as st

from absalab.data.example import Example
from absalab.runs.cautions import is_foreign_to
from absalab.runs.run import Run
from absalab.runs.store import MULTILINGUAL_ANALYSER, has_run
from absalab_ui.shared import state


def offer_multilingual(run: Run, examples: Sequence[Example]) -> bool:
    """Whether the button is shown."""
    if run.name == MULTILINGUAL_ANALYSER or not has_run(MULTILINGUAL_ANALYSER):
        return False
    if not is_foreign_to(run, examples):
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
