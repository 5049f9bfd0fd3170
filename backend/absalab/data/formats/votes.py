"""From annotators' marks to labels: opinions go to their aspects, and the majority decides."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from absalab.data.draft import Draft
from absalab.data.example import CONFLICT, Aspect, Category, Opinion, joint_polarity
from absalab.data.formats.annotators import Annotation, Link, Task
from absalab.data.formats.tags import ANY_ASPECT, OPINION, split_tag
from absalab.data.mapping import Mapping
from absalab.data.receipt import Receipt, counted, quoted
from absalab.data.words import Span

_Judged = TypeVar("_Judged", Aspect, Category)
_ASPECT, _NAMED, _POLARITY, _OPINION = range(4)  # what a span's tags say, from least to most like an opinion


def settle(items: Iterable[Draft | Task], mapping: Mapping, receipt: Receipt) -> Iterator[Draft]:
    """Drafts stream through until the first task: what a tag means shows only in the whole file."""
    remaining = iter(items)
    for item in remaining:
        if isinstance(item, Task):
            yield from _settled(_joined([item, *remaining]), mapping, receipt)
        else:
            yield item


def _joined(items: list[Draft | Task]) -> list[Draft | Task]:
    """One task for the records that share an id and a text."""
    joined: list[Draft | Task] = []
    firsts: dict[tuple[str, str], Task] = {}
    for item in items:
        first = item
        if isinstance(item, Task) and item.draft.fields["id"]:
            first = firsts.setdefault((item.draft.fields["id"], item.draft.text), item)
            if first is not item:
                first.annotations.extend(item.annotations)
                first.draft.repairs += item.draft.repairs
        if first is item:
            joined.append(item)
    return joined


def _settled(items: list[Draft | Task], mapping: Mapping, receipt: Receipt) -> Iterator[Draft]:
    tasks = [item for item in items if isinstance(item, Task)]
    annotations = [annotation for task in tasks for annotation in task.annotations]
    marks_terms = any(annotation.regions for annotation in annotations)
    ties = [(annotation, link) for annotation in annotations for link in _ties(annotation, mapping)]
    has_polar_opinions = any(
        _kind(annotation.regions[link.target], mapping) == _POLARITY for annotation, link in ties
    )
    untouched = sum(not task.annotations for task in tasks)
    if untouched and not mapping.complete:
        receipt.counts["unlabelled texts"] = untouched
        receipt.remarks.append(
            f"{counted(untouched, 'texts')} had no label, and will not be learnt from or scored. "
            "If they were read and hold no aspect, give --complete."
        )
    for item in items:
        if isinstance(item, Draft):
            yield item
            continue
        draft = item.draft
        with receipt.record(draft.line):
            truths = [annotation for annotation in item.annotations if annotation.is_ground_truth]
            ballots = [
                _ballot(draft, annotation, mapping, has_polar_opinions)
                for annotation in truths or item.annotations
            ]
            if disagreements := _vote(draft, ballots):
                receipt.counts["disagreements"] += disagreements
            draft.fields["exhaustive"] = marks_terms and bool(ballots)
            yield draft


def _kind(tags: list[str], mapping: Mapping) -> int:
    names = {split_tag(tag, mapping)[0].lower() for tag in tags} - {""}
    if names & OPINION:
        return _OPINION
    if names & ANY_ASPECT:
        return _ASPECT
    return _NAMED if names else _POLARITY


def _ties(annotation: Annotation, mapping: Mapping) -> Iterator[Link]:
    """The links of aspects to opinions, pointing to the opinion whichever way they were drawn."""
    for source, target, tags in annotation.links:
        first, second = (_kind(annotation.regions[span], mapping) for span in (source, target))
        if first > second:
            yield Link(target, source, tags)
        elif first < second or (first == _NAMED and _polarities(tags, mapping)):
            yield Link(source, target, tags)


def _polarities(tags: list[str], mapping: Mapping) -> list[str]:
    return [polarity for tag in tags if (polarity := split_tag(tag, mapping)[1])]


def _ballot(task: Draft, annotation: Annotation, mapping: Mapping, has_polar_opinions: bool) -> Draft:
    """One annotator's labels. With `has_polar_opinions`, a span tagged only with a polarity is an opinion."""
    ballot = Draft(task.line, task.base)
    ballot.repairs = task.repairs
    ties: dict[Span, list[Link]] = {}
    for link in _ties(annotation, mapping):
        ties.setdefault(link.source, []).append(link)
    opinions = {link.target for links in ties.values() for link in links}
    for span, tags in annotation.regions.items():
        kind = _kind(tags, mapping)
        if span in opinions:
            continue
        if span not in ties and (kind == _OPINION or (kind == _POLARITY and has_polar_opinions)):
            ballot.repair(f"The opinion {quoted(task.base.term(span))} is tied to no aspect; left out.")
            continue
        said = [_opinion(link, annotation, mapping) for link in sorted(ties.get(span, []))]
        polarity = _majority(_polarities(tags, mapping))
        names = [name for name, _ in (split_tag(tag, mapping) for tag in tags)]
        category = next((name for name in names if name.lower() not in ANY_ASPECT), None)
        ballot.add_aspect(span, polarity, category, said)
    judged = [split_tag(tag, mapping) for tag in annotation.tags]
    ballot.fields["sentiment"] = _majority(polarity for name, polarity in judged if not name)
    for name, polarity in judged:
        if name:
            ballot.add_category(name, polarity or ballot.fields["sentiment"])
    return ballot


def _opinion(link: Link, annotation: Annotation, mapping: Mapping) -> Opinion:
    polarities = _polarities(link.tags, mapping) or _polarities(annotation.regions[link.target], mapping)
    return Opinion(link.source, link.target, polarity=joint_polarity(polarities))


def _vote(draft: Draft, ballots: list[Draft]) -> int:
    """Gives the draft what at least half have marked. Returns the number of labels in dispute."""
    sentiments = [ballot.fields["sentiment"] for ballot in ballots]
    draft.fields["sentiment"] = _majority(sentiments)
    disputed = int(len(set(sentiments) - {None}) > 1)
    for span in dict.fromkeys(span for ballot in ballots for span in ballot.aspects):
        aspects = [ballot.aspects[span] for ballot in ballots if span in ballot.aspects]
        disputed += _is_disputed(aspects, len(ballots))
        if 2 * len(aspects) >= len(ballots):
            draft.aspects[span] = _winner(aspects)
    for name in dict.fromkeys(name for ballot in ballots for name in ballot.categories):
        categories = [ballot.categories[name] for ballot in ballots if name in ballot.categories]
        disputed += _is_disputed(categories, len(ballots))
        if 2 * len(categories) >= len(ballots):
            draft.categories[name] = _winner(categories)
    if disputed:
        draft.repair(
            f"{len(ballots)} annotators disagree on {counted(disputed, 'labels')}; took the majority."
        )
    return disputed


def _is_disputed(votes: list[_Judged], voters: int) -> bool:
    return len(votes) < voters or len({vote.polarity for vote in votes}) > 1


def _winner(votes: list[_Judged]) -> _Judged:
    polarity = _majority(vote.polarity for vote in votes)
    return replace(next((vote for vote in votes if vote.polarity == polarity), votes[0]), polarity=polarity)


def _majority(polarities: Iterable[str | None]) -> str | None:
    """A tie is a conflict."""
    ranked = Counter(filter(None, polarities)).most_common(2)
    if len(ranked) == 2 and ranked[0][1] == ranked[1][1]:
        return CONFLICT
    return ranked[0][0] if ranked else None
