"""The edge that the user has chosen in one drawing, and their edits to it. The address holds both."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from absalab.plots.graph_scene import Pair
from absalab.views.graphs import EdgeEdit
from absalab_ui.shared import state

_NAMES = ("edge", "edits", "lambda")


@dataclass(frozen=True)
class GraphChanges:
    prefix: str  # of the names in the address, which tells a page's drawings apart
    made_on: object  # the run, the sentence and the aspect: the changes end with any of them
    words: int

    def chosen_pair(self) -> Pair | None:
        match = re.fullmatch(r"(\d{1,4})-(\d{1,4})", state.recall(f"{self.prefix}edge", self.made_on))
        if not match:
            return None
        first, second = map(int, match.groups())
        return (first, second) if first < second < self.words else None

    def choose(self, pair: Sequence[int]) -> None:
        if pair[0] != pair[1]:
            state.remember(f"{self.prefix}edge", f"{min(pair[:2])}-{max(pair[:2])}")

    def edits(self) -> tuple[EdgeEdit, ...]:
        """They are written as `cut-tree-1-2.add-latent-1-3`."""
        written = state.recall(f"{self.prefix}edits", self.made_on)
        found = re.findall(r"(cut|add)-(tree|latent)-(\d{1,4})-(\d{1,4})", written)
        return tuple(
            EdgeEdit(graph == "latent", int(first), int(second), verb == "add")
            for verb, graph, first, second in found
            if int(first) < int(second) < self.words
        )

    def store(self, edits: Sequence[EdgeEdit]) -> None:
        written = [
            f"{'add' if present else 'cut'}-{'latent' if latent else 'tree'}-{first}-{second}"
            for latent, first, second, present in edits
        ]
        state.remember(f"{self.prefix}edits", ".".join(written))

    @property
    def mix_key(self) -> str:
        return f"{self.prefix}lambda"

    def reset(self) -> None:
        state.forget(f"{self.prefix}edits", self.mix_key)


def forget(prefix: str) -> None:
    """For a drawing that is off screen: after a reload, its changes would fall on the next one shown."""
    state.forget(*(prefix + name for name in _NAMES))
