"""Binary trees for raw text, from its dependency parse.

Each word takes its dependents one at a time, nearest first, in the order in which the sentiment treebank
brackets them. That ranks the gaps between words, and the tree splits each span at its weakest gap.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from absalab.data.example import Example, Node, Tree
from absalab.data.parsing import Parse, parses

Bond = tuple[float, int]  # across a gap between two words; the least is cut first

# The stages in which a head takes its dependents.
_MODIFIER, _COMPLEMENT, _AUXILIARY, _COORDINATE, _SUBJECT, _CLAUSE = range(6)
_MODIFIERS = frozenset({"amod", "compound", "det", "nmod", "nummod", "poss", "predet", "quantmod"})
_AUXILIARIES = frozenset({"aux", "auxpass", "neg"})
_SUBJECTS = frozenset({"csubj", "csubjpass", "expl", "nsubj", "nsubjpass"})
_LINKS = frozenset({"cc", "punct"})
_TIGHTEST: Bond = (float("inf"), 0)


def with_trees(examples: Sequence[Example]) -> list[Example]:
    """The examples, each with a tree. Those that bring their own keep it."""
    found = iter(parses([example for example in examples if example.words and not example.tree]))
    return [replace(e, tree=binarise(e, next(found))) if e.words and not e.tree else e for e in examples]


def binarise(example: Example, parse: Parse) -> Tree:
    """One tree over all the words, even where arcs cross or there are several sentences."""
    bonds = _bonds(parse)
    for word in range(1, len(example.words)):
        inside_compound = "-" in example.forms[word - 1 : word + 1] and (
            example.words[word - 1].end == example.words[word].start
        )
        if inside_compound or parse.relations[word - 1 : word + 1] == ("aux", "neg"):
            bonds[word - 1] = _TIGHTEST
    return _split_at_weakest(bonds)


def _bonds(parse: Parse) -> list[Bond]:
    """A bond is the depth of the head that joins across the gap, and how early it does so."""
    dependents: list[list[int]] = [[] for _ in parse.heads]
    roots: list[int] = []
    for word, head in enumerate(parse.heads):
        (roots if head == word else dependents[head]).append(word)
    depth, downwards = [0] * len(dependents), list(roots)
    for head in downwards:
        for word in dependents[head]:
            depth[word] = depth[head] + 1
        downwards += dependents[head]

    bonds = [_TIGHTEST] * (len(dependents) - 1)
    first, last = list(range(len(dependents))), list(range(len(dependents)))
    for head in reversed(downwards):
        for turn, word in enumerate(_in_order(head, dependents, parse.relations)):
            gap = min(last[word], head - 1) if word < head else max(first[word] - 1, head)
            bonds[gap] = min(bonds[gap], (depth[head], -turn))
            first[head], last[head] = min(first[head], first[word]), max(last[head], last[word])
    for number, root in enumerate(roots[:-1], start=1):
        # Sentences pair off, then their pairs do, which keeps a long text's tree shallow.
        bonds[min(last[root], len(bonds) - 1)] = (-1, -(number & -number))
    return bonds


def _in_order(head: int, dependents: list[list[int]], relations: Sequence[str]) -> Iterator[int]:
    def has_subject(word: int) -> bool:
        return any(relations[dependent] in _SUBJECTS for dependent in dependents[word])

    left = [word for word in reversed(dependents[head]) if word < head]
    right = [word for word in dependents[head] if word > head]
    adverb = _AUXILIARY if has_subject(head) else _MODIFIER
    stages = (
        {"advmod": adverb} | dict.fromkeys(_MODIFIERS, _MODIFIER) | dict.fromkeys(_AUXILIARIES, _AUXILIARY)
    )
    left_stages = [stages.get(relations[word], _SUBJECT) for word in left]
    right_stages = [_COORDINATE]
    for word in reversed(right):
        if relations[word] in _LINKS:  # a comma or a "but" waits for what it leads to
            right_stages.append(right_stages[-1])
        elif relations[word] == "conj":
            right_stages.append(_CLAUSE if has_subject(word) else _COORDINATE)
        else:
            right_stages.append(_COMPLEMENT)
    staged = [
        *zip(accumulate(left_stages, max), left, strict=True),
        *zip(accumulate(right_stages[:0:-1], max), right, strict=True),
    ]
    return (word for _, word in sorted(staged, key=lambda pair: pair[0]))


def _split_at_weakest(bonds: Sequence[Bond]) -> Tree:
    """Shift and reduce: a subtree waits on the stack until a bond no stronger than its own comes."""
    nodes: list[Node] = []
    waiting: list[tuple[int, Bond]] = []
    for word, bond in enumerate([*bonds, (-float("inf"), 0)]):
        nodes.append(Node(word, word + 1))
        while waiting and waiting[-1][1] >= bond:
            left, _ = waiting.pop()
            nodes.append(Node(nodes[left].first, word + 1, (left, len(nodes) - 1)))
        waiting.append((len(nodes) - 1, bond))
    return tuple(nodes)
