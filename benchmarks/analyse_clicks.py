"""What a click on Analyse costs in a large file: `python benchmarks/analyse_clicks.py [REVIEWS]`.

Stand-ins answer for the analyser and the matcher. The seconds are the server's CPU time, with no browser.
"""

import os
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd
from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.element_tree import Widget

from absalab.data import topic_journal
from absalab.data.corpora import open_corpus
from absalab.data.datasets import store_dataset
from absalab.data.example import Example
from absalab.data.mapping import Mapping
from absalab.paths import BUNDLE
from absalab.topics.matcher import Matcher, unit

TOPICS = ["cleanliness", "staff", "price", "noise", "location", "food", "beds", "size", "view", "lift"]
WIDTH = 384
SENTENCES = {example.text: example for example in open_corpus("sample").examples("train")}
RANDOM = np.random.default_rng(0)
# A few directions are much longer than the rest, so that about a tenth of the statements match each topic.
STATES = unit(RANDOM.normal(size=(1000, WIDTH)) * np.where(np.arange(WIDTH) < 10, 20, 1)).astype(np.float32)


class RandomMatcher(Matcher):
    def vectors(self, examples: Sequence[Example], statements: Sequence[Sequence[object]]) -> np.ndarray:
        return STATES[RANDOM.integers(len(STATES), size=sum(map(len, statements)))]


def with_labels_as_answers(_: object, examples: Sequence[Example], *options: bool) -> list[Example]:
    return [
        replace(example, aspects=SENTENCES[example.text.rpartition(" Stay ")[0]].aspects)
        for example in examples
    ]


def timed(name: str, action: AppTest | Widget) -> None:
    start = time.process_time()
    app = action.run()
    assert not app.exception, app.exception
    print(f"{name:<32}{time.process_time() - start:7.2f} s", flush=True)


def click_through(data: str) -> None:
    app = AppTest.from_file(BUNDLE / "pages/11_analyse.py", default_timeout=3600)
    app.query_params.update(input="A file", file=data, section="Topics")

    def pressed(label: str) -> Widget:
        return next(button for button in app.button if button.label == label).click()

    def chosen(key: str, option: str) -> Widget:
        return app.segmented_control(key=key).set_value(option)

    timed("First reading", app)
    timed("Open another topic", app.selectbox(key="topic").set_value("staff"))
    timed("Mark a sentence", pressed("Yes"))
    timed("Undo the mark", pressed("Undo"))
    timed("Mark another", pressed("No"))
    timed("Change the topics", app.text_area[0].set_value(", ".join(["wifi", *TOPICS[1:]])))
    timed("Open the check", chosen("view", "Check the count"))
    timed("Draw a sample", pressed("Start the check"))
    timed("Answer for one review", pressed("Yes"))
    for section in ("Opinions", "Label", "Download"):
        timed(f"{section}, the first time", chosen("section", section))
        timed(f"{section}, a later click", app)


def main(reviews: int = 100_000) -> None:
    texts = [f"{text} Stay {number}." for number, text in zip(range(reviews), cycle(SENTENCES))]
    content = pd.DataFrame({"review": texts}).to_csv(index=False).encode()
    matcher = RandomMatcher("random", "", lambda _: STATES, STATES[:3], np.zeros(3), 0.45)
    with (
        TemporaryDirectory() as home,
        patch.dict(os.environ, ABSALAB_HOME=home),
        patch("absalab.inference.pipeline.Pipeline.annotate", with_labels_as_answers),
        patch("absalab_ui.shared.caches.predictor"),
        patch("absalab_ui.analyse.statements.matcher_for", return_value=matcher),
    ):
        data = store_dataset(content, "reviews.csv", Mapping({"text": "review"}))
        topic_journal.save_topics(data, tuple((name, ()) for name in TOPICS))
        click_through(data)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
