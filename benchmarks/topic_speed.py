"""What ten topics add to `predict`: `python benchmarks/topic_speed.py [REVIEWS]`."""

import sys
from functools import partial
from statistics import median

import absalab
from absalab.runs.store import DEFAULT_RUN, LARGE_ANALYSER
from predict_speed import rounds_of
from timing import Work, race
from topic_matcher.categories import wordings

TEN_TOPICS = [wording.as_topic(3) for wording in wordings("memd/hotel")]
ROUNDS = 5


def predicting(run: str, rounds: list[list[str]], fast: bool, with_topics: bool) -> Work:
    predict = partial(absalab.load(run).predict, fast=fast, topics=TEN_TOPICS if with_topics else None)
    predict("This loads the graphs.")
    return lambda number: predict(rounds[number])


if __name__ == "__main__":
    reviews = rounds_of(int(sys.argv[1]) if sys.argv[1:] else 2000, ROUNDS)
    for name in (LARGE_ANALYSER, DEFAULT_RUN):
        for is_fast in (False, True):
            rivals = {
                str(wanted): partial(predicting, name, reviews, is_fast, wanted) for wanted in (False, True)
            }
            alone, with_them = race(rivals, ROUNDS, warm_up=0).values()
            print(
                f"{name}{' --fast' * is_fast}: {alone.times_as_fast_as(with_them):.2f} times as long, "
                f"{median(alone.seconds):.2f} s a round without them, "
                f"{with_them.peak_megabytes:.0f} MB against {alone.peak_megabytes:.0f}"
            )
