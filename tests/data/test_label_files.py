"""Labels as other tools write them. The shapes follow the exporters of doccano and Label Studio."""

import csv
import io
import json
from zipfile import ZipFile

import pytest

from absalab.data.corpora import open_corpus
from absalab.data.mapping import Mapping
from absalab.data.preview import preview
from absalab.data.readers import read_bytes
from absalab.errors import AbsaError

TEXT = "Warm bread but rude staff"
WARM, BREAD, RUDE, STAFF = (0, 4), (5, 10), (15, 19), (20, 25)
TAXONOMY = {"taxonomy": [["Food", "Positive"], ["Service", "Negative"]]}
BOTH = [("bread", "positive"), ("staff", "negative")]


def read(content, **choices):
    content = content if isinstance(content, str | bytes) else json.dumps(content)
    return read_bytes(content.encode() if isinstance(content, str) else content, "export", Mapping(**choices))


def terms(example):
    return [(example.term(aspect), aspect.polarity) for aspect in example.aspects]


def categories(example):
    return [(category.name, category.polarity) for category in example.categories]


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def as_csv(records, spell=json.dumps):
    file = io.StringIO()
    writer = csv.DictWriter(file, sorted({key for record in records for key in record}))
    writer.writeheader()
    writer.writerows(
        {k: spell(v) if isinstance(v, list | dict) else v for k, v in r.items()} for r in records
    )
    return file.getvalue()


def as_zip(**members):
    with ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return file.getvalue()


def place(span, **more):
    return {"start": span[0], "end": span[1], "text": TEXT[slice(*span)], **more}


def task(*results, **more):
    return {
        "id": 1,
        "data": {"review": TEXT},
        "annotations": [{"result": result} for result in results],
        **more,
    }


def test_doccano_rows_that_nobody_touched_are_unlabelled_unless_the_user_says():
    content = as_lines(
        [{"id": 1, "text": "We left.", "label": []}, {"id": 2, "text": TEXT, "label": [[*BREAD, "POS"]]}]
    )
    examples, receipt = read(content)
    assert ([example.exhaustive for example in examples], receipt.counts["unlabelled texts"]) == (
        [False, True],
        1,
    )
    assert "--complete" in receipt.remarks[0]
    assert [example.exhaustive for example in read(content, complete=True).examples] == [True, True]


def test_doccanos_zip_has_a_file_for_each_annotator_and_the_majority_decides():
    def member(*labels):
        return as_lines([{"id": 7, "text": TEXT, "label": list(labels), "Comments": []}])

    content = as_zip(
        ann_jsonl=member([*STAFF, "negative"], [*BREAD, "positive"]),
        bo_jsonl=member([*STAFF, "negative"], [*BREAD, "positive"]),
        cy_jsonl=member([*STAFF, "positive"], [*BREAD, "positive"], [*WARM, "neutral"]),
        admin_jsonl=member(),
        idle_jsonl="",
    )
    [example], receipt = read(content)
    assert (terms(example), example.exhaustive, receipt.counts["disagreements"]) == (BOTH, True, 2)


def test_a_zip_of_other_files_is_refused():
    with pytest.raises(AbsaError, match="unpack it"):
        read(as_zip(train_csv="text\nFine.\n", test_csv="text\nPoor.\n"))


@pytest.mark.parametrize(
    "content",
    [
        as_lines([{"id": 1, "text": TEXT, "label": ["food#positive", "service#negative"]}]),
        as_zip(all_csv=f"id,text,label,Comments\n1,{TEXT},food#positive#service#negative,\n"),
        as_csv([{"text": TEXT, "Labels": [["Food", "positive"], ["Service", "negative"]]}], repr),
        as_csv([{"text": TEXT, "labels": {"food": "pos", "service": "neg"}}], repr),
        [task([{"from_name": "t", "value": TAXONOMY}])],
        [{"text": TEXT, "annotation_id": 1, "t": [TAXONOMY]}],
        [{"text": TEXT, "annotation_id": 1, "topics": {"choices": ["food_positive", "service_negative"]}}],
        [{"text": TEXT, "annotation_id": 1, "food": "Positive", "service": "Negative"}],
    ],
    ids=range(8),
)  # fmt: skip
def test_labels_of_the_whole_text_are_categories(content):
    [example], _ = read(content)
    assert (categories(example), example.exhaustive) == (
        [("food", "positive"), ("service", "negative")],
        False,
    )


