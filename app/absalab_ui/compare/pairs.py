"""For each paper, the starter runs that stand for its baseline and its method."""

import streamlit as st

from absalab.data.corpora import SAMPLE
from absalab.runs.store import open_run
from absalab_ui.shared import caches, state

PAIRS = {
    "GHM": ("ce-rest14", "ghm-rest14"),
    "H-SUM": ("asc-bert", "asc-hsum"),
    "ASA-MTL": ("atae-lstm", "asa-mtl"),
    "Latent graphs": ("dep-gcn", "kuma-gcn"),
    "Tree-BERT": ("bert-target", "tree-bert"),
}


def show_pairs() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Compare a paper's method with its baseline:", width="content")
        for paper, pair in PAIRS.items():
            st.button(paper, on_click=_choose, args=pair, type="tertiary")


def _choose(baseline: str, method: str) -> None:
    data = open_run(method).info.data[0]
    shown = data if caches.corpus(data).available else SAMPLE
    state.choose(first=baseline, second=method, data=shown, scored=None, question=None)
