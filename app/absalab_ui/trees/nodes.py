"""The tree, its flips, and the node that the user picked."""

import streamlit as st

from absalab.analysis.trees import LEAST_LEAN, Flip, flips, gates_table, polarities, unfolded, words_of
from absalab.data.example import POLARITIES, Example
from absalab.plots import palette
from absalab.plots.markup import Mark, marked
from absalab.plots.phrases import gates_figure
from absalab.plots.trees import COLUMNS
from absalab.plots.views import tree_chart
from absalab.runs.run import Run
from absalab.tasks.base import Target
from absalab.tasks.nodes import polarity_masses
from absalab.views.trees import LabelledTree
from absalab_ui.renderers import show_tree
from absalab_ui.shared import caches, charts, controls, in_view, state
from absalab_ui.shared.markup import literal
from absalab_ui.shared.visitors import in_turn

PANEL, TREE = "picked-node", "tree"  # the keys of the elements that answer a click
_PICKED, _TOP = "node", "subtree"  # each holds a phrase's offsets, which outlive an edit of the brackets
_AROUND = 150  # characters of context


@st.cache_resource(
    max_entries=16, hash_funcs={**caches.BY_IDENTITY, Example: repr}, show_spinner=False, scope=caches.PRIVATE
)
@in_turn()
def labelled(teacher: Run, example: Example) -> LabelledTree:
    views = caches.predictor(teacher).views(example, Target(0, len(example.words)))
    return next(view for view in views if isinstance(view, LabelledTree))


def drawn_nodes(view: LabelledTree, example: Example) -> list[int]:
    top = _recalled(_TOP, view, example)
    return unfolded(view, len(view.spans) - 1 if top is None else top, COLUMNS)


def pick(view: LabelledTree, example: Example, node: int | None, key: str = _PICKED) -> None:
    state.remember(key, None if node is None else _offsets(view, example, node))
    in_view.reveal(PANEL if key == _PICKED else TREE)


def pick_phrase(start: int, end: int) -> None:
    state.choose(**{_PICKED: f"{start}:{end}", _TOP: None})


def picked(view: LabelledTree, example: Example) -> int:
    """The user's choice; else the flip nearest the root, or the root itself."""
    node = _recalled(_PICKED, view, example)
    return next((flip.node for flip in flips(view)), len(view.spans) - 1) if node is None else node


def tree(view: LabelledTree, example: Example, teacher: Run) -> None:
    node, nodes = picked(view, example), drawn_nodes(view, example)
    chart = tree_chart(view, example, nodes, selected=node)
    show_tree(chart, TREE, charts.source(teacher), lambda mark: pick(view, example, int(mark[0])))
    if len(example.words) > COLUMNS or nodes[-1] != len(view.spans) - 1:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Open the picked phrase", on_click=pick, args=(view, example, node, _TOP))
            st.button("Show the whole text", on_click=pick, args=(view, example, None, _TOP))
            st.caption(f"The tree has room for {COLUMNS} columns, so some phrases share one.")


def flip_list(view: LabelledTree, example: Example) -> None:
    st.subheader("Where it flips")
    found = flips(view)
    if not found:
        st.write("The polarity flips nowhere in this tree. Try a sentence with *not* or *but*.")
    for flip in controls.one_page_of(found, "flips", 4, on=example.key):
        label = literal(_in_words(view, example, flip))
        st.button(label, f"flip {flip}", on_click=pick, args=(view, example, flip.node), wrap=True)


def details(view: LabelledTree, example: Example) -> None:
    node = picked(view, example)
    polarity = POLARITIES[polarities(view)[node] + 1]
    start, end = example.span_of(range(*view.spans[node]))
    before = max(start - _AROUND, 0)
    mark = Mark(start - before, end - before, palette.colour(polarity), palette.sign(polarity))
    shares = zip(view.labels, view.probabilities[node], strict=True)
    st.subheader("The picked node", anchor=False)
    with st.container(height=200 if end - start > 2 * _AROUND else "content", border=False):
        aside = " · ".join(f"{label} {share:.0%}" for label, share in shares)
        st.html(marked(example.text[before : end + _AROUND], [mark], aside=aside))


def gates(view: LabelledTree, example: Example, teacher: Run) -> None:
    node = picked(view, example)
    st.markdown("**Its forget gates**")
    children = view.children[node]
    if children[0] < 0:
        st.write("A word has no children to forget. Click a node above it.")
        return
    table = gates_table(view.forget_cells[children])
    names = [f"{words_of(view, example, child, 20)} (mean {view.forget[child]:.2f})" for child in children]
    charts.show(gates_figure(table, names), table, "gates", charts.source(teacher))


def formulas(view: LabelledTree, example: Example) -> None:
    node = picked(view, example)
    negative, neutral, positive = polarity_masses(view.probabilities[node])
    with st.expander("The formulas, for this node"):
        children = view.children[node]
        if children[0] < 0:
            st.latex(r"c = i \odot u, \qquad h = o \odot \tanh c")
        else:
            st.latex(r"c = i \odot u + f_l \odot c_l + f_r \odot c_r, \qquad h = o \odot \tanh c")
            left, right = view.forget[children]
            st.latex(rf"\text{{mean }} f_l = {left:.2f}, \qquad \text{{mean }} f_r = {right:.2f}")
        st.write("The student has two classes, so each gets half of the probability of neutral:")
        st.latex(
            rf"\text{{positive}} = {positive:.2f} + {neutral:.2f} / 2 = {positive + neutral / 2:.2f}, \qquad "
            rf"\text{{negative}} = {negative:.2f} + {neutral:.2f} / 2 = {negative + neutral / 2:.2f}"
        )
        st.write(
            f"A node leans positive or negative if that class has at least {0.5 + LEAST_LEAN}. A flip is a "
            "node that leans the opposite way to a phrase below it, with only neutral phrases in between."
        )


def _in_words(view: LabelledTree, example: Example, flip: Flip) -> str:
    was, becomes = (POLARITIES[polarities(view)[node] + 1] for node in (flip.overturned, flip.node))
    child, other = (words_of(view, example, node, 44) for node in (flip.overturned, flip.by))
    (holder,) = (node for node in view.children[flip.node] if node != flip.by)
    between = "" if holder == flip.overturned else f", and “{words_of(view, example, holder, 44)}” is neutral"
    return f"“{child}” leans {was}{between}; with “{other}” it turns {becomes}"


def _offsets(view: LabelledTree, example: Example, node: int) -> str:
    return "{}:{}".format(*example.span_of(range(*view.spans[node])))


def _recalled(key: str, view: LabelledTree, example: Example) -> int | None:
    wanted = state.recall(key, on=example.key)
    return next((node for node in range(len(view.spans)) if _offsets(view, example, node) == wanted), None)