@pytest.mark.parametrize("tool", ["doccano", "Label Studio"])
@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize(
    ("opinions", "links"),
    [
        (("Opinion", "Opinion"), ("positive", "negative")),
        (("POS", "NEG"), ("describes", "describes")),
        (("OPINION-POS", "negative_opinion"), ("", "")),
    ],
)
def test_opinions_linked_to_aspects(tool, backwards, opinions, links):
    spans = list(enumerate(zip((BREAD, STAFF, WARM, RUDE), ("Aspect", "Aspect", *opinions), strict=True)))
    ends = [
        dict(zip(("from_id", "to_id"), (n + 2, n) if backwards else (n, n + 2), strict=True)) for n in (0, 1)
    ]
    if tool == "doccano":
        entities = [{"id": n, "start_offset": a, "end_offset": b, "label": tag} for n, ((a, b), tag) in spans]
        relations = [pair | {"type": tag} for pair, tag in zip(ends, links, strict=True)]
        content = as_lines([{"id": 1, "text": TEXT, "entities": entities, "relations": relations}])
    else:
        regions = [
            {"id": n, "type": "labels", "value": place(span, labels=[tag])} for n, (span, tag) in spans
        ]
        relations = [
            pair | {"type": "relation", "labels": [tag] if tag else []}
            for pair, tag in zip(ends, links, strict=True)
        ]
        content = [task(regions + relations)]
    [example], receipt = read(content)
    assert (terms(example), [aspect.opinion_words for aspect in example.aspects]) == (
        BOTH,
        [(WARM,), (RUDE,)],
    )
    assert (example.extra, receipt.repaired) == ({}, [])


MARKED = [place(BREAD, labels=["Aspect"]), place(STAFF, labels=["Aspect"])]
FLATTENED = [
    {"whatever": [place(BREAD, labels=["Positive"]), place(STAFF, labels=["Negative"])]},
    {"label": MARKED, "sentiment": ["Positive", "Negative"]},
    {"terms": MARKED, "mood": ["Positive", "Negative"]},
    {
        "terms": MARKED,
        "kind": [place(BREAD, taxonomy=[["Food", "Positive"]]), place(STAFF, taxonomy=[["Negative"]])],
    },
]


@pytest.mark.parametrize("save", [json.dumps, as_csv])
@pytest.mark.parametrize("controls", FLATTENED, ids=range(4))
def test_label_studios_json_min_and_csv(controls, save):
    rows = [
        {"id": 1, "review": TEXT, "shop": "B", "annotator": 1, "annotation_id": 4, **controls},
        {"id": 2, "review": "We came at noon.", "shop": "B", "annotator": 1, "annotation_id": 5},
        {"id": 3, "review": "We left by bus.", "shop": "B", "annotator": None, "annotation_id": None},
    ]
    examples, _ = read(save(rows))
    assert (terms(examples[0]), examples[0].extra) == (BOTH, {"shop": "B"})
    assert [example.exhaustive for example in examples] == [True, True, False]


def test_choices_that_cannot_be_matched_to_their_spans_are_reported():
    row = {"text": TEXT, "annotation_id": 1, "terms": [*MARKED, place(WARM, labels=["Aspect"])]}
    [example], receipt = read([row | {"sentiment": ["Positive", "Negative"]}])
    assert {polarity for _, polarity in terms(example)} == {None}
    assert "cannot be matched" in receipt.repaired[0].reason


