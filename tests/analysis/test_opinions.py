from dataclasses import replace

from absalab.analysis.opinions import NO_TERM, commonest_words, labels_first, mentions, statements
from absalab.data.example import Example
from tiny import marked, opined


def test_labels_replace_predictions_only_where_they_judge_the_text():
    texts = ["The [soup] was cold.", "The [tea] was hot.", "The [bed] was soft.", "A [day] out."]
    predicted = [marked(text, "positive") for text in [*texts, texts[0]]]
    labelled = [
        marked(texts[0], "negative"),
        marked(texts[1], None),
        Example.from_text(predicted[2].text),
        replace(predicted[3], aspects=()),
    ]
    chosen, count = labels_first(predicted, labelled)
    polarities = [[aspect.polarity for aspect in example.aspects] for example in chosen]
    assert (polarities, count) == ([["negative"], ["positive"], ["positive"], [], ["negative"]], 3)


def test_words_are_counted_once_a_review_by_group_and_polarity():
    examples = [
        opined("Small room, small rooms!", ("room", "Small", "negative"), ("rooms", "small", "negative")),
        opined("Spotless but small room", ("room", "Spotless", "positive"), ("room", "small", "negative")),
        opined("A small bill. I love it", ("bill", "small", "positive"), (None, "love", "positive")),
        opined("We waited for the room", ("room", None, "negative"), (None, None, "negative")),
    ]
    stated = statements(examples, mentions(examples, moved={"bill": "price"}))
    commonest, *others = commonest_words(stated).values.tolist()
    assert commonest == ["room", "small", "negative", 2]
    assert sorted(others) == [
        [NO_TERM, "love", "positive", 1],
        ["price", "small", "positive", 1],
        ["room", "spotless", "positive", 1],
    ]
    assert stated.example[stated.group == NO_TERM].tolist() == [2, 3]
