"""The formats other than tables, and what all formats share."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from absalab.data import readers
from absalab.data.example import Category
from absalab.data.mapping import Mapping
from absalab.data.readers import read_bytes, read_file, stream_file
from absalab.data.words import Span
from absalab.errors import AbsaError

SOUP = "The soup at noon was lovely, but the soup at night was cold."
RICE = "The price was fair but the rice was dry."
FAN = "The fan rattles in the café"
TERM = '<aspectTerm term="fan" polarity="negative" from="4" to="7"/>'
OPINION = '<Opinion target="fan" category="FAN#NOISE" polarity="negative" from="4" to="7"/>'
FAN_IN = {
    "#### tags": f"{FAN}####The=O fan=T-NEG rattles=O in=O the=O café=O",
    "lines with opinions": f"{FAN}####[([1], [2], 'NEG')]",
    "three-line $T$": "The $T$ rattles in the café\nfan\n-1",
    "CoNLL": "The O\nfan B-NEG\nrattles O\nin O\nthe O\ncafé O",
    "CSV": f"text,aspect,label\n{FAN},fan,negative",
    "SemEval XML": f"<sentences>\n<sentence><text>{FAN}</text>{TERM}</sentence></sentences>",
    "JSON": json.dumps([{"sentence": FAN, "term": "fan", "polarity": "negative"}], indent=1),
    "JSON Lines": json.dumps({"text": FAN, "aspects": [{"start": 4, "end": 7, "polarity": "negative"}]}),
    "JSON Lines, doccano": json.dumps({"text": FAN, "label": [[4, 7, "NEGATIVE"]]}),
}


def read(text, mapping=None):
    return read_bytes(text.encode(), "file.dat", mapping)


def lines(*records):
    return read("\n".join(map(json.dumps, records)))


def spans(example):
    return [(aspect.start, aspect.end, aspect.polarity) for aspect in example.aspects]


def faults(receipt):
    return [note.line for note in sorted(receipt.skipped)]


@pytest.mark.parametrize("format", FAN_IN)
def test_the_format_is_told_by_content_however_the_file_was_saved(format):
    text = FAN_IN[format]
    saved = [text.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")]
    typed = [text.replace("\n", "\r\n"), text.replace("\n", "\r"), f"\n\n{text}\n\n", f"```\n{text}\n```\n"]
    for content in saved + [variant.encode() for variant in typed]:
        [example], receipt = read_bytes(content, "reviews.txt")
        assert (receipt.format, example.text, spans(example)) == (format, FAN, [(4, 7, "negative")])


@pytest.mark.parametrize(
    "text",
    [
        "Great value(battery,screen)but a weak hinge.",
        "Nice, cheap\nSlow, heavy\nSmall, loud",
        "Fine nose, body, and finish.\nToo sweet.\nFlat.",
        "(Great) food\n(Not) again",
        "1 star is too many\nNice keyboard.\n1 key is loose",
        "[Update] It broke.\n{sigh} Again.",
        "Fries <b>cold</b> & $5, shake *ok* at $7 <!-- meh",
        "<b>Bold</b> flavours.",
        '"Fresh" is a stretch.\n=SUM(A1)\n@cafe thanks',
        "Grade B\nPlan B\nContent.",
        "Nice keyboard.\nNice keyboard.",
    ],
)
def test_reviews_that_resemble_a_format_are_plain_text(text):
    examples, receipt = read(text)
    assert receipt.format == "plain text"
    assert [example.text for example in examples] == text.split("\n")
    assert not any(example.exhaustive for example in examples)


def test_tags_are_aligned_to_the_real_sentence():
    text = "Value (2=2) - the fan, and the fan belt."
    tags = "Value=T-POS 2=O ==O 2=O ,=O the=O fan=O ,=O and=O the=O fan=T-NEG belt=T-NEG .=O"
    [example], _ = read(f"{text}####{tags}")
    assert (example.text, example.exhaustive) == (text, True)
    assert spans(example) == [(0, 5, "positive"), (31, 39, "negative")]


def test_a_tagged_term_that_the_text_lacks_falls_back_on_the_tokens():
    [example], receipt = read("Good broth.####Good=O soup=T-POS .=O")
    assert (example.text, spans(example)) == ("Good soup .", [(5, 9, "positive")])
    assert "tokens" in receipt.repaired[0].reason


def test_triplets_of_one_aspect_are_joined_and_never_evaluated():
    good = "Hot but thin soup####[([3], [0], 'NEG'), ([3], [2], 'NEG')]"
    examples, receipt = read(f"{good}\nx####[print(1)]\nx####[([5], [0], 'POS')]\n{good}")
    assert [aspect.opinion_words for aspect in examples[1].aspects] == [(Span(0, 3), Span(8, 12))]
    assert faults(receipt) == [2, 3]


def test_placeholder_records_are_regrouped_and_a_missing_line_shifts_nothing():
    first, second = SOUP.replace("soup", "$T$", 1), SOUP.replace("the soup", "the $T$")
    records = [
        first,
        "soup",
        "1",
        "A $T$ .",
        "fan",
        "$T$ -LRB- $T$ -RRB-",
        "tea",
        "Neutral",
        second,
        "soup",
        "-1",
    ]
    (soup, tea), receipt = read("\n".join(records))
    assert (soup.text, spans(soup)) == (SOUP, [(4, 8, "positive"), (37, 41, "negative")])
    assert (tea.text, spans(tea)) == ("tea ( tea )", [(0, 3, "neutral")])
    assert (faults(receipt), [note.line for note in receipt.repaired]) == ([4], [6])


def test_atepc_copies_of_a_sentence_become_one_example():
    copy = "hot O -999\nsoup B-ASP {}\nweak O -999\nmint B-ASP {}\ntea I-ASP {}\n\n"
    [example], _ = read(copy.format("Positive", -999, -999) + copy.format(-100, "Negative", "Negative"))
    assert spans(example) == [(4, 8, "positive"), (14, 22, "negative")]


def test_semeval_2014_keeps_conflicts_categories_and_sentences_with_no_aspect():
    conflict = TERM.replace("negative", "conflict") + '<aspectCategory category="Noise" polarity="negative"/>'
    body = [f'<sentence id="a"><text>{FAN}</text>{conflict}</sentence>', "<sentence/>"]
    body.append("<sentence><text>We left &amp; ran.</text></sentence>")
    (fan, none), receipt = read("\n".join(["<sentences>", *body, "</sentences>"]))
    assert (fan.id, spans(fan), fan.categories) == (
        "a",
        [(4, 7, "conflict")],
        (Category("noise", "negative"),),
    )
    assert (none.text, none.exhaustive) == ("We left & ran.", True)
    assert (receipt.counts["conflict labels"], faults(receipt)) == (1, [3])


def test_semeval_2016_null_targets_are_categories_and_opposed_opinions_a_conflict():
    opinions = OPINION + OPINION.replace("NOISE", "PRICE").replace("negative", "positive")
    opinions += '<Opinion target="NULL" category="CAFE#GENERAL" polarity="neutral" from="3" to="9"/>'
    [example], receipt = read(f"<Reviews><sentence><text>{FAN}</text>{opinions}</sentence></Reviews>")
    assert spans(example) == [(4, 7, "conflict")]
    assert [category.name for category in example.categories] == ["fan#noise", "fan#price", "cafe#general"]
    assert [(opinion.aspect, opinion.category, opinion.polarity) for opinion in example.opinions] == [
        ((4, 7), "fan#noise", "negative"),
        ((4, 7), "fan#price", "positive"),
        (None, "cafe#general", "neutral"),
    ]
    assert not receipt.repaired


def test_a_file_of_categories_does_not_claim_to_mark_terms():
    opinion = '<Opinion category="FAN#NOISE" polarity="negative"/>'
    [example], _ = read(f"<Reviews><sentence><text>{FAN}</text>{opinion}</sentence></Reviews>")
    assert (example.exhaustive, len(example.categories)) == (False, 1)


@pytest.mark.parametrize(
    ("text", "aspect", "span", "repair"),
    [
        (RICE, {"term": "rice"}, (27, 31), None),
        (RICE, {"term": "RICE"}, (27, 31), None),
        (SOUP, {"term": "soup", "ordinal": 1}, (37, 41), None),
        (SOUP, {"term": "soup"}, (4, 8), "occurs 2 times"),
        (SOUP, {"term": "soup", "from": 35, "to": 39}, (37, 41), "misses its term"),
        ("The miniburgers were dry.", {"start": 8, "end": 15}, (8, 15), "widen"),
        ("The cre\u0300me was fine.", {"term": "crème"}, (4, 10), None),
        ("😍😍 Loved the noodles", {"start": 15, "end": 22, "term": "noodles"}, (13, 20), "UTF-16"),
    ],
)
def test_spans_are_found_and_repairs_reported(text, aspect, span, repair):
    [example], receipt = lines({"text": text, "aspects": [aspect]})
    assert spans(example) == [(*span, None)]
    assert [repair in note.reason for note in receipt.repaired] == ([True] if repair else [])


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        ({"text": RICE, "aspects": [{"start": 90, "end": 95}]}, "90-95 is empty or outside"),
        ({"text": RICE, "aspects": [{"term": "beans"}]}, "'beans' is not in the text"),
        ({"text": RICE, "aspects": [{"term": "rice", "polarity": "soggy"}]}, "'soggy' is no polarity"),
        ({"text": RICE, "aspects": {"term": ["rice"], "polarity": []}}, "differ in length"),
        ({"text": RICE, "aspects": [], "heads": [0]}, "heads"),
        ({"text": "a" * 100_001}, "limit is 100,000"),
        ({"aspects": []}, "text"),
        ([1], "object"),
    ],
)
def test_a_bad_record_is_named_and_costs_no_other(record, reason):
    examples, receipt = lines({"text": "One."}, record, {"text": "Two."})
    assert [example.text for example in examples] == ["One.", "Two."]
    assert faults(receipt) == [2]
    assert reason in receipt.skipped[0].reason


def test_json_lines_keeps_repeats_empty_texts_and_unknown_keys():
    records = {"text": "Same.", "stars": 4}, {"text": "Same.", "aspects": [], "shop": "B"}, {"text": ""}
    examples, _ = lines(*records)
    got = [(example.text, example.exhaustive, example.extra) for example in examples]
    assert got == [("Same.", False, {"stars": 4}), ("Same.", True, {"shop": "B"}), ("", False, {})]


def test_parallel_lists():
    aspects = {"term": ["soup", "soup"], "polarity": ["positive", "negative"], "from": [4, 37], "to": [8, 41]}
    none = {"term": [""], "polarity": [""], "from": [0], "to": [0]}
    examples, _ = lines({"text": SOUP, "aspects": aspects}, {"text": RICE, "aspects": none})
    assert list(map(spans, examples)) == [[(4, 8, "positive"), (37, 41, "negative")], []]


def test_bert_pt_rows_without_offsets_take_successive_mentions():
    row = {"sentence": SOUP, "term": "soup"}
    rows = {"1_0": row | {"polarity": "positive"}, "1_1": row | {"polarity": "negative"}}
    [example], _ = read(json.dumps(rows))
    assert (spans(example), example.exhaustive) == ([(4, 8, "positive"), (37, 41, "negative")], False)


def test_bert_pt_tagged_tokens():
    [example], _ = read(json.dumps({"0": {"sentence": ["Bad", "fan", "belt", "lid"], "label": list("OBIB")}}))
    assert (spans(example), example.exhaustive) == ([(4, 12, None), (13, 16, None)], True)


def test_gcae_aspects_are_categories():
    rows = [{"sentence": RICE, "aspect": name, "sentiment": "neutral"} for name in ("price", "food")]
    [example], _ = read(json.dumps(rows))
    assert (example.aspects, [category.name for category in example.categories]) == ((), ["price", "food"])


def test_arts_keeps_each_variant_apart():
    row = {"sentence": FAN, "term": "fan", "polarity": "negative", "id": "7_0", "from": 4, "to": 7}
    examples, _ = read(json.dumps({"7_0": row, "7_0_adv3": row}))
    assert [example.extra for example in examples] == [
        {"key": "7_0", "original": "7_0", "variant": "original"},
        {"key": "7_0_adv3", "original": "7_0", "variant": "adv3"},
    ]


def test_label_studio():
    text = "😍😍 Loved the noodles"
    region = {"start": 15, "end": 22, "text": "noodles"}
    result = [{"value": region | {"labels": ["Food"]}}, {"value": region | {"choices": ["Positive"]}}]
    tasks = [
        {"id": 1, "data": {"text": text, "shop": "B"}, "annotations": [{"result": result}]},
        {"id": 2, "data": {"text": FAN}, "annotations": [{"was_cancelled": True, "result": []}]},
        {"id": 3, "data": {"text": RICE}, "annotations": []},
    ]
    (noodles, untouched), receipt = read(json.dumps(tasks))
    assert (spans(noodles), noodles.aspects[0].category) == ([(13, 20, "positive")], "food")
    assert (noodles.extra, untouched.exhaustive, faults(receipt)) == ({"shop": "B"}, False, [2])


@pytest.mark.parametrize("tail", ["", " a lot"])
@pytest.mark.parametrize("offsets", [(15, 22), (13, 20)])
def test_doccano_offsets_in_either_unit(offsets, tail):
    [example], _ = lines({"text": f"😍😍 Loved the noodles{tail}", "label": [[*offsets, "FOOD#POS"]]})
    assert (spans(example), example.aspects[0].category) == ([(13, 20, "positive")], "food")


def test_labelled_lines():
    examples, _ = read("1 nice keys\r\n0 2 keys broke\r\n")
    assert [(example.text, example.sentiment) for example in examples] == [
        ("nice keys", "positive"),
        ("2 keys broke", "negative"),
    ]


def test_labels_can_be_given_another_meaning():
    [example], _ = read("The $T$ rattles\nfan\n0", Mapping(labels={"0": "negative"}))
    assert spans(example) == [(4, 7, "negative")]


def conllu(text, *words):
    rows = [f"{id}\t{form}\t_\t_\t_\t_\t{head}\tdep\t_\t_" for id, form, head in words]
    return "\n".join([f"# text = {text}", *rows, "", ""])


def test_conllu_gives_heads_and_names_the_line_of_a_mismatch():
    good = conllu("Fans don't", (1, "Fans", 2), ("2-3", "don't", "_"), (2, "do", 0), (3, "n't", 2))
    differs = conllu("Fans rattle", (1, "Fans", 2), (2, "hum", 0))
    circular = conllu("a b", (1, "a", 2), (2, "b", 1))
    [example], receipt = read(good + differs + circular)
    assert (example.forms, example.heads) == (("Fans", "do", "n't"), (1, 1, 1))
    assert faults(receipt) == [9, 12]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b" \r\n\n", "is empty"),
        (b"[]", "no readable text"),
        (b"\xd0\xcf\x11\xe0\0\0\0\0", "neither text nor .xlsx"),
        (b"PK\x03\x04 cut short", "not a readable .xlsx"),
        (b"<sentences>\n<sentence>", "line 2"),
        (b'[\n{"text": "a"},\n]', "line 3"),
        (b'{"text": ' + b"[" * 100_000, "nested too deeply"),
        (b'<!DOCTYPE s [<!ENTITY a "b">]><sentences>&a;</sentences>', "entities"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_gets_one_line(content, message):
    with pytest.raises(AbsaError, match=message) as caught:
        read_bytes(content, "reviews.dat")
    assert "reviews.dat" in str(caught.value)
    assert "\n" not in str(caught.value)


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "big.txt").open("wb") as file:
        file.truncate(readers.MAX_BYTES + 1)
    with pytest.raises(AbsaError, match="200 MB"):
        read_file(tmp_path / "big.txt")


def test_streaming_makes_examples_only_as_they_are_taken(tmp_path):
    (tmp_path / "reviews.csv").write_text("text,stars\n" + "Nice keyboard.,5\n" * 1000)
    examples, receipt = stream_file(tmp_path / "reviews.csv")
    next(examples)
    assert (receipt.counts["texts"], receipt.progress < 0.01) == (1, True)
    assert (sum(1 for _ in examples), receipt.progress) == (999, 1)


def assert_reads_or_refuses(text):
    try:
        examples, receipt = read(text)
    except AbsaError:
        return
    assert receipt.counts["texts"] == len(examples)
    assert all(0 <= a.start < a.end <= len(example.text) for example in examples for a in example.aspects)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    st.sampled_from([*FAN_IN.values(), "(1 (2 fan) (1 rattles))", conllu("a", (1, "a", 0))]),
    st.integers(0, 150),
    st.integers(0, 5),
    st.text('\n\t ,;"#=$T()[]{}<>-19😍', max_size=3),
)
def test_a_damaged_file_never_crashes_a_reader(text, at, cut, inserted):
    at %= len(text)
    assert_reads_or_refuses(text[:at] + inserted + text[at + cut :])


KEYS = "text aspects term start end polarity label data annotations result value sentence tree heads words"
JSON = st.recursive(
    st.sampled_from([None, True, -1, 0, 3, 1.5, "", "fan", "positive", FAN, "\ud83d"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4)
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.dictionaries(st.sampled_from(KEYS.split()), JSON, max_size=3), st.booleans())
def test_json_of_any_shape_never_crashes_a_reader(record, with_text):
    assert_reads_or_refuses(json.dumps(record | {"text": FAN} if with_text else record))
