from collections import Counter

import pytest

from absalab.data.corpora import open_corpus
from absalab.training.splits import gather


def resampled(share=1.0, no_aspect=1.0, seed=0):
    splits = gather([open_corpus("sample")])
    splits.resample(share, no_aspect, seed)
    return splits.train


def test_by_default_train_stays_as_it_is():
    assert resampled() == open_corpus("sample").examples("train")


def test_a_share_of_train_is_drawn_by_the_seed():
    first, again, other = resampled(0.25), resampled(0.25), resampled(0.25, seed=1)
    assert len(first) == len(other) == len(resampled()) / 4
    assert first == again != other


@pytest.mark.parametrize("times", [0, 0.5, 3])
def test_sentences_with_no_aspect_are_thinned_out_or_repeated(times):
    before, after = (Counter(bool(e.aspects) for e in resampled(no_aspect=n)) for n in (1, times))
    assert before[False] > 10
    assert (after[True], after[False]) == (before[True], pytest.approx(times * before[False], abs=0.5))
