"""Triplets and quads, in the shapes in which corpora and their users write them."""

import csv
import io
import json
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from absalab.data.jsonl import to_line
from absalab.data.mapping import Mapping
from absalab.data.preview import preview
from absalab.data.readers import read_bytes
from absalab.data.reviews import Targets, open_reviews
from absalab.errors import AbsaError

TEXT = "Tasty but cold onion soup , and far too dear ."
QUADS = [
    ("onion soup", "food quality", "positive", "Tasty"),
    ("onion soup", "food heat", "negative", "cold"),
    (None, "shop prices", "negative", "far too dear"),
]
TRIPLETS = [(term, None, polarity, words) for term, _, polarity, words in QUADS]
NAMED = [[field or "NULL" for field in quad] for quad in QUADS]
OBJECTS = [dict(zip(("aspect", "category", "polarity", "opinion"), quad, strict=True)) for quad in NAMED]
quick = settings(derandomize=True, deadline=None, database=None, max_examples=60)


def read(text, name="file.txt", **choices):
    return read_bytes(text.encode(), name, Mapping(**choices))


def quads(example):
    def term(span):
        return span and example.term(span)

    return [(term(o.aspect), o.category, o.polarity, term(o.words)) for o in example.opinions]


def in_words(term):
    """As MEMD writes a span."""
    if term is None:
        return {"from": -1, "to": -1, "term": ["NULL"]}
    first = TEXT.split().index(term.split()[0])
    return {"from": first, "to": first + len(term.split()), "term": term.split()}


def as_csv(*rows):
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return file.getvalue()


MEMD = [
    {"aspect": in_words(term), "category": category, "opinion": in_words(words), "sentiment": polarity[:3]}
    for term, category, polarity, words in QUADS
]
ACOS = ["3,5 FOOD QUALITY 2 0,1", "3,5 FOOD HEAT 0 2,3", "-1,-1 SHOP PRICES 0 7,10"]
QUAD_FILES = {
    "asqp": f"{TEXT}####{NAMED}",
    "tuples": f"{TEXT}#### {tuple(map(tuple, QUADS))}",
    "json after a tab": f"{TEXT}\t{json.dumps(QUADS)}",
    "curly quotes": f"{TEXT}####{NAMED}".replace("'", "’"),
    "no quotes": f"{TEXT}####{NAMED}".replace("'", ""),
    "saved by a spreadsheet": as_csv([f"{TEXT}####{json.dumps(NAMED)}"]),
    "acos": "\t".join([TEXT, *ACOS, ""]),
    "acos with commas, text last": as_csv([*ACOS, TEXT]),
    "acos with quotes": "\t".join(f'"{cell}"' for cell in [TEXT, *ACOS]),
    "memd": json.dumps([{"raw_words": TEXT, "quadruples": MEMD}], indent=1),
    "pyabsa": json.dumps({"text": TEXT, "labels": OBJECTS}),
    "objects under aspects": json.dumps({"text": TEXT, "aspects": OBJECTS}),
    "lists in json": json.dumps({"sentence": TEXT, "labels": NAMED}),
    "lists in csv": as_csv(["review", "quads"], [TEXT, NAMED]),
    "oats": f"<sentences><sentence><text>{TEXT}</text>"
    + "".join(
        f'<Opinion target="{term}" category="{category}" polarity="{polarity}" opinion_phrase="{words}" '
        f'opinion_phrase_from="{TEXT.find(words)}" opinion_phrase_to="{TEXT.find(words) + len(words) - 1}"/>'
        for term, category, polarity, words in NAMED
    )
    + "</sentence></sentences>",
}
TRIPLET_FILES = {
    "dmaste": f"{TEXT}####[([3, 4], [0], 'POS'), ([3, 4], [2], 'NEG'), ([-1], [7, 9], 'NEG')]####Soups",
    "no-break spaces": f"{TEXT}####"
    + "[([3, 4], [0], 1), ([3, 4], [2], -1), ([], [7, 9], -1)]".replace(" ", "\xa0"),
    "every index": f"{TEXT}####[[[3, 4], [0], 1], [[3, 4], [2], -1], [[], [7, 8, 9], -1]]",
    "characters": f"{TEXT}####[([15, 25], [0, 5], '+'), ([15, 25], [10, 14], '-'), ([], [32, 44], '-')]",
    "named": f"{TEXT}####{[(term, words, polarity) for term, _, polarity, words in TRIPLETS]}",
    "bartabsa": json.dumps(
        {
            "raw_words": TEXT,
            "aspects": [in_words(term) | {"polarity": polarity} for term, _, polarity, _ in QUADS],
            "opinions": [in_words(words) for *_, words in QUADS],
        }
    ),
    "semeval-2022": json.dumps(
        {
            "text": TEXT,
            "opinions": [
                {
                    "Target": [[term], ["15:25"]] if term else [[], []],
                    "Polar_expression": [[words], [f"{TEXT.find(words)}:{TEXT.find(words) + len(words)}"]],
                    "Polarity": polarity.title(),
                }
                for term, _, polarity, words in QUADS
            ],
        }
    ),
}


