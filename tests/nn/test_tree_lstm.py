import torch
from hypothesis import given
from hypothesis import strategies as st

from absalab.data.brackets import parse_brackets
from absalab.nn.tree_lstm import Forest, TreeLSTM

CPU = torch.device("cpu")
shapes = st.recursive(st.just("(2 w)"), lambda part: st.builds("(2 {} {})".format, part, part), max_leaves=12)


def by_the_formulas(cell, words, tree, node, hidden, forget):
    """Tai et al.'s equations, one gate and one node at a time."""

    def gate(layer, number, inputs):
        rows = slice(number * cell.memory, (number + 1) * cell.memory)
        return layer.weight[rows] @ inputs + layer.bias[rows]

    below = [by_the_formulas(cell, words, tree, child, hidden, forget) for child in tree[node].children]
    layer, read = (
        (cell.inner, torch.cat([h for h, _ in below])) if below else (cell.leaf, words[tree[node].first])
    )
    c = gate(layer, 1, read).sigmoid() * gate(layer, 0, read).tanh()
    for side, (_, child_c) in enumerate(below):
        forget[node, side] = gate(layer, 3 + side, read).sigmoid()
        c = c + forget[node, side] * child_c
    hidden[node] = gate(layer, 2, read).sigmoid() * c.tanh()
    return hidden[node], c


@given(st.lists(shapes, min_size=1, max_size=4))
def test_levels_equal_the_recursive_form_in_states_gates_and_gradients(brackets):
    torch.manual_seed(0)
    cell, trees = TreeLSTM(3, 4).double(), [parse_brackets(one).tree for one in brackets]
    lengths = [tree[-1].stop for tree in trees]
    words = torch.randn(sum(lengths), 3, dtype=torch.double, requires_grad=True)
    expected = []
    for tree, own in zip(trees, words.split(lengths), strict=True):
        hidden, forget = {}, {}
        by_the_formulas(cell, own, tree, len(tree) - 1, hidden, forget)
        expected += [hidden[node] for node in range(len(tree))]
        for (node, side), gate in forget.items():
            pair = torch.stack([hidden[child] for child in tree[node].children])
            torch.testing.assert_close(cell.forget_gates(pair[None])[0, side], gate)

    results = cell(words, Forest.of(trees, CPU)), torch.stack(expected)
    torch.testing.assert_close(*results)
    mix, inputs = torch.randn_like(results[0]), [words, *cell.parameters()]
    gradients = [torch.autograd.grad((one * mix).sum(), inputs, materialize_grads=True) for one in results]
    torch.testing.assert_close(*gradients)


def test_a_tree_a_thousand_deep_goes_forward_and_back():
    tree = parse_brackets("(2 (2 w) " * 1000 + "(2 w)" + ")" * 1000).tree
    forest, words = Forest.of([tree], CPU), torch.randn(1001, 3, requires_grad=True)
    hidden = TreeLSTM(3, 4)(words, forest)
    hidden.sum().backward()
    assert (len(forest.levels), len(hidden)) == (1001, 2001)
    assert words.grad.abs().sum(1).gt(0).all()
