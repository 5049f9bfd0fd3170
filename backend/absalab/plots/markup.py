"""Users' text, kept as text in HTML and in Plotly's labels."""

import html
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from absalab.data.example import Aspect, Example, Opinion
from absalab.data.words import Span
from absalab.plots import links, palette

_TEXT_STYLE = """
.sentence { white-space: pre-wrap; overflow-wrap: anywhere; line-height: 1.7; }
.sentence.large { font-size: 1.3rem; line-height: 2; }
.sentence mark { color: inherit; border-radius: 0.2em; padding: 0.1em 0.15em; border-bottom: 2px solid; }
.sentence [data-note]::after {
  content: attr(data-note); font-size: 0.75em; font-weight: 600; margin-left: 0.35em;
}
.aside { font-size: 0.85rem; opacity: 0.75; }
"""
STYLE = f"<style>{_TEXT_STYLE}{links.STYLE}</style>"


class Mark(NamedTuple):
    start: int
    end: int
    colour: str
    note: str = ""
    opacity: float = 0.25


def for_chart(text: str) -> str:
    """For Plotly's labels and hovers, which read some HTML, $ as LaTeX and %{ as a template."""
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def marked(
    text: str, marks: Iterable[Mark], large: bool = False, aside: str = "", opinions: Iterable[Opinion] = ()
) -> str:
    """HTML. Of marks that overlap, the first is drawn. An arrow leads from each opinion to its term."""
    tags, done = {}, 0
    for start, end, colour, note, opacity in sorted(marks):
        if start >= done:
            line = palette.translucent(colour, min(4 * opacity, 1))
            style = f"background:{palette.translucent(colour, opacity)};border-color:{line}"
            noted = f' data-note="{html.escape(note)}"' if note else ""
            tags[Span(start, end)] = f'<mark style="{style}"{noted}>'
            done = end
    below = f'<div class="aside">{html.escape(aside)}</div>' if aside else ""
    return f'<div class="sentence{" large" * large}">{links.linked_text(text, tags, opinions)}</div>{below}'


def aspect_mark(aspect: Aspect) -> Mark:
    note = palette.sign(aspect.polarity)
    if aspect.probabilities and aspect.polarity:
        note += f" {aspect.probabilities[aspect.polarity]:.0%}"
    return Mark(aspect.start, aspect.end, palette.colour(aspect.polarity), note)


def with_aspects(example: Example, large: bool = False, aside: str = "") -> str:
    return marked(example.text, map(aspect_mark, example.aspects), large, aside, example.opinions)


def with_answers(predicted: Example, credit: str = "") -> str:
    """The marked text, and under it the answers that belong to no term."""
    answers = [f"{category.name}: {category.polarity}" for category in predicted.categories]
    answers += [
        f"“{predicted.term(opinion.words)}”, with no term: {opinion.polarity}"
        for opinion in predicted.opinions_without_term
        if opinion.words
    ]
    if predicted.sentiment:
        share = (predicted.soft_sentiment or {}).get(predicted.sentiment)
        answers.append(predicted.sentiment + ("" if share is None else f" {share:.0%}"))
    if not (answers or predicted.aspects):
        answers.append("no aspect found")
    return with_aspects(predicted, aside=" · ".join(filter(None, [credit, *answers])))


def for_notebook(texts: Iterable[str], footer: str = "") -> str:
    """Marked texts with their style. The classes keep MathJax from reading a $ as the start of a formula."""
    below = f'<div class="aside">{html.escape(footer)}</div>' if footer else ""
    return f'<div class="tex2jax_ignore mathjax_ignore">{STYLE}{"".join(texts)}{below}</div>'


def shaded(example: Example, words: range, weights: Sequence[float], signed: bool = False) -> str:
    """The words, each as dark as its weight is large."""
    largest = max(map(abs, weights), default=0) or 1
    start, end = example.span_of(words)
    marks = [
        Mark(
            word.start - start,
            word.end - start,
            palette.RIVAL if weight < 0 else palette.ACCENT,
            ("▼" if weight < 0 else "▲") if signed and abs(weight) > largest / 5 else "",
            0.6 * abs(weight) / largest,
        )
        for word, weight in zip(example.words[words.start : words.stop], weights, strict=True)
    ]
    return marked(example.text[start:end], marks)