@pytest.mark.parametrize("name", QUAD_FILES | TRIPLET_FILES)
def test_every_shape_gives_the_same_opinions_and_converts_without_loss(name):
    content = (QUAD_FILES | TRIPLET_FILES)[name]
    [example], receipt = read(content)
    assert quads(example) == (QUADS if name in QUAD_FILES else TRIPLETS)
    assert (example.text, example.exhaustive, receipt.repaired) == (TEXT, True, [])
    assert example.extra == ({"group": "Soups"} if name == "dmaste" else {})
    assert receipt.counts["opinions"] == 3
    assert read(to_line(example)).examples == [example]
    assert preview(content.encode(), "file.txt").question is None
    [review] = open_reviews(content.encode(), "file.txt").read(Targets(terms=True))
    assert [len(asked.aspects) for asked in review.examples.values()] == [1]


def test_tags_may_mark_several_runs_of_opinion_words():
    triple = {
        "target_tags": r"Hot\O ,\O thin\O soup\B",
        "opinion_tags": r"Hot\B ,\O thin\B soup\O",
        "sentiment": "negative",
    }
    [example], _ = read(json.dumps([{"sentence": "Hot , thin soup", "triples": [triple]}]))
    assert quads(example) == [("soup", None, "negative", "Hot"), ("soup", None, "negative", "thin")]


@pytest.mark.parametrize("order", list(permutations(range(4))))
def test_fields_in_any_order_and_language(order):
    said = [
        (term, "meal general", polarity, words)
        for term in ("soup", "tea", "rice", "fish", "cake", "wine")
        for words, polarity in (("lovely", "positive"), ("cold", "negative"))
    ]
    lines = [f"{quad[0]} : {quad[3]} .####{[[quad[place] for place in order]]}" for quad in said]
    examples, receipt = read("\n".join(lines))
    assert [quads(example)[0] for example in examples] == said
    assert bool(receipt.remarks) == (order != (0, 1, 2, 3))


def test_in_english_a_few_lines_show_that_opinion_words_come_first():
    lines = [f"The {term} was cold####[([3], [1], 'NEG')]" for term in ("soup", "tea", "rice", "fish")]
    assert quads(read("\n".join(lines)).examples[0]) == [("soup", None, "negative", "cold")]


def test_an_order_that_cannot_be_told_is_named_and_can_be_chosen():
    line = "Cold soup####[('Cold', 'soup', 'NEG')]"
    assert "fields for aspect, opinion words, polarity; --column aspect=N" in read(line).receipt.remarks[0]
    [example], receipt = read(line, columns={"aspect": "2"})
    assert (quads(example), receipt.remarks) == ([("soup", None, "negative", "Cold")], [])
    with pytest.raises(AbsaError, match="fields 1 to 3"):
        read(line, columns={"aspect": "4"})


