"""What a run attends to, beside what its answer rests on."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from absalab.data.example import Example
from absalab.runs.run import Run
from absalab.tasks.base import Target
from absalab.views.attribution import Attribution
from absalab.views.base import WordWeights
from absalab_ui import charts, palette
from absalab_ui.attention.editing import toggle_word
from absalab_ui.attention.figures import methods_figure, methods_table
from absalab_ui.attention.questions import Explanation, explain, focus_name, probabilities
from absalab_ui.markup import literal, shaded


def show_reliance(run: Run, example: Example, focuses: Sequence[Target]) -> None:
    explanations = []
    for side, (column, focus) in enumerate(zip(st.columns(len(focuses), gap="large"), focuses, strict=True)):
        with column:
            explanations.append(_show_one(run, example, focus, f"explanation-{side + 1}"))
    first, last = explanations[0].attention, explanations[-1].attention
    if len(focuses) > 1 and first and last and _alike(first, last):
        st.info(
            "This run attends to the same words, by the same amounts, for both: it cannot tell them apart."
        )
    with st.expander("The formulas, with these numbers"):
        _show_formulas(example, explanations[0])


def _show_one(run: Run, example: Example, focus: Target, key: str) -> Explanation:
    explanation = explain(run, example.text, focus)
    label = explanation.gradients.label
    share = probabilities(run, example.text, focus)[label]
    st.subheader(
        f"{focus_name(example, focus)}: {literal(palette.sign(label))} {label} {share:.0%}", anchor=False
    )
    views = [view for view in explanation if view]
    if not explanation.attention:
        st.caption("This model has no attention to show.")
    for view in views:
        st.html(
            f'<div class="aside">{_heading(view)}</div>'
            + shaded(example, view.words, view.weights.tolist(), view.signed)
        )
    charts.show(
        methods_figure(views, example),
        methods_table(views, example),
        key,
        charts.source(run),
        on_click=lambda word: toggle_word(example, word[0]),
    )
    if explanation.attention:
        attended, relied = (_top(view) for view in (explanation.attention, explanation.gradients))
        st.markdown(
            f"Attends most to “**{literal(example.forms[attended])}**”; "
            f"gradients point to “**{literal(example.forms[relied])}**”."
        )
    return explanation


def _heading(view: WordWeights) -> str:
    if not isinstance(view, Attribution):
        return view.name
    error = (
        "" if view.error is None else f" · convergence error {abs(view.error):.3f} in {abs(view.change):.2f}"
    )
    return f"{view.name} · ▲ for {view.label}, ▼ against{error}"


def _show_formulas(example: Example, explanation: Explanation) -> None:
    gradients, occlusion = explanation.gradients, explanation.occlusion
    st.markdown(
        f"$F$ is the log-odds of *{gradients.label}*, $x$ the input vectors and $0$ the text with every "
        f"word blank. **Integrated gradients** share $F(x) - F(0)$ out among the words, here in "
        f"{gradients.steps} steps. What their sum misses is the convergence error."
    )
    st.latex(
        r"\mathrm{IG}_i = x_i \cdot \int_0^1 \nabla_i F(\alpha x)\,d\alpha \qquad"
        rf"\sum_i \mathrm{{IG}}_i = {gradients.weights.sum():.3f} \qquad F(x) - F(0) = {gradients.change:.3f}"
    )
    st.markdown(f"**Occlusion** blanks one word at a time. For *{literal(example.forms[_top(occlusion)])}*:")
    st.latex(rf"F(x) - F(x \text{{ with }} x_i = 0) = {occlusion.weights.max():.3f}")
    st.markdown(
        "**Attention** is averaged over heads. A Transformer's need not add up to 1: "
        "the rest goes to pieces that are no word of the sentence, such as [SEP]."
    )


def _top(view: WordWeights) -> int:
    return view.words[int(view.weights.argmax())]


def _alike(first: WordWeights, second: WordWeights) -> bool:
    return first.words == second.words and np.allclose(first.weights, second.weights, atol=1e-6)
