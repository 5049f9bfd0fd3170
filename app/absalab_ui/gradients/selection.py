"""What the user has clicked on the Gradients page: a bin, perhaps one label in it, and a word to follow."""

from absalab_ui.shared import state

PANEL = "bin-panel"  # the key of the element that answers a click


def chosen_bin(bins: int) -> int:
    """The choice is kept as a value of g, so that it stays where it is when M moves."""
    if state.recall("bin"):  # an address may also name the bin by its number
        state.choose(g=_g_of(state.recall_number("bin", bins - 1), bins), bin=None)
    try:
        return min(max(int(float(state.recall("g")) * bins), 0), bins - 1)
    except (ValueError, OverflowError):
        return bins - 1


def choose_bin(bin: int, bins: int) -> None:
    state.choose(g=_g_of(bin, bins), word=None)


def choose_in_chart(side: str, bins: int, bin: int | None = None, label: str = "") -> None:
    """`side` names the run whose chart was clicked."""
    state.choose(side=side, label=label, word=None)
    if bin is not None:
        choose_bin(bin, bins)


def _g_of(bin: int, bins: int) -> str:
    """The bin's middle. The easiest and the hardest are 0 and 1, so that they remain so at any M."""
    if bin <= 0:
        return "0"
    return "1" if bin >= bins - 1 else f"{(bin + 0.5) / bins:.3g}"
