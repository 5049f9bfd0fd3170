"""Every public file reads to the counts known for it. Needs a folder of them in ABSALAB_DATA."""

import os
from collections import Counter
from pathlib import Path

import pytest

from absalab.data.catalogue import CATALOGUE
from absalab.data.readers import read_file

FOLDER = Path(os.environ.get("ABSALAB_DATA") or "no such folder")

# For each file of a corpus in turn: texts, or ? where rows are regrouped; then labels as
# positive/neutral/negative/conflict, or as a total where only that is comparable.
ASPECTS = {
    "e2e/laptop14": "2741 884/408/755, 304 104/46/106, 800 339/165/130",
    "e2e/rest14": "2736 1959/576/737, 304 214/53/64, 800 728/198/196",
    "e2e/rest15": "1183 812/34/233, 130 102/2/26, 685 327/34/186",
    "e2e/rest16": "1799 1119/60/410, 200 122/9/36, 676 471/32/119",
    "semeval/2014/laptop": "3045 987/460/866/45, 800 341/169/128/16",
    "semeval/2014/restaurant": "3041 2164/633/805/91, 800 728/196/196/14",
    "asgcn/twitter": "? 1561/3127/1560, ? 173/346/173",
    "asgcn/lap14": "? 994/464/870, ? 341/169/128",
    "asgcn/rest14": "? 2164/637/807, ? 728/196/196",
    "asgcn/rest15": "? 912/36/256, ? 326/34/182",
    "asgcn/rest16": "? 1240/69/439, ? 469/30/117",
    "mams/atsa": "4297 3380/5042/2764, 500 403/604/325, 500 400/607/329",
    "bert-pt/ae/laptop14": "2895 2216, 150 142, 800 654",
    "bert-pt/ae/rest16": "1850 1599, 150 144, 676 612",
    "bert-pt/asc/laptop14": "? 930/433/800, ? 57/27/66, ? 341/169/128",
    "bert-pt/asc/rest14": "? 2094/579/779, ? 70/54/26, ? 728/196/196",
    "arts/laptop": "1877 883/407/587",
    "arts/rest": "3530 1953/473/1104",
    "chinese/camera": "? 1115/0/480, ? 405/0/173",
    "pyabsa/custom.train.txt": "100 25/50/25",
    "pyabsa/custom.train.txt.atepc": "100 25/50/25",
    "pyabsa/custom.apc.train.txt": "1 1/0/1",
    "pyabsa/custom.apc.train.txt.atepc": "1 1/0/1",
}
CATEGORIES = {
    "mams/acsa": "3149 1929/3077/2084, 400 241/388/259, 400 245/393/263",
    "gcae/restaurant-large": "? 2710/757/1198, ? 1505/241/680",
    "gcae/restaurant-large-hard": "? 182/107/178, ? 92/61/81",
}
SENTIMENTS = {
    "yu-jiang/custrev": "3270 2080/0/1190, 500 325/0/175",
    "yu-jiang/laptop": "1707 977/0/730, 200 107/0/93",
    "yu-jiang/restaurant": "1372 946/0/426, 200 129/0/71",
    "yu-jiang/custrev/custrev.txt": "3770 2405/0/1365",
    "yu-jiang/laptop/laptop.txt": "1907 1084/0/823",
    "yu-jiang/restaurant/restaurant.txt": "1572 1075/0/497",
}
# These formats give one span several records, which the receipt counts before they are joined.
RECORDS = {
    "semeval/2015": "1315 1654, 685 845",
    "semeval/2016": "2000 2507, 676 859",
    "aste-v2/14lap": "906 1460, 219 346, 328 543",
    "aste-v2/14res": "1266 2338, 310 577, 492 994",
    "aste-v2/15res": "605 1013, 148 249, 322 485",
    "aste-v2/16res": "857 1394, 210 339, 326 514",
    "dmaste/electronics": "1395 5292, 200 706, 399 1545",
    "dmaste/fashion": "851 3241, 121 522, 245 948",
    "dmaste/beauty": "535 2221, 77 308, 154 637",
    "dmaste/home": "1050 3852, 152 519, 301 1087",
    "memd/books": "2092 3184, 292 424, 583 899",
    "memd/clothing": "1674 2445, 233 335, 466 636",
    "memd/hotel": "2481 4210, 349 602, 696 1205",
    "asqp/rest15": "834 1354, 209 347, 537 795",
    "asqp/rest16": "1264 1989, 316 507, 544 799",
    "acos/laptop": "2934 4172, 326 440, 816 1161",
}
M_ABSA = {
    "hotel": "1255 1631, 308 354, 584 975",
    "coursera": "1278 1198, 336 372, 566 744",
    "restaurant": "1264 1989, 316 507, 544 799",
}
RECORDS |= {name: M_ABSA[name.split("/")[1]] for name in CATALOGUE if name.startswith("m-absa/")}
# These translations have lost a few of the English triplets.
RECORDS["m-absa/hotel/zh"] = "1255 1627, 308 354, 584 975"
RECORDS["m-absa/coursera/es"] = RECORDS["m-absa/coursera/fr"] = "1278 1198, 336 369, 566 744"


def readings(name):
    paths = [FOLDER / file for file in (CATALOGUE[name].files.values() if name in CATALOGUE else [name])]
    if not all(path.is_file() for path in paths):
        pytest.skip("ABSALAB_DATA does not name a folder with the public corpora")
    found = list(map(read_file, paths))
    assert not any(reading.receipt.skipped for reading in found)
    return found


def tally(polarities):
    counts = Counter(polarities)
    if None in counts:
        return str(counts[None])
    return "/".join(
        str(counts[name]) for name in ("positive", "neutral", "negative", "conflict")
    ).removesuffix("/0")


@pytest.mark.parametrize("name", ASPECTS | CATEGORIES | SENTIMENTS | RECORDS)
def test_counts(name):
    expected = (ASPECTS | CATEGORIES | SENTIMENTS | RECORDS)[name]
    got = []
    for examples, receipt in readings(name):
        if name in RECORDS:
            labels = receipt.counts["opinions"]
        elif name in SENTIMENTS:
            labels = tally(example.sentiment for example in examples)
        else:
            targets = (example.aspects if name in ASPECTS else example.categories for example in examples)
            labels = tally(target.polarity for group in targets for target in group)
        got.append(f"{'?' if '?' in expected else len(examples)} {labels}")
    assert ", ".join(got) == expected


def test_restaurant_categories_but_for_two_that_a_sentence_repeats():
    train, test = readings("semeval/2014/restaurant")
    assert (
        tally(category.polarity for example in test.examples for category in example.categories)
        == "657/94/222/52"
    )
    repeats = sum("The category" in note.reason for note in train.receipt.repaired)
    assert (train.receipt.counts["categories"] + repeats, repeats) == (2179 + 500 + 839 + 195, 2)


def test_sst():
    got = [
        (
            sorted(Counter(example.tree[-1].label for example in examples).items()),
            sum(len(example.tree) for example in examples),
        )
        for examples, _ in readings("sst")
    ]
    assert got == [
        (list(enumerate([1092, 2218, 1624, 2322, 1288])), 318582),
        (list(enumerate([139, 289, 229, 279, 165])), 41447),
        (list(enumerate([279, 633, 389, 510, 399])), 82600),
    ]


def test_every_named_corpus_is_counted_here():
    assert set(CATALOGUE) <= {*ASPECTS, *CATEGORIES, *SENTIMENTS, *RECORDS, "sst"}
