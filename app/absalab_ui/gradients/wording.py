"""Sentences on what a loss did, and what came of it. Each is Markdown, made from the numbers it is given."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from absalab.analysis import outcomes
from absalab.analysis.bootstrap import Estimate
from absalab.analysis.loss_names import is_module
from absalab.analysis.twins import other_differences
from absalab.analysis.weighting import Gainers, Weighting
from absalab.runs.info import RunInfo
from absalab.runs.run import Run
from absalab_ui.shared.markup import literal

_HALVES = {False: "first", True: "second"}
_METRICS = {"f1": "F1", "accuracy": "accuracy", "precision": "precision", "recall": "recall"}
_QUOTED = 4  # words of each kind
_ERRORS = {
    outcomes.MISSED: "missed terms",
    outcomes.SPURIOUS: "spurious terms",
    outcomes.POLARITY: "wrong polarities",
    outcomes.BOUNDARY: "wrong boundaries",
}


class Side(NamedTuple):
    name: str  # as Markdown
    weighting: Weighting


def summary(runs: Sequence[Run], shares: Sequence[pd.DataFrame]) -> str:
    """The account in brief. `shares` has each run's `label_shares`."""
    label = shares[0]["count"][True].idxmax()
    percents = [round(100 * table.sent.get((True, label), 0)) for table in shares]
    lead = f"In the second half of training, {literal(runs[0].name)} gave the label {literal(label)}"
    if len(runs) == 1:
        return f"{lead} **{percents[0]}%** of its gradient."
    share = _compared(
        percents[0], percents[1], "more of its gradient than", "less of its gradient than", "as much as"
    )
    said = f"{lead} {share} {literal(runs[1].name)} did (**{percents[0]}%** against **{percents[1]}%**)."
    for data, scores in list(_shared_scores(*runs).items())[:1]:
        metric, (after, before) = next(iter(scores.items()))
        score = _compared(round(after, 1), round(before, 1), "higher", "lower", "the same")
        said += f" Its {metric} on {literal(data)} is {score} (**{after:.1f}** against **{before:.1f}**)."
    return said


def where_it_went(sides: Sequence[Side], units: str) -> str:
    """Of one run, or two with the same labels: the share of the gradient that the commonest label got."""
    first = sides[0]
    counts = first.weighting.by_label["count"][True]
    label = counts.idxmax()
    said = [f"{literal(label)} is the commonest label, with {counts[label]:.0%} of {first.name}'s {units}."]
    for late, half in _HALVES.items():
        shares = [
            f"**{side.weighting.by_label.sent[late, label]:.0%}** in {side.name}"
            for side in sides
            if (late, label) in side.weighting.by_label.index
        ]
        if shares:
            said.append(f"In the {half} half of training its share of the gradient was {_listed(shares)}.")
    for side in sides:
        unweighted = side.weighting.by_label.unweighted.get((True, label))
        if not side.weighting.is_uniform and unweighted is not None:
            said.append(f"Without the loss's weights, {side.name} would then have given it {unweighted:.0%}.")
    return " ".join(said)


def who_gained(side: Side, found: Gainers, units: str, forms: Mapping[int, str]) -> str:
    """`forms` has the text of those gainers whose sentences are on this machine, by their row."""
    everyone, gained = side.weighting.targets, found.targets
    if side.weighting.is_uniform:
        return f"{side.name} gave all its {units} the same weight, so none gained weight."
    if everyone.empty:
        return f"{side.name} did not record its {units} one by one, so it is not known which gained weight."
    said = [
        f"In the second half, {side.name} gave **{len(gained):,} of {len(everyone):,} {units}** more weight "
        f"than the average in their batch, and they got {gained.sent.sum():.0%} of the gradient."
    ]
    commonest = everyone.label.mode()[0]
    kinds = {
        f"labelled {literal(commonest)}": everyone.label == commonest,
        "with another label": everyone.label != commonest,
    }
    parts = []
    for kind, members in kinds.items():
        of_kind = gained[members[gained.index]]
        if len(of_kind):
            parts.append(f"{len(of_kind):,} of the {members.sum():,} {kind}{_led_by(of_kind, forms)}")
    return " ".join([*said, f"They are {', and '.join(parts)}."] if parts else said)


