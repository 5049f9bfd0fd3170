"""The sentence's tree: the parser's, until the user edits its brackets."""

import re
from contextlib import suppress
from dataclasses import replace

import streamlit as st

from absalab.data.brackets import format_brackets, parse_brackets
from absalab.data.example import Example
from absalab.data.trees import with_trees
from absalab.errors import AbsaError
from absalab_ui.markup import literal
from absalab_ui.state import recall, remember

_EDITED = "brackets"


def plain_brackets(example: Example) -> str:
    """`((the fan) rattles)`, unless words such as USB would then be read as labels."""
    unlabelled = tuple(replace(node, label=None) for node in example.tree or ())
    full = format_brackets(replace(example, tree=unlabelled))
    plain = re.sub(r"\(X (?:([^()]+)\))?", lambda node: node[1] or "(", full)
    with suppress(AbsaError):
        if parse_brackets(plain, example.text).tree == unlabelled:
            return plain
    return full


def bracketed(example: Example) -> Example:
    """The user's own tree, if they gave a sound one for this sentence, or else the parser's."""
    if st.session_state.setdefault("brackets of", example.key) != example.key:
        st.session_state["brackets of"] = example.key
        remember(_EDITED, None)
    with suppress(AbsaError):  # the editor shows the fault
        return parse_brackets(recall(_EDITED), example.text)
    with st.spinner("Parsing…"):
        return with_trees([example])[0]


def editor(example: Example) -> None:
    edited = recall(_EDITED)
    remember(_EDITED, edited)
    key = f"brackets box {example.key} {st.session_state.setdefault('brackets resets', 0)}"
    st.text_area(
        "Brackets: move one, press Ctrl+Enter, and see the labels change",
        edited or plain_brackets(example),
        height=68,
        key=key,
        on_change=lambda: remember(_EDITED, st.session_state[key].strip()),
        help="A parser's output can be pasted here too. More than two children are joined from the right.",
    )
    if not edited:
        return
    try:
        parse_brackets(edited, example.text)
    except AbsaError as fault:
        st.error(literal(f"{fault} The parser's tree is drawn instead."))
    st.button("Back to the parser's tree", on_click=_reset, icon=":material/undo:")


def _reset() -> None:
    remember(_EDITED, None)
    st.session_state["brackets resets"] += 1
