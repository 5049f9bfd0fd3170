"""Showing an `AbsaError` as its one line, wherever it is raised: in a page, a callback or a fragment."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.runtime.scriptrunner import RerunData, get_script_run_ctx

from absalab.errors import AbsaError
from absalab_ui.shared.markup import literal

_CAUGHT = "mistake in a callback"


@contextmanager
def in_place() -> Iterator[None]:
    """A mistake ends this part of the page, and the rest goes on. Also a decorator."""
    try:
        yield
    except AbsaError as error:
        st.error(literal(str(error)))


def catch(error: Exception) -> bool:
    """Streamlit's handler for what escapes the page. Other exceptions are bugs, and keep their traceback."""
    run = get_script_run_ctx()
    if not (isinstance(error, AbsaError) and run and run.script_requests):
        return False
    if run.has_script_started:  # in a fragment
        st.error(literal(str(error)))
    else:  # in a callback, after which Streamlit would draw no page; st.rerun is not allowed here
        st.session_state[_CAUGHT] = str(error)
        run.script_requests.request_rerun(RerunData(run.query_string, page_script_hash=run.page_script_hash))
    return True


def report_caught() -> None:
    """As a toast, which is in view wherever the click was."""
    if message := st.session_state.pop(_CAUGHT, ""):
        st.toast(literal(message), icon=":material/error:", duration="long")
