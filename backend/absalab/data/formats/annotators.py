"""What each annotator marked, in the exports of Label Studio and doccano. Offsets count as a browser does."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from absalab.data.draft import Draft
from absalab.data.formats.records import first_of, objects
from absalab.data.formats.tags import split_tag
from absalab.data.mapping import Mapping
from absalab.data.spans import from_utf16, on_word_edges
from absalab.data.table import Row
from absalab.data.words import Span
from absalab.errors import AbsaError

_TASK_KEYS = ("annotations", "completions")
_LABEL_KEYS = ("label", "labels", "entities", "cats")
_NAME_KEYS = ("label", "labels", "choices", "taxonomy", "hypertextlabels")
_EXPORT_KEYS = {"annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"}
_BOOKKEEPING = re.compile(
    r"drafts|predictions|meta|file_upload|inner_id|project|updated_by|(total|cancelled)_\w+|\w*comment_\w+"
)


class Link(NamedTuple):
    source: Span
    target: Span
    tags: list[str]


@dataclass
class Annotation:
    """One person's work on one text."""

    regions: dict[Span, list[str]] = field(default_factory=dict)  # each with its tags
    links: list[Link] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)  # of the whole text
    is_ground_truth: bool = False


class Task(NamedTuple):
    """A text, and the annotations that one record holds of it."""

    draft: Draft
    annotations: list[Annotation]


def tool_of(record: Row, mapping: Mapping) -> str | None:
    """The name of the tool that would have written this record. Lists of labels are named as such."""
    if "annotation_id" in record or isinstance(first_of(record, *_TASK_KEYS), list):
        return "Label Studio"
    labels = _labels(record, mapping)
    if any(not items or _is_region(items[0]) for items in labels.values()):
        return "doccano"
    if any(map(_holds_results, record.values())):
        return "Label Studio"
    tags = [tag for items in labels.values() for tag in _tags(items)]
    return "lists of labels" if any(split_tag(tag, mapping)[1] for tag in tags) else None


def read_task(draft: Draft, record: Row, mapping: Mapping) -> Task:
    """Takes the keys that hold labels out of the draft's own columns."""
    given = first_of(record, *_TASK_KEYS)
    if isinstance(given, list):
        used = {*_TASK_KEYS, *_EXPORT_KEYS, *filter(_BOOKKEEPING.fullmatch, record)}
        annotations = _from_task(draft, objects(given, "annotations"), mapping)
    else:
        controls = _controls(record, mapping)
        used = {*controls, "relations", *(_EXPORT_KEYS if "annotation_id" in record else ())}
        annotation = _from_controls(draft, controls, record.get("relations"), mapping)
        # Label Studio writes a row for each annotation that was submitted; doccano one for each text.
        is_submitted = record.get("annotation_id") not in (None, "")
        annotations = [annotation] if is_submitted or annotation != Annotation() else []
    extra = draft.fields["extra"]
    draft.fields["extra"] = {name: extra[name] for name in extra if name not in used}
    return Task(draft, annotations)


def _from_task(draft: Draft, given: list[Row], mapping: Mapping) -> list[Annotation]:
    """Label Studio's full JSON."""
    if given and all(map(_is_region, given)):  # doccano's first releases used the same key
        return [_from_controls(draft, {"label": given}, None, mapping)]
    done = [entry for entry in given if not (entry.get("was_cancelled") or entry.get("skipped"))]
    if given and not done:
        raise AbsaError("The task was cancelled in Label Studio.")
    annotations = []
    for entry in done:
        annotation = Annotation(is_ground_truth=bool(entry.get("ground_truth")))
        results = objects(entry.get("result"), "result")
        spans, choices = {}, {}
        for result in results:
            value = result["value"] if isinstance(result.get("value"), dict) else {}
            if _is_region(value):
                spans[str(result.get("id"))] = _add_region(annotation, draft, value)
            elif tags := _tags([value]):
                choices[str(result.get("from_name"))] = tags
        annotation.links = _links([result for result in results if "from_id" in result], spans)
        annotation.tags = _whole_text_tags(choices, mapping)
        annotations.append(annotation)
    return annotations


def _labels(record: Row, mapping: Mapping) -> dict[str, list[Any]]:
    """The lists under the usual keys. doccano's CSV joins a text's labels with #."""
    named = {key.lower(): key for key in record}
    keys = [named[key] for key in _LABEL_KEYS if key in named]
    found = {}
    for key in [mapping.columns["polarity"]] if mapping.columns.get("polarity") else keys:
        value = record.get(key)
        if isinstance(value, list):
            found[key] = value
        elif isinstance(value, dict) and all(isinstance(item, str) for item in value.values()):
            found[key] = [list(pair) for pair in value.items()]
        elif isinstance(value, str) and "#" in value:
            found[key] = _split_joined(value, mapping)
    return found


def _split_joined(joined: str, mapping: Mapping) -> list[str]:
    tags, parts = [], []
    for part in joined.split("#"):
        parts.append(part)
        if split_tag(part, mapping)[1]:
            tags.append("#".join(parts))
            parts = []
    return tags + parts