@pytest.mark.parametrize(
    ("literal", "expected", "exhaustive"),
    [
        ("[('soup', 'NEG')]", ("soup", None, "negative", None), True),
        ("[('FOOD#HEAT', 'NEG')]", (None, "food#heat", "negative", None), False),
        ("[('soup', 'bad')]", ("soup", None, None, "bad"), True),
        ("[('soup', 'bad', 'NEG')]", ("soup", None, "negative", "bad"), True),
        ("[['soup', 'food heat', 'NEG']]", ("soup", "food heat", "negative", None), True),
        ("[['soup', 'NULL', 'NEG', 'null']]", ("soup", None, "negative", None), True),
    ],
)
def test_fewer_fields(literal, expected, exhaustive):
    [example], _ = read(f"A bad soup####{literal}")
    assert (quads(example), example.exhaustive) == ([expected], exhaustive)


@pytest.mark.parametrize(
    "labels",
    [
        ("NEG", "Neu", "pos"),
        (0, 1, 2),
        ("-1", "0", "+1"),
        ("bad", "ok", "great"),
        ("Negativo", "neutre", "positiv"),
        ("负面", "中性", "正面"),
    ],
)
def test_any_spelling_of_a_polarity(labels):
    examples, _ = read("\n".join(f"The soup####{[['soup', 'food heat', label]]}" for label in labels))
    assert [example.aspects[0].polarity for example in examples] == ["negative", "neutral", "positive"]


def test_codes_are_explained_and_an_unknown_label_is_asked_about():
    assert "Took 0 for neutral, 1 for positive" in read("A b####[([0], [1], 0), ([1], [0], 1)]")[1].remarks[0]
    line = "The soup####[['soup', 'food heat', 'huono']]"
    with pytest.raises(AbsaError, match="'huono' is no polarity; give --label"):
        read(line)
    assert read(line, labels={"huono": "negative"}).examples[0].aspects[0].polarity == "negative"


def test_acos_counts_from_zero_even_where_no_label_is_two():
    examples, _ = read("cold soup\t1,2 FOOD 0 0,1\nwe sat down\nthe tea\t1,2 DRINK 1 -1,-1")
    assert list(map(quads, examples)) == [
        [("soup", "food", "negative", "cold")],
        [],
        [("tea", "drink", "neutral", None)],
    ]


@pytest.mark.parametrize(
    "labels",
    [
        "####[['面条', '很凉', 'NEG']]",
        "####[([2, 3], [4, 5], 'NEG')]",
        "####[([2, 4], [4, 6], 'NEG')]",
        "\t2,4 NULL 0 4,6",
    ],
)
def test_text_with_no_spaces(labels):
    [example], _ = read(f"这碗面条很凉{labels}")
    assert quads(example) == [("面条", None, "negative", "很凉")]


def test_ranges_that_never_hold_a_single_index_exclude_their_end():
    examples, receipt = read("The soup was cold today .####[([1, 2], [3, 4], 'NEG')]\n" * 15)
    assert quads(examples[0]) == [("soup", None, "negative", "cold")]
    assert "end excluded" in receipt.remarks[0]


@pytest.mark.parametrize("term", ["'l'eau chaude'", "'l'eau chaude", "l'eau chaude'"])
def test_careless_quotes(term):
    [example], _ = read(f"Vive l'eau chaude !####[[{term}, 'bain', 'positive'], ['NULL', 'tout', 'neutral']]")
    assert quads(example) == [("l'eau chaude", "bain", "positive", None), (None, "tout", "neutral", None)]


def test_a_repeated_term_is_the_mention_beside_its_opinion_words():
    text = "The soup at noon was lovely , but the soup at night was cold ."
    [example], receipt = read(f"{text}####[('soup', 'cold', 'NEG'), ('soup', 'The', 'POS')]")
    assert [(aspect.start, aspect.polarity) for aspect in example.aspects] == [
        (4, "positive"),
        (38, "negative"),
    ]
    assert len(receipt.repaired) == 2


