"""What a run attends to, beside what its answer rests on."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from absalab.data.example import Example
from absalab.plots import palette
from absalab.plots.attention import methods_figure, methods_legend, methods_table
from absalab.plots.markup import shaded
from absalab.runs.run import Run
from absalab.tasks.base import Target
from absalab.views.attribution import Attribution, Explanation
from absalab.views.base import WordWeights
from absalab_ui.attention.editing import struck_words, toggle_word
from absalab_ui.attention.questions import explain, focus_name, probabilities
from absalab_ui.shared import charts, kept
from absalab_ui.shared.markup import literal


def show_reliance(run: Run, example: Example, focuses: Sequence[Target]) -> None:
    explanations = [explain(run, example.text, focus) for focus in focuses]
    for side, column in enumerate(st.columns(len(focuses), gap="medium")):
        with column:
            _show_bars(run, example, focuses[side], explanations[side], f"explanation-{side + 1}")
    first, last = explanations[0].attention, explanations[-1].attention
    if len(focuses) > 1 and first and last and _alike(first, last):
        st.info("This run's attention is exactly the same for both aspects.")
    for focus, explanation in zip(focuses, explanations, strict=True):
        st.markdown(f"**{focus_name(example, focus)}**: the same weights, shaded on the text")
        for view in filter(None, explanation):
            heading = f'<div class="aside">{_heading(view)}</div>'
            st.html(heading + shaded(example, view.words, view.weights.tolist(), view.signed))
    with kept.expander("The formulas, with these numbers", "formulas"):
        _show_formulas(example, explanations[0])


def _show_bars(run: Run, example: Example, focus: Target, explanation: Explanation, key: str) -> None:
    label = explanation.gradients.label
    share = probabilities(run, example.text, focus)[label]
    name = focus_name(example, focus)
    st.subheader(f"{name}: {literal(palette.sign(label))} {label} {share:.0%}", anchor=False)
    views = [view for view in explanation if view]
    is_whole_text = len(focus.words) == len(example.words)
    charts.show(
        methods_figure(views, example, range(0) if is_whole_text else focus.words, struck_words(example)),
        methods_table(views, example),
        key,
        f"{methods_legend(label)} {charts.source(run)}",
        on_click=lambda word: toggle_word(example, word[0]),
        result="editing",
    )
    relied = f"Gradients point to “**{literal(example.forms[_top(explanation.gradients)])}**”."
    if explanation.attention:
        st.markdown(f"Attends most to “**{literal(example.forms[_top(explanation.attention)])}**”. {relied}")
    else:
        st.markdown(f"This model has no attention to show. {relied}")


def _heading(view: WordWeights) -> str:
    if not isinstance(view, Attribution):
        return view.name
    heading = f"{view.name} · ▲ for {view.label}, ▼ against"
    if view.error is None:
        return heading
    return f"{heading} · convergence error {abs(view.error):.3f}, of a total of {abs(view.change):.2f}"


def _show_formulas(example: Example, explanation: Explanation) -> None:
    gradients, occlusion = explanation.gradients, explanation.occlusion
    st.markdown(
        f"$F$ is the log-odds of *{gradients.label}*, $x$ the input vectors and $0$ the text with every "
        f"word blanked. **Integrated gradients** divide $F(x) - F(0)$ among the words, here in "
        f"{gradients.steps} steps. The gap between their sum and $F(x) - F(0)$ is the convergence error."
    )
    st.latex(
        r"\mathrm{IG}_i = x_i \cdot \int_0^1 \nabla_i F(\alpha x)\,d\alpha \qquad"
        rf"\sum_i \mathrm{{IG}}_i = {gradients.weights.sum():.3f} \qquad F(x) - F(0) = {gradients.change:.3f}"
    )
    st.markdown(f"**Occlusion** blanks one word at a time. For *{literal(example.forms[_top(occlusion)])}*:")
    st.latex(rf"F(x) - F(x \text{{ with }} x_i = 0) = {occlusion.weights.max():.3f}")
    if explanation.attention:
        st.markdown(
            "**Attention** is averaged over the heads, if there are several. In a Transformer it may add up "
            "to less than 1, because the rest goes to tokens outside the sentence, such as [SEP]."
        )


def _top(view: WordWeights) -> int:
    return view.words[int(view.weights.argmax())]


def _alike(first: WordWeights, second: WordWeights) -> bool:
    return first.words == second.words and np.allclose(first.weights, second.weights, atol=1e-6)
