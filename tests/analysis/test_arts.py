from absalab.analysis import arts
from absalab.analysis.arts import ORIGINAL, WHOLE
from absalab.analysis.variants import ADD, FLIP
from tiny import marked

# item, variant, gold, the answer
ROWS = [
    ("soup", "adv1", "negative", "positive"),
    ("soup", "original", "positive", "positive"),
    ("soup", "adv3", "positive", "positive"),
    ("tea", "original", "negative", "negative"),
    ("tea", "adv3", "negative", "negative"),
    ("bill", "original", "neutral", "negative"),
    ("bill", "adv3", "neutral", "neutral"),
    ("wine", "original", "neutral", "positive"),
    ("wine", "adv3", "neutral", "negative"),
]


def scored():
    items = arts.items(
        [
            marked(
                f"[{item}] {variant}", gold, extra={"original": item, "variant": variant, "answer": answer}
            )
            for item, variant, gold, answer in ROWS
        ]
    )
    return items, arts.outcomes(items, [example.extra["answer"] for item in items for example in item])


def test_an_item_counts_only_if_all_its_variants_are_right():
    scores = arts.scores(scored()[1])
    assert scores[["name", "value", "count"]].to_numpy().tolist() == [
        [ORIGINAL, 2 / 4, 4],
        [FLIP, 0, 1],
        [ADD, 3 / 4, 4],
        [WHOLE, 1 / 4, 4],
    ]
    assert scores.low.iloc[-1] < 1 / 4 < scores.high.iloc[-1]


def test_failures_that_only_a_variant_shows_come_first():
    items, outcomes = scored()
    assert [items[number][0].text for number in arts.failing(outcomes, ADD)] == ["wine original"]
    first, *rest = (items[number][0].text for number in arts.failing(outcomes, WHOLE))
    assert (first, sorted(rest)) == ("soup original", ["bill original", "wine original"])
