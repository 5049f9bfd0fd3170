"""The coverage and width of a checked count's range: `python benchmarks/count_checks.py`.

Each English sentence of `m-absa/hotel` is a review, and its published labels answer for the user.
"""

import numpy as np
import pandas as pd

from absalab.analysis import count_checks
from absalab.analysis.topic_counts import TopicCounts
from absalab.data.corpora import SPLITS, open_corpus
from absalab.data.example import Example
from absalab.inference.pipeline import Pipeline
from absalab.runs.store import DEFAULT_RUN
from absalab.topics.index import StatementIndex
from absalab.topics.matcher import matcher_for
from absalab.topics.matching import Matches
from absalab.topics.naming import Topic

TOPICS = ("cleanliness", "service", "price", "location", "food")  # each is part of its categories' names
CHECKED = (40, 120, 400)
DRAWS = 500


def automatic_counts(reviews: list[Example]) -> TopicCounts:
    analyser = Pipeline.named(DEFAULT_RUN)
    answers = analyser.annotate([Example.from_text(review.text) for review in reviews])
    matcher = matcher_for(analyser.run)
    index = StatementIndex.in_chunks(answers, matcher)
    matches = Matches.of(index, [Topic(name) for name in TOPICS], matcher)
    return TopicCounts(
        matches.names, matches.scores, matches.counted, index.polarity, index.review, len(reviews)
    )


def says(review: Example, topic: str, polarity: str) -> bool:
    labels = [(opinion.category or "", opinion.polarity) for opinion in review.opinions]
    labels += [(category.name, category.polarity) for category in review.categories]
    return any(topic in category.lower() and stated == polarity for category, stated in labels)


def simulated(counts: TopicCounts, truth: np.ndarray, topic: str, polarity: str) -> dict[str, object]:
    strata = count_checks.stratify(counts.is_counted(topic, polarity), counts.nearness(topic, polarity))
    samples = [count_checks.draw(strata, np.random.default_rng(seed)) for seed in range(DRAWS)]
    row: dict[str, object] = {"true": truth.sum(), "automatic": counts.count(topic, polarity)}
    for checked in CHECKED:
        estimates = (
            count_checks.estimate(sizes, drawn, [truth[review] for review, _ in drawn[:checked]])
            for sizes, drawn in samples
        )
        low, high = np.array([(estimate.low, estimate.high) for estimate in estimates if estimate]).T
        row[f"range at {checked}"] = f"{np.median(low):.0f}–{np.median(high):.0f}"
        row[f"holds at {checked}"] = f"{np.mean((low <= truth.sum()) & (truth.sum() <= high)):.1%}"
    return row


def main() -> None:
    corpus = open_corpus("m-absa/hotel/en")
    reviews = [review for split in SPLITS for review in corpus.examples(split) if review.words]
    counts = automatic_counts(reviews)
    rows = {}
    for polarity in ("negative", "positive"):
        for topic in TOPICS:
            truth = np.array([says(review, topic, polarity) for review in reviews])
            rows[f"{topic}, {polarity}"] = simulated(counts, truth, topic, polarity)
    print(f"{len(reviews):,} reviews. Ranges are medians of {DRAWS} draws.")
    print(pd.DataFrame(rows).T.to_string())


if __name__ == "__main__":
    main()