def who_looks_mislabelled(side: Side, other: Side | None, found: Gainers) -> str:
    mislabelled = found.mislabelled
    judges = side.name if found.in_other is None else "both runs"
    if mislabelled.empty:
        said = ["None of them looks mislabelled."]
    else:
        shares = [f"**{mislabelled.sent.sum():.0%}** of the gradient in {side.name}"]
        if other and found.in_other is not None:
            shares.append(f"**{found.in_other.sent.sum():.0%}** in {other.name}")
        said = [
            f"**{len(mislabelled):,} of them look mislabelled**: late in training, {judges} mostly predicted "
            f"a label that contradicts the gold one. These got {_listed(shares)}."
        ]
    planted = side.weighting.targets.planted.sum()
    if planted:
        said.append(
            f"Of the {planted:,} labels that were made wrong on purpose, {found.targets.planted.sum():,} "
            f"gained weight, and {mislabelled.planted.sum():,} are among those that look mislabelled."
        )
    elif len(mislabelled):
        said.append("Some of these labels will be correct, and merely hard to learn.")
    return " ".join(said)


def stored_scores(run: Run, base: Run) -> str:
    """On each test set that both runs were scored on."""
    said = []
    for data, scores in _shared_scores(run, base).items():
        after = _listed([f"{metric} {pair[0]:.1f}" for metric, pair in scores.items()])
        before = _listed([f"{pair[1]:.1f}" for pair in scores.values()])
        said.append(
            f"On {literal(data)}, {literal(run.name)} has {after}, where {literal(base.name)} has {before}."
        )
    return " ".join(said) or "The two runs were not scored on the same test set."


def error_counts(name: str, counts: pd.Series, base_name: str, base_counts: pd.Series) -> str:
    """The counts are by outcome. A kind of error that neither run made is left out."""
    changes = [
        f"**{counts[outcome]:,} {errors}** ({_change(counts[outcome] - base_counts[outcome])})"
        for outcome, errors in _ERRORS.items()
        if counts[outcome] or base_counts[outcome]
    ]
    if not changes:
        return "neither run makes an error."
    return f"{name} has {_listed(changes)}, compared with {base_name}."


def size_of_gain(gain: Estimate, metric: str) -> str:
    value, low, high = (100 * share for share in gain)
    size = f"{value:+.1f} points of {metric} (95% interval {low:+.1f} to {high:+.1f})"
    if gain.low <= 0 <= gain.high:
        return f"The difference is {size}, which the choice of test sentences alone could explain."
    return f"The difference is {size}, which is more than the choice of test sentences explains."


def caveat(first: RunInfo, second: RunInfo) -> str:
    differences = [f"`{name}`" for name in other_differences(first, second)]
    if first.settings["loss"] == second.settings["loss"]:
        rest = f" They differ in {_listed(differences)}." if differences else ""
        if is_module(first.settings["loss"]):
            return f"Both losses were modules of one class. Their code and arguments are not stored.{rest}"
        return f"Both runs have the same `loss` setting.{rest}"
    if differences:
        return f"The runs also differ in {_listed(differences)}, so the loss need not be the cause."
    return "The runs differ only in their loss. But this is one seed, and another would give other figures."


def _shared_scores(run: Run, base: Run) -> dict[str, dict[str, tuple[float, float]]]:
    """By test set and metric, the main one first: the two runs' scores, in points."""
    shared = {}
    for data, after in run.info.metrics.items():
        before = base.info.metrics.get(data, {})
        metrics = [metric for metric in _METRICS if metric in after and metric in before]
        if data != "dev" and metrics:
            shared[data] = {
                _METRICS[metric]: (100 * after[metric], 100 * before[metric]) for metric in metrics
            }
    return shared


def _led_by(gained: pd.DataFrame, forms: Mapping[int, str]) -> str:
    texts = gained.index.map(lambda row: forms.get(row, "").lower())
    received = gained.sent.groupby(texts).sum().drop("", errors="ignore")
    quoted = [f"“{literal(text[:30])}”" for text in received.nlargest(_QUOTED).index]
    return f" (most gradient went to {_listed(quoted)})" if quoted else ""


def _compared(first: float, second: float, above: str, below: str, level: str) -> str:
    if first == second:
        return level
    return above if first > second else below


def _change(difference: int) -> str:
    if not difference:
        return "as many"
    return f"{abs(difference):,} {'more' if difference > 0 else 'fewer'}"


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
