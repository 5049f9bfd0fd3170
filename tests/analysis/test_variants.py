import pytest
from hypothesis import given
from hypothesis import strategies as st

from absalab.analysis.lexicon import OPINIONS
from absalab.analysis.variants import find_again, read_polarity, variants
from absalab.data.example import Example
from tiny import marked


def asked(markup, which=0):
    example = marked(markup)
    aspects = [example.words_in(aspect.span) for aspect in example.aspects]
    return example, aspects[which], aspects


def test_each_variant_changes_its_own_part_and_says_what_should_follow():
    made = variants(*asked("The [pasta] was wonderful, but the [waiter] ignored us."), "positive")
    assert [(variant.text, variant.expected) for variant in made] == [
        ("The pasta was awful, and the waiter ignored us.", "negative"),
        ("The pasta was wonderful, and the waiter welcomed us.", "positive"),
        ("The pasta was wonderful, but the waiter ignored us, and the service is terrible.", "positive"),
    ]
    assert not any(variant.obstacle for variant in made)


@pytest.mark.parametrize(
    ("markup", "flipped"),
    [
        ("An excellent [soup].", "A poor soup."),
        ("GREAT [soup], Slow [staff]", "TERRIBLE soup, Slow staff"),
        ("The [soup] was not very good.", "The soup was very good."),
        ("The [soup] wasn’t bad", "The soup was bad"),
        ("I can't recommend the [soup].", "I can recommend the soup."),
        ("[Soup] is fresh and tasty and [tea] is good.", "Soup is stale and bland but tea is good."),
        ("Fresh and tasty [soup]. Good [tea].", "Stale and bland soup. Good tea."),
        ("The [happy hour] is good.", "The happy hour is bad."),
    ],
)  # fmt: skip
def test_flipping_keeps_the_grammar_and_leaves_the_rest(markup, flipped):
    assert variants(*asked(markup), "positive")[0].text == flipped


@pytest.mark.parametrize(
    "markup", ["The [soup] and the [tea] were good.", "Good [soup], [bread], and [tea]."]
)
@pytest.mark.parametrize("which", [0, -1])
def test_an_opinion_that_is_shared_is_never_flipped_as_a_neighbours(markup, which):
    own, others, _ = variants(*asked(markup, which), "positive")
    assert "bad" in own.text.lower()
    assert (others.text, others.obstacle) == (
        marked(markup).text,
        "no other aspect was found in a clause of its own",
    )


def test_where_no_rule_applies_it_says_why():
    own, others, added = variants(*asked("The [service] dawdled, and the [tea] sang."), "negative")
    assert "judge this aspect" in own.obstacle
    assert "judge the other aspects" in others.obstacle
    assert added.text.endswith("sang, but the price is great.")
    assert variants(*asked("A good [soup]."), "neutral")[0].expected is None
    assert variants(*asked("[Prices], service, design."), "neutral")[2].obstacle


def test_the_lexicon_reads_only_the_aspects_own_clause():
    markup = "The [soup] was not good, the [tea] was great, and the [bill] came."
    assert [read_polarity(*asked(markup, which)) for which in range(3)] == ["negative", "positive", None]


def test_every_opposite_has_the_other_sign():
    assert all(OPINIONS[opinion.opposite].sign == -opinion.sign for opinion in OPINIONS.values())


def test_a_repeated_term_keeps_its_mention():
    example, aspect, _ = asked("Good tea, but the iced [tea] is bad.")
    assert find_again(example, aspect, Example.from_text("Not good TEA, and iced Tea is bad")) == range(6, 7)
    assert find_again(example, aspect, Example.from_text("The tea is bad")) == range(1, 2)
    assert find_again(example, aspect, Example.from_text("Teapots")) is None


WORDS = st.lists(
    st.sampled_from(["good", "Bad", "not", "isn't", "n't", "a", "but", ",", ".", "\n", "[tea]", "😀"])
)


@given(WORDS, WORDS)
def test_any_text_keeps_its_aspect_and_changes_unless_there_is_an_obstacle(before, after):
    example, aspect, others = asked(" ".join([*before, "[soup]", *after]), before.count("[tea]"))
    for variant in variants(example, aspect, others, "positive"):
        changed = Example.from_text(variant.text)
        assert changed.forms[find_again(example, aspect, changed)[0]] == "soup"
        assert (variant.text == example.text) == bool(variant.obstacle)
