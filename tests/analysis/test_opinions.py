from dataclasses import replace

from absalab.analysis.opinions import labels_first
from absalab.data.example import Example
from tiny import marked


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
