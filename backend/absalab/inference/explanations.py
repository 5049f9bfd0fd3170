"""Every explanation that a run offers, and what it answers once their first words are deleted."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from absalab.analysis.explanations import DELETED, Explained, OpinionCase, baselines, ranking, read_by_aspect
from absalab.data.example import Aspect, Example
from absalab.inference.attribution import attention, integrated_gradients, occlusion
from absalab.inference.editing import edit
from absalab.inference.judging import judge
from absalab.inference.predictor import Predictor
from absalab.tasks.base import Target
from absalab.views.base import WordWeights
from absalab.views.graphs import DependencyGraph, WordGraph


def explain(predictor: Predictor, cases: Sequence[OpinionCase]) -> list[Explained]:
    examples = predictor.enrich([case.example for case in cases])
    return [
        _explained(predictor, case._replace(example=example), answer)
        for case, example, answer in zip(cases, examples, judge(predictor, examples), strict=True)
    ]


def _explained(predictor: Predictor, case: OpinionCase, answer: Aspect) -> Explained:
    views = [*_views(predictor, case, answer), *baselines(case)]
    rankings = {view.name: ranking(case, view) for view in views}
    deletions = {
        method: [frozenset(order[:count]) for count in DELETED] for method, order in rankings.items()
    }
    distinct = list(dict.fromkeys(chain.from_iterable(deletions.values())))
    shortened = [_without(case, words) for words in distinct]
    answer_without = dict(zip(distinct, judge(predictor, shortened), strict=True))
    after = {
        method: tuple(answer_without[words] for words in deleted) for method, deleted in deletions.items()
    }
    return Explained(answer, rankings, after)


def _views(predictor: Predictor, case: OpinionCase, answer: Aspect) -> list[WordWeights]:
    asked = case.example, Target(case.aspect.start, case.aspect.stop)
    abilities = predictor.run.abilities
    attended = attention(predictor, *asked)
    views = [replace(attended, name="Attention")] if attended else []
    if DependencyGraph.kind in abilities.views:
        graphs = [view for view in predictor.views(*asked) if isinstance(view, WordGraph)]
        views += [read_by_aspect(graph, case.aspect) for graph in graphs]
    # A model of whole texts may have labels of its own, such as five grades, so it names its likeliest.
    label = answer.polarity if abilities.judges_terms else None
    return [*views, integrated_gradients(predictor, *asked, label), occlusion(predictor, *asked, label)]


def _without(case: OpinionCase, words: frozenset[int]) -> Example:
    """The words leave the text. Were they only blanked, occlusion would be scored by its own measure."""
    shorter, focus = edit(case.example, dict.fromkeys(words, ""), Target(case.aspect.start, case.aspect.stop))
    return replace(shorter, aspects=(Aspect(*shorter.span_of(focus.words)),))
