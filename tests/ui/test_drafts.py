"""Editing opinion words, without a browser."""

from dataclasses import replace

from absalab.data import corrections
from absalab.data.example import Aspect, Example, Opinion
from absalab.data.words import Span
from absalab_ui.shared.drafts import Draft
from tiny import opined

TEXT = "Tasty but cold lentil soup. Never again."
TASTY, COLD, SOUP, LENTIL_SOUP, NEVER = Span(0, 5), Span(10, 14), Span(22, 26), Span(15, 26), Span(28, 39)
ONE = opined(TEXT, ("soup", "cold", "negative"))
BOTH = opined(TEXT, ("soup", "cold", "negative"), ("soup", "Tasty", "positive"))


def draft_of(example):
    return Draft.of("my/file", example, None)


def reloaded(draft):
    return Draft.model_validate_json(draft.model_dump_json(exclude_defaults=True))


def test_words_are_added_to_a_term_or_to_none_and_are_saved(home):
    draft = reloaded(draft_of(ONE).marking([0]).marking_as(SOUP))
    assert draft.fits(ONE)
    draft = draft.adding(TASTY, "positive")
    assert draft.apply(ONE) == BOTH
    assert (draft.role, draft.marked) == ("aspect", ())
    edited = reloaded(draft.marking_as("no term").adding(NEVER, "negative")).apply(ONE)
    assert edited == replace(BOTH, opinions_without_term=(Opinion(None, NEVER, None, "negative"),))
    corrections.save("my/file", edited, None)
    assert corrections.corrections("my/file")[ONE.key].apply(ONE) == edited


def test_an_aspect_and_its_opinions_follow_each_other():
    praised = opined(TEXT, ("soup", "cold", "positive"))
    assert draft_of(ONE).judging(SOUP, "positive").apply(ONE) == praised
    assert draft_of(ONE).judging_opinion(SOUP, COLD, "positive").apply(ONE) == praised
    agreeing = draft_of(ONE).judging(SOUP, "positive").judging_opinion(SOUP, TASTY, "positive")
    assert agreeing.apply(ONE).aspects[0].polarity == "positive"
    assert draft_of(BOTH).removing_opinion(SOUP, TASTY).apply(BOTH) == ONE
    assert draft_of(ONE).removing_opinion(SOUP, COLD).apply(ONE).aspects == (Aspect(*SOUP, "negative"),)


def test_the_side_that_prevails_leaves_opinions_that_disagree_as_they_are():
    draft = draft_of(BOTH).judging(SOUP, "negative").judging_opinion(SOUP, TASTY, "neutral")
    (soup,) = draft.apply(BOTH).aspects
    assert soup.polarity == "negative"
    assert [opinion.polarity for opinion in soup.opinions] == ["negative", "neutral"]


def test_opinions_move_with_a_terms_boundary_and_go_with_the_term():
    widened = draft_of(ONE).adding(LENTIL_SOUP, "negative").apply(ONE)
    assert widened == opined(TEXT, ("lentil soup", "cold", "negative"))
    assert draft_of(ONE).removing(SOUP).apply(ONE).opinions == ()


def test_wider_words_replace_the_narrower_and_keep_their_category():
    said = [Opinion(SOUP, TASTY, "taste", "positive"), Opinion(SOUP, COLD, "heat", "negative")]
    example = Example.from_text(TEXT, aspects=(Aspect.of(SOUP, said),))
    assert draft_of(example).apply(example) == example
    draft = draft_of(example).judging_opinion(SOUP, Span(6, 14), "negative").removing_opinion(SOUP, TASTY)
    assert draft.apply(example).opinions == (Opinion(SOUP, Span(6, 14), "heat", "negative"),)


def test_an_address_without_opinions_keeps_the_texts_own():
    older = Draft(data="my/file", text=ONE.key, aspects=[(*SOUP, "neutral")])
    assert older.completed(ONE).apply(ONE) == opined(TEXT, ("soup", "cold", "neutral"))


def test_a_mistyped_address_does_not_fit():
    assert not draft_of(ONE).judging_opinion(SOUP, Span(30, 99), "neutral").fits(ONE)
    assert not draft_of(ONE).marking_as(TASTY).fits(ONE)