def test_what_is_not_in_the_text_costs_no_line_and_teaches_no_tagger():
    lost = (
        "Gute Suppe , isn 't it####[['soup', 'food', 'positive', 'Gute'], ['Suppe', 'food', 'pos', 'fine']]"
    )
    (example, _), receipt = read(f"{lost}\n{QUAD_FILES['asqp']}")
    assert quads(example) == [("Suppe", "food", "positive", None), (None, "food", "positive", "Gute")]
    assert (example.exhaustive, len(receipt.repaired)) == (False, 2)


def test_in_a_table_an_empty_list_is_a_label_and_an_empty_cell_is_none():
    rows = [["text", "labels"], [TEXT, NAMED], ["We sat.", []], ["We left.", ""], ["Hm.", "[['cut"]]
    examples, receipt = read(as_csv(*rows))
    assert [example.exhaustive for example in examples] == [True, True, False]
    assert [note.line for note in receipt.skipped] == [5]


def test_a_field_that_is_not_read_is_named():
    record = {"Text": TEXT, "Quadruplet": [{"Aspect": "soup", "Opinion": "cold", "VA": "3.1#6.0"}]}
    [example], receipt = read(json.dumps(record))
    assert quads(example) == [("soup", None, None, "cold")]
    assert receipt.remarks == ["Left out the opinions' 'VA'."]


def test_bare_numbers_are_not_guessed_at():
    with pytest.raises(AbsaError, match="neither a term nor a list of indices"):
        read("The soup was cold####[(1, 3, 'NEG')]")


def test_a_table_with_decimal_commas_holds_no_quads():
    assert read("text;Preis\nGut.;1,5 bis 2,5\nKalt.;3,5 bis 4,5").receipt.format == "CSV"


def test_stars_before_a_text_are_a_column():
    [example], _ = read("5 #### Lovely kettle .")
    assert (example.text, example.extra, example.sentiment) == ("Lovely kettle .", {"stars": 5}, None)


@pytest.mark.parametrize("name", ["file.txt", "file.csv"])
@pytest.mark.parametrize(
    "line",
    [
        "The soup was cold####soup: bad",
        "The soup was cold ||| [('soup' 'NEG')]",
        "soup[-2]##The soup was cold",
        "__label__negative The soup was cold",
        "The/O soup/B-NEG was/O cold/O",
        "The soup was cold (negative).",
        '{"text": "The soup was cold", "pairs": [[1, 2, 3, 4, "NEG"]]}',
    ],
)
def test_labels_in_no_known_shape_are_never_passed_over_in_silence(line, name):
    _, receipt = read(f"{line}\n{line}", name)
    assert any("to hold labels" in remark for remark in receipt.remarks)


def test_reviews_that_speak_of_the_positive_are_plain_text():
    _, receipt = read("A positive stay.\nStaff were neutral, at best.\nOverall very negative\nRoom 5")
    assert (receipt.format, receipt.remarks) == ("plain text", [])


SCRAPS = st.sampled_from([None, True, -1, 0, 2, 99, 1.5, "", "NULL", "soup", "cold", "NEG", "x\\B", "1:2"])
KEYS = st.sampled_from(["aspect", "opinion", "polarity", "category", "from", "to", "term", "target_tags"])
VALUES = st.recursive(
    SCRAPS, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=4), max_leaves=8
)
DAMAGED = st.lists(st.lists(VALUES, min_size=2, max_size=4) | st.dictionaries(KEYS, VALUES), max_size=2)


@quick
@given(DAMAGED, st.booleans())
def test_a_damaged_record_costs_no_other(opinions, as_json):
    def line(labels):
        return json.dumps({"text": TEXT, "quads": labels}) if as_json else f"{TEXT}####{labels}"

    examples, receipt = read("\n".join([line(opinions), *[line(NAMED)] * 4]))
    assert len(examples) + len(receipt.skipped) == 5
    assert list(map(quads, examples[-4:])) == [QUADS] * 4
