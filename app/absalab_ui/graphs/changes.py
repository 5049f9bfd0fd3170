"""The user's chosen edge and edits. The URL holds them, and another sentence clears them."""

import re
from collections.abc import Sequence

import streamlit as st

from absalab.data.example import Example
from absalab.views.graphs import EdgeEdit
from absalab_ui.graphs.edges import Pair
from absalab_ui.state import recall, remember


def keep_only_for(example: Example, words: range) -> None:
    scope = (example.key, example.heads, words)
    if st.session_state.get("edits of", scope) != scope:
        remember("edge", None)
        remember("edits", None)
    st.session_state["edits of"] = scope
    for key in ("edge", "edits"):  # back into the URL, after a visit to another page
        remember(key, recall(key))


def chosen_pair(words: int) -> Pair | None:
    match = re.fullmatch(r"(\d{1,4})-(\d{1,4})", recall("edge"))
    return (int(match[1]), int(match[2])) if match and int(match[1]) < int(match[2]) < words else None


def choose(pair: Sequence[int]) -> None:
    if pair[0] != pair[1]:
        remember("edge", f"{min(pair[:2])}-{max(pair[:2])}")


def edits(words: int) -> tuple[EdgeEdit, ...]:
    """They are written as `cut-tree-1-2.add-latent-1-3`."""
    return tuple(
        EdgeEdit(graph == "latent", int(first), int(second), verb == "add")
        for verb, graph, first, second in re.findall(
            r"(cut|add)-(tree|latent)-(\d{1,4})-(\d{1,4})", recall("edits")
        )
        if int(first) < int(second) < words
    )


def store(made: Sequence[EdgeEdit]) -> None:
    written = [
        f"{'add' if present else 'cut'}-{'latent' if latent else 'tree'}-{first}-{second}"
        for latent, first, second, present in made
    ]
    remember("edits", ".".join(written))