def _controls(record: Row, mapping: Mapping) -> dict[str, list[Any]]:
    """The columns that hold labels. Label Studio names them as the project's author named its controls."""
    controls = _labels(record, mapping)
    for key, value in record.items():
        items = value if isinstance(value, list) else [value]
        if key in controls or key in _EXPORT_KEYS or key in ("id", *mapping.texts) or not items:
            continue
        tags = [item for item in items if isinstance(item, str) and any(map(str.isalpha, item))]
        is_choice = "annotation_id" in record or key.lower() in ("sentiment", "polarity", *_LABEL_KEYS)
        if _holds_results(value) or (is_choice and tags and all(_is_judgement(tag, mapping) for tag in tags)):
            controls[key] = items
    return controls


def _is_judgement(tag: str, mapping: Mapping) -> bool:
    name, polarity = split_tag(tag, mapping)
    return bool(polarity) and (not name or " " not in tag)


def _from_controls(
    draft: Draft, controls: dict[str, list[Any]], relations: Any, mapping: Mapping
) -> Annotation:
    """doccano's JSON Lines, and Label Studio's JSON-MIN and CSV."""
    annotation = Annotation()
    marked: list[list[Span]] = []  # by control
    spans: dict[str, Span] = {}  # by id
    choices = {}
    for items in controls.values():
        if not any(map(_is_region, items)) or any(isinstance(item, str) for item in items):
            continue
        marked.append([_add_region(annotation, draft, item) for item in items])
        spans |= {
            str(i.get("id")): span for i, span in zip(items, marked[-1], strict=True) if isinstance(i, dict)
        }
    for key, items in controls.items():
        if not items or all(map(_is_region, items)):
            continue
        # A choice made for each region is written without its offsets, in the order of the regions.
        regions = next(
            (group for group in (*marked, list(annotation.regions)) if len(group) == len(items)), []
        )
        are_judged = any(split_tag(tag, mapping)[1] for span in regions for tag in annotation.regions[span])
        if regions and not are_judged and key.lower() not in _LABEL_KEYS and not _holds_results(items):
            for span, item in zip(regions, items, strict=True):
                annotation.regions[span] += _tags([item])
        elif marked and len(items) > 1 and all(map(mapping.meaning, items)):
            draft.repair(
                f"{len(items)} choices of {key!r} cannot be matched to {len(annotation.regions)} spans; "
                "left out. Label Studio's full JSON export ties them."
            )
        else:
            choices[key] = _tags(items)
    annotation.links = _links(objects(relations or None, "relations"), spans)
    annotation.tags = _whole_text_tags(choices, mapping)
    return annotation


def _whole_text_tags(choices: dict[str, list[str]], mapping: Mapping) -> list[str]:
    """Of several controls that each give a polarity, each is named for its category."""
    judging = [key for key, tags in choices.items() if len(tags) == 1 and mapping.meaning(tags[0])]
    named = [
        key for key in judging if len(judging) > 1 and not re.search("(?i)sentiment|polarity|overall", key)
    ]
    return [f"{key}#{tag}" if key in named else tag for key, tags in choices.items() for tag in tags]


def _links(relations: list[Row], spans: dict[str, Span]) -> list[Link]:
    links = []
    for relation in relations:
        ends = [spans.get(str(relation.get(end))) for end in ("from_id", "to_id")]
        source, target = ends[::-1] if relation.get("direction") == "left" else ends
        if source and target:
            links.append(Link(source, target, _tags([relation.get("labels") or relation.get("type")])))
    return links


def _is_region(item: Any) -> bool:
    if isinstance(item, dict):
        return "start" in item or "start_offset" in item
    return isinstance(item, list) and bool(item) and isinstance(item[0], int | float)


def _holds_results(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return any(
        isinstance(item, dict)
        and (item.keys() & {"choices", "taxonomy"} or {"start", "labels"} <= item.keys())
        for item in items
    )


def _tags(items: list[Any]) -> list[str]:
    """Names, however they are wrapped. A pair, or a taxonomy's path, becomes one: `food#negative`."""
    tags = []
    for item in items:
        if isinstance(item, dict):
            names = first_of(item, *_NAME_KEYS)
            tags += _tags(names if isinstance(names, list) else [names])
        elif item is not None:
            tags.append("#".join(map(str, item)) if isinstance(item, list) else str(item))
    return tags


def _add_region(annotation: Annotation, draft: Draft, item: Any) -> Span:
    if not isinstance(item, dict):
        if not isinstance(item, list) or len(item) != 3:
            raise AbsaError("A label must be [start, end, tag].")
        item = dict(zip(("start", "end", "label"), item, strict=True))
    term = item["text"] if isinstance(item.get("text"), str) else None
    span = _span(draft, term, first_of(item, "start", "start_offset"), first_of(item, "end", "end_offset"))
    annotation.regions.setdefault(span, []).extend(_tags([item]))
    return span


def _span(draft: Draft, term: str | None, start: Any, end: Any) -> Span:
    span = draft.locate(term, start, end)
    is_settled = term or list(span) != [start, end]  # checked against its term, or converted already
    if is_settled or (converted := from_utf16(draft.text, span)) == span:
        return span
    # With no term to check against, only word edges can show that these were code points after all.
    if on_word_edges(draft.base, span) and not on_word_edges(draft.base, converted):
        return span
    return draft.converted(span, converted)
