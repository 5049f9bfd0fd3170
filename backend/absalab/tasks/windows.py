"""The stretches of a long text that a model reads at once."""

from bisect import bisect_right

from absalab.data.example import Example

LONGEST = 100  # words
_CONTEXT = 40
_PAUSES = frozenset(",;:.!?，；、")


def windows(example: Example) -> list[range]:
    """Every word once: a window for each sentence, with an overlong one cut at its last pause that fits."""
    found = []
    for sentence in example.sentences:
        first = sentence.start
        while sentence.stop - first > LONGEST:
            ends = range(first + LONGEST, first + LONGEST // 2, -1)
            stop = next((end for end in ends if example.forms[end - 1] in _PAUSES), ends[0])
            found.append(range(first, stop))
            first = stop
        found.append(range(first, sentence.stop))
    return found


def context(example: Example, words: range) -> range:
    """What is read to judge `words`: their sentence, and its neighbours while the whole stays short.

    It has at most LONGEST words, so it cuts the end off a span that is longer than that.
    """
    sentences = example.sentences
    left, right = (bisect_right(sentences, word, key=lambda s: s.start) - 1 for word in (words[0], words[-1]))
    while True:
        if right + 1 < len(sentences) and sentences[right + 1].stop - sentences[left].start <= _CONTEXT:
            right += 1
        elif left > 0 and sentences[right].stop - sentences[left - 1].start <= _CONTEXT:
            left -= 1
        else:
            break
    first, stop = sentences[left].start, sentences[right].stop
    centred = words.start - max(LONGEST - len(words), 0) // 2
    first = max(first, min(centred, stop - LONGEST))
    return range(first, min(stop, first + LONGEST))
