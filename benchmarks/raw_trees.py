"""What a teacher loses when its trees come from raw text and not from the treebank.

Usage: python benchmarks/raw_trees.py [RUN] [SPLIT]
"""

import sys
from dataclasses import replace

from absalab.data.corpora import open_corpus
from absalab.data.example import Example
from absalab.data.trees import with_trees
from absalab.inference.predictor import Predictor
from absalab.runs.store import open_run
from absalab.tasks.nodes import tree_of


def with_root_label(parsed: Example, gold: Example) -> Example:
    *below, root = tree_of(parsed)
    return replace(parsed, tree=(*below, replace(root, label=tree_of(gold)[-1].label)))


if __name__ == "__main__":
    run, split = (*sys.argv[1:], *("tree-lstm", "test")[len(sys.argv) - 1 :])
    teacher, gold = Predictor(open_run(run)), open_corpus("sst").examples(split)
    trees = {
        "the treebank's trees": gold,
        "our trees, its words": with_trees([replace(example, tree=None) for example in gold]),
        "our trees, our words": with_trees([Example.from_text(example.text) for example in gold]),
    }
    print(f"{f'{run} on sst {split}':28}{'five classes':>14}{'two classes':>14}")
    for name, parsed in trees.items():
        scores = teacher.evaluate(list(map(with_root_label, parsed, gold)), "sst")
        print(f"{name:28}{100 * scores['accuracy']:14.1f}{100 * scores['binary_accuracy']:14.1f}")
