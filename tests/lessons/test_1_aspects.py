from absalab.runs.store import open_run
from absalab_ui.learn.numbers import filled_in
from statements import Checked

lesson = Checked(
    "1-aspects",
    background=[
        "A review can praise one thing",
        "gives a polarity to each thing",
        "is an aspect term",
        "no word names the price",
        "comes from a fixed list",
        "Terms are precise",
        "a model tags every word",
        "These are collapsed tags",
        "With joint tags",
        "The next lesson is about",
        "counts as right only if",
        "each claim to improve",
        "how one of those claims stands",
    ],
)


def test_nothing_is_said_unchecked():
    assert lesson.unchecked() == []


@lesson.holds("one praised and one blamed", "how sure the model is", "An arrow leads to it")
def test_the_opening_review_has_two_opposite_aspects():
    shown = lesson.shown("The pasta")
    assert shown.terms() == {"pasta": "positive", "waiter": "negative"}
    assert all(aspect.probabilities and aspect.opinion_words for aspect in shown.predicted().aspects)


@lesson.answers("term in “Far too expensive”", "Nothing")
@lesson.holds("an opinion with no term", "it marks price as negative")
def test_only_a_named_price_is_marked():
    assert lesson.shown("Far too expensive").terms() == {}
    assert lesson.shown("Far too expensive").predicted().opinions_without_term
    assert lesson.shown("The price is far").terms() == {"price": "negative"}


@lesson.answers("how many tags are there", "13")
@lesson.holds("thirteen rows", "reads B-NEG, I-NEG, E-NEG", "soup is S-NEU")
def test_the_likeliest_tags():
    drive, soup = lesson.shown("hard disk drive").view(), lesson.shown("the soup").view()
    assert len(drive.labels) == 13
    assert [drive.labels[tag] for tag in drive.probabilities[1:4].argmax(1)] == ["B-NEG", "I-NEG", "E-NEG"]
    assert soup.labels[soup.probabilities[3].argmax()] == "S-NEU"


@lesson.holds("are O, which is the great majority")
def test_most_words_are_outside():
    assert int(filled_in("{{ outside sample }}").rstrip("\\%")) > 75


@lesson.holds("By that measure this model has", "learnt from English reviews")
def test_what_the_analyser_learnt_from_and_is_scored_by():
    analyser = open_run("analyser")
    assert analyser.info.english
    assert analyser.headline().startswith("F1")


@lesson.holds("takes the sarcasm below for praise, and in the other sentence it takes a high price for a")
def test_the_two_mistakes():
    assert lesson.shown("ten minutes").terms() == {"battery": "positive"}
    assert lesson.shown("outstanding").terms()["price"] == "positive"
