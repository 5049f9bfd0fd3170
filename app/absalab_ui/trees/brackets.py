"""The sentence's tree: the parser's, until the user edits its brackets."""

import re
from contextlib import suppress
from dataclasses import replace

import streamlit as st

from absalab.data.brackets import format_brackets, parse_brackets
from absalab.data.example import Example
from absalab.data.trees import with_trees
from absalab.errors import AbsaError
from absalab_ui.shared import kept, state
from absalab_ui.shared.markup import literal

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


def choose_tree(example: Example) -> None:
    """From a callback: shows this text with its own words and tree, which parsing it again might not give."""
    state.choose(text=example.text, **{_EDITED: plain_brackets(example)})


def bracketed(example: Example) -> Example:
    """The tree that was chosen or typed for this sentence, if it is sound, or else the parser's."""
    with suppress(AbsaError):  # the editor shows the fault
        return parse_brackets(state.recall(_EDITED, on=example.key), example.text)
    with st.spinner("Parsing…"):
        return with_trees([example])[0]


def editor(example: Example) -> None:
    edited = kept.text_area(
        "The tree in brackets: move a bracket, and see the labels change",
        _EDITED,
        plain_brackets(example),
        on=example.key,
        height=68,
        help="A parser's output can be pasted here too. "
        "A node with over two children is split into pairs, from the right.",
    )
    if not state.recall_all(_EDITED, on=example.key):
        return
    try:
        parse_brackets(edited, example.text)
    except AbsaError as fault:
        st.error(literal(f"{fault} The parser's tree is drawn instead."))
    st.button("Use the parser's tree", on_click=state.forget, args=[_EDITED], icon=":material/undo:")
