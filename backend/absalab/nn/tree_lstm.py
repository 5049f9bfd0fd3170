"""A binary Tree-LSTM (Tai et al. 2015) that computes all the nodes of one height at once, across trees."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from absalab.data.example import Tree


class Level(NamedTuple):
    """The nodes of one height, sorted by their parents' height, to which their states are sent."""

    order: Tensor  # leaves: the word of each; above: where its two children lie among the states received
    receivers: list[int]  # the parents' heights; 0 for roots
    sizes: list[int]  # how many nodes go to each


@dataclass(frozen=True)
class Forest:
    """A batch of trees. Each state moves once, from child to parent, so time is linear at any depth."""

    levels: list[Level]
    places: Tensor  # [nodes], tree by tree: where each lies when the levels are put end to end

    @classmethod
    def of(cls, trees: Sequence[Tree], device: torch.device) -> Self:
        height, children, word = _flatten(trees)
        parent_height = np.zeros_like(height)
        parent_height[children[height > 0]] = height[height > 0, None]
        computed = np.lexsort((parent_height, height))
        # A level receives its children in the order in which they were computed.
        received = computed[parent_height[computed].argsort(kind="stable")]
        arrival = received.argsort() - np.searchsorted(parent_height[received], parent_height)
        levels: list[Level] = []
        for nodes in np.split(computed, np.bincount(height).cumsum()[:-1]):
            order = arrival[children[nodes]].ravel() if levels else word[nodes]
            receivers, sizes = np.unique(parent_height[nodes], return_counts=True)
            levels.append(Level(torch.as_tensor(order, device=device), receivers.tolist(), sizes.tolist()))
        return cls(levels, torch.as_tensor(computed.argsort(), device=device))


class TreeLSTM(nn.Module):
    def __init__(self, width: int, memory: int) -> None:
        super().__init__()
        self.memory = memory
        self.leaf = nn.Linear(width, 3 * memory)  # u, i, o
        self.inner = nn.Linear(2 * memory, 5 * memory)  # u, i, o, and a forget gate for each child

    def forward(self, words: Tensor, forest: Forest) -> Tensor:
        """Every node's h, `[nodes, memory]`, from `[words, width]`. Both go tree by tree."""
        inboxes: list[list[Tensor]] = [[] for _ in forest.levels]
        hidden: list[Tensor] = []
        for level, inbox in zip(forest.levels, inboxes, strict=True):
            if hidden:
                pairs = torch.cat(inbox).index_select(0, level.order).view(-1, 2, 2 * self.memory)
                h, c = self._join(*pairs.chunk(2, dim=-1))
            else:
                u, i, o = self.leaf(words.index_select(0, level.order)).chunk(3, dim=-1)
                c = i.sigmoid() * u.tanh()
                h = o.sigmoid() * c.tanh()
            hidden.append(h)
            for receiver, states in zip(
                level.receivers, torch.cat([h, c], 1).split(level.sizes), strict=True
            ):
                inboxes[receiver].append(states)
        return torch.cat(hidden).index_select(0, forest.places)

    def forget_gates(self, children_h: Tensor) -> Tensor:
        """`[parents, 2, memory]`, from the same shape: how much of each child's memory its parent keeps."""
        return self.inner(children_h.flatten(1))[:, 3 * self.memory :].sigmoid().view_as(children_h)

    def _join(self, children_h: Tensor, children_c: Tensor) -> tuple[Tensor, Tensor]:
        u, gates = self.inner(children_h.flatten(1)).split([self.memory, 4 * self.memory], dim=1)
        i, o, forget = gates.sigmoid().split([self.memory, self.memory, 2 * self.memory], dim=1)
        c = i * u.tanh() + (forget.view_as(children_c) * children_c).sum(1)
        return o * c.tanh(), c


def _flatten(trees: Sequence[Tree]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each node's height, two children and first word, numbered through the whole batch."""
    height: list[int] = []
    children, word, words_before = [], [], 0
    for tree in trees:
        before = len(height)
        for node in tree:
            left, right = node.children or (0, 0)
            children.append((before + left, before + right))
            height.append(1 + max(height[before + left], height[before + right]) if node.children else 0)
            word.append(words_before + node.first)
        words_before += tree[-1].stop
    return np.array(height), np.array(children), np.array(word)
