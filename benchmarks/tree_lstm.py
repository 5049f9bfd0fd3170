"""The Tree-LSTM, batched by level, beside the plain recursive form with the same weights.

A round is the forward and backward pass of one batch, including the planning of its levels.
Usage: python benchmarks/tree_lstm.py [DATA]
"""

import sys
from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor

from absalab.data.corpora import open_corpus
from absalab.data.example import Tree
from absalab.data.trees import with_trees
from absalab.models.core.registry import find_recipe
from absalab.nn.tree_lstm import Forest, TreeLSTM
from absalab.tasks.nodes import tree_of
from timing import Work, race, report

ROUNDS, WIDTH = 10, 384
Form = Callable[[TreeLSTM, Tensor, Sequence[Tree]], Tensor]


def by_level(cell: TreeLSTM, words: Tensor, trees: Sequence[Tree]) -> Tensor:
    return cell(words, Forest.of(trees, words.device))


def recursive(cell: TreeLSTM, words: Tensor, trees: Sequence[Tree]) -> Tensor:
    """One node at a time, though with all of a node's gates in one matrix product."""
    hidden, unread = [], iter(words)

    def visit(tree: Tree, index: int) -> tuple[Tensor, Tensor]:
        if children := tree[index].children:
            (left_h, left_c), (right_h, right_c) = (visit(tree, child) for child in children)
            u, i, o, left_f, right_f = cell.inner(torch.cat([left_h, right_h])).chunk(5)
            c = i.sigmoid() * u.tanh() + left_f.sigmoid() * left_c + right_f.sigmoid() * right_c
        else:
            u, i, o = cell.leaf(next(unread)).chunk(3)
            c = i.sigmoid() * u.tanh()
        hidden.append(o.sigmoid() * c.tanh())
        return hidden[-1], c

    for tree in trees:
        visit(tree, len(tree) - 1)
    return torch.stack(hidden)


def set_up(form: Form, trees: list[Tree], batch: int, memory: int) -> Work:
    cell = TreeLSTM(WIDTH, memory)

    def work(number: int) -> None:
        chosen = [trees[(number * batch + offset) % len(trees)] for offset in range(batch)]
        words = torch.randn(sum(tree[-1].stop for tree in chosen), WIDTH, requires_grad=True)
        form(cell, words, chosen).sum().backward()

    return work


if __name__ == "__main__":
    data = sys.argv[1] if len(sys.argv) > 1 else "sample"
    settings = find_recipe("tree-lstm").configure()
    trees = [tree_of(e) for e in with_trees(open_corpus(data).examples("train")[:1000]) if e.words]
    forms = {"recursive": recursive, "by level": by_level}
    rivals = {
        name: partial(set_up, form, trees, settings.batch, settings.memory) for name, form in forms.items()
    }
    print(f"{data}, {settings.batch} trees a round, {torch.get_num_threads()} thread(s)")
    report(race(rivals, ROUNDS), baseline="recursive")
