"""Exports of the labelling tools Label Studio and doccano, which count offsets as a browser does."""

from typing import Any

from absalab.data.columns import Row
from absalab.data.draft import Draft
from absalab.data.formats.records import first_of, objects, record_id, text_key
from absalab.data.formats.tags import add_tagged
from absalab.data.mapping import Mapping
from absalab.data.spans import from_utf16, on_word_edges
from absalab.data.words import Span
from absalab.errors import AbsaError

_DOCCANO_KEYS = ("label", "labels", "entities")


def is_label_studio(record: Row) -> bool:
    return isinstance(record.get("data"), dict) and "text" not in record


def read_label_studio(line: int, record: Row, mapping: Mapping) -> Draft:
    data = record["data"]
    key = next(iter(data)) if [type(value) for value in data.values()] == [str] else text_key(data, mapping)
    given = objects(first_of(record, "annotations", "completions"), "annotations")
    done = [annotation for annotation in given if not annotation.get("was_cancelled")]
    if given and not done:
        raise AbsaError("The task was cancelled in Label Studio.")
    extra = {name: value for name, value in data.items() if name != key}
    draft = Draft(line, data[key], id=record_id(record), exhaustive=bool(done), extra=extra)
    if len(done) > 1:
        draft.repair(f"The task has {len(done)} annotations; took the ground truth or else the last.")
    chosen = next((one for one in done if one.get("ground_truth")), done[-1] if done else {})
    # A region's label and its choice of polarity are two results with the same offsets.
    regions: dict[Span, list[str]] = {}
    for result in objects(chosen.get("result"), "result"):
        value = result["value"] if isinstance(result.get("value"), dict) else {}
        names = _names(first_of(value, "labels", "choices"))
        if "start" in value:
            regions.setdefault(_span(draft, value.get("text"), value["start"], value.get("end")), []).extend(
                names
            )
        elif names and mapping.meaning(names[0]):
            draft.fields["sentiment"] = mapping.polarity(names[0])
    for span, names in regions.items():
        _add(draft, span, names, mapping)
    return draft


def is_doccano(record: Row) -> bool:
    """Label Studio's JSON-MIN has the same shape, with objects for the triples."""
    spans = first_of(record, *_DOCCANO_KEYS)
    return isinstance(spans, list) and all(isinstance(span, list | dict) for span in spans)


def read_doccano(line: int, record: Row, mapping: Mapping) -> Draft:
    key = (
        "data" if "text" not in record and isinstance(record.get("data"), str) else text_key(record, mapping)
    )
    extra = {name: value for name, value in record.items() if name not in {"id", key, *_DOCCANO_KEYS}}
    draft = Draft(line, record[key], id=record_id(record), exhaustive=True, extra=extra)
    for item in first_of(record, *_DOCCANO_KEYS):
        if isinstance(item, list):
            if len(item) != 3:
                raise AbsaError("A label must be [start, end, tag].")
            item = dict(zip(("start", "end", "label"), item, strict=True))
        start, end = first_of(item, "start", "start_offset"), first_of(item, "end", "end_offset")
        _add(
            draft,
            _span(draft, item.get("text"), start, end),
            _names(first_of(item, "label", "labels")),
            mapping,
        )
    return draft


def _names(value: Any) -> list[str]:
    return [str(name) for name in (value if isinstance(value, list) else [value]) if name is not None]


def _span(draft: Draft, term: Any, start: Any, end: Any) -> Span:
    span = draft.locate(term, start, end)
    is_settled = term or list(span) != [start, end]  # checked against its term, or converted already
    if is_settled or (converted := from_utf16(draft.text, span)) == span:
        return span
    # With no term to check against, only word edges can show that these were code points after all.
    if on_word_edges(draft.base, span) and not on_word_edges(draft.base, converted):
        return span
    return draft.converted(span, converted)


def _add(draft: Draft, span: Span, names: list[str], mapping: Mapping) -> None:
    polarities = [mapping.polarity(name) for name in names if mapping.meaning(name)]
    name = next((name for name in names if not mapping.meaning(name)), "")
    for polarity in polarities or [None]:
        add_tagged(draft, span, name, mapping, polarity)