@pytest.mark.parametrize(
    ("votes", "winner"),
    [(["Negative", "Negative", "Positive"], "negative"), (["Negative", "Positive"], "conflict")],
)
def test_label_studios_annotators_vote(votes, winner):
    full = [task(*([{"value": place(STAFF, labels=[vote])}] for vote in votes))]
    flat = [
        {"id": 1, "text": TEXT, "annotation_id": n, "l": [place(STAFF, labels=[v])]}
        for n, v in enumerate(votes)
    ]
    for content in (full, flat, as_csv(flat)):
        [example], receipt = read(content)
        assert (terms(example), receipt.counts["disagreements"]) == ([("staff", winner)], 1)


def test_the_ground_truth_outweighs_the_votes():
    record = task(
        *([{"value": place(STAFF, labels=[vote])}] for vote in ("Negative", "Positive", "Positive"))
    )
    record["annotations"][0]["ground_truth"] = True
    assert terms(read([record]).examples[0]) == [("staff", "negative")]


def atepc(filler, bread, staff):
    copy = f"Warm O {filler}\nbread B-ASP {{}}\nbut O {filler}\nrude O {filler}\nstaff B-ASP {{}}\n\n"
    return copy.format(bread, filler) + copy.format(filler, staff)


TOKENS = {"Tokens": TEXT.split(), "Tags": [0, 1, 0, 0, 1], "Polarities": [-1, 2, -1, -1, 0]}
TAGS = "Warm=O bread=T-POS but=O rude=O staff=TT-NEG####Warm=S bread=O but=O rude=SS staff=O"


@pytest.mark.parametrize(
    "content",
    [
        atepc(-1, 2, 0),
        atepc(-999, 2, 0),
        atepc(-100, 1, -1),
        "Warm $T$ but rude staff\nbread\n2\nWarm bread but rude $T$\nstaff\n0\n",
        f"{TEXT}####{TAGS}",
        f"{TEXT}####{TAGS}####[([1], [0], 'POS'), ([4], [3], 'NEG')]",
        "Warm [B-ASP]bread[E-ASP] but rude [B-ASP]staff[E-ASP] $LABEL$ Positive, Negative",
        "Warm [ASP]bread[ASP] but rude [ASP]staff[ASP] !sent! 1,-1",
        as_csv([TOKENS], repr),
        as_csv([TOKENS], lambda items: repr(items).replace(",", "")),
        as_lines([TOKENS]),
        as_csv([{"tokens": TEXT.split(), "ner_tags": ["O", "B-POS", "O", "O", "B-NEG"]}], repr),
        as_csv([{"text": TEXT, "aspects": ["bread", "staff"], "polarities": ["positive", "negative"]}], repr),
        as_csv([{"text": TEXT, "aspects": BOTH}], repr),
    ],
    ids=range(14),
)
def test_other_tools_files_of_terms(content):
    [example], receipt = read(content)
    assert (example.text, terms(example), receipt.skipped) == (TEXT, BOTH, [])


@pytest.mark.parametrize(
    "content", [atepc(-1, 1, 0), as_csv([TOKENS | {"Polarities": [-1, 1, -1, -1, 0]}], repr)]
)
def test_codes_that_could_be_two_classes_or_three_are_asked_about(content):
    with pytest.raises(AbsaError, match="--label 0=negative --label 1=positive"):
        read(content)
    assert terms(read(content, labels=preview(content.encode(), "export").labels).examples[0]) == BOTH


@pytest.mark.parametrize(
    ("content", "columns", "texts"),
    [
        ("When,How was it for you?,And the rest of it?\n1,Fine all round,Poor all round\n", {}, 2),
        ("Great place\nIt was cold.\nComments\nFine.\n", {"text": "Comments"}, 1),
        ("No\tHow was your stay with us?\n1\tFine.\n", {"text": "column 2"}, 2),
    ],
)
def test_an_upload_of_the_first_release_is_read_as_it_was(home, content, columns, texts):
    (folder := home / "datasets" / "old").mkdir(parents=True)
    (folder / "original").write_text(content)
    info = {"format": 1, "file": "old.csv", "mapping": {"columns": columns, "labels": {}}}
    (folder / "dataset.json").write_text(json.dumps(info))
    assert len(open_corpus("my/old").for_scoring()) == texts
