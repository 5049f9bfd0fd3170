"""Joining the records of formats that repeat a text for each of its aspects."""

from collections import Counter
from collections.abc import Iterable, Iterator

from absalab.data.draft import Draft
from absalab.data.receipt import quoted


def regroup(drafts: Iterable[Draft]) -> Iterator[Draft]:
    """One draft a text, in order of first appearance. Drafts stream through until the first partial one.

    A record that repeats a span starts a second copy of its text, so that every record still counts once.
    """
    held: list[Draft] = []
    copies: dict[str, list[Draft]] = {}
    seen: Counter[tuple[object, ...]] = Counter()
    uneven: set[str] = set()  # columns that have differed within a text
    for draft in drafts:
        if not draft.partial:
            if held:
                held.append(draft)
            else:
                yield draft
            continue
        judged = [span for span, aspect in draft.aspects.items() if aspect.polarity]
        keys = [(draft.text, target) for target in judged or draft.aspects or draft.categories]
        turn = max((seen[key] for key in keys), default=0)
        seen.update(keys)
        same_text = copies.setdefault(draft.text, [])
        if turn < len(same_text):
            _absorb(same_text[turn], draft, uneven)
        else:
            same_text.append(draft)
            held.append(draft)
    for first, *others in copies.values():
        for other in others:
            if other.aspects.keys() != first.aspects.keys():
                other.fields["exhaustive"] = False
    yield from held


def _absorb(whole: Draft, part: Draft, uneven: set[str]) -> None:
    whole.aspects |= {
        span: aspect for span, aspect in part.aspects.items() if aspect.polarity or span not in whole.aspects
    }
    whole.repairs += part.repairs
    for name, category in part.categories.items():
        if whole.categories.get(name) != category:
            whole.add_category(name, category.polarity)
    for name in ("exhaustive", "sentiment"):
        if part.fields.get(name) and not whole.fields.get(name):
            whole.fields[name] = part.fields[name]
    extra = whole.fields.setdefault("extra", {})
    for column, value in part.fields.get("extra", {}).items():
        if extra.get(column) in (None, ""):
            extra[column] = value
        elif value not in (None, "") and str(value) not in (
            str(extra[column]),
            *str(extra[column]).split(" | "),
        ):
            extra[column] = f"{extra[column]} | {value}"
            if column not in uneven:
                uneven.add(column)
                whole.repairs.append(
                    (part.line, f"Where a text's rows differ in {quoted(column)}, | joins them.")
                )
