"""One colour a meaning, after Okabe and Ito, at a lightness that reads on light and dark pages.

A sign or a pattern always goes with the colour.
"""

POSITIVE, NEUTRAL, NEGATIVE = "#2c86c7", "#b59b00", "#d55e00"
MUTED = "#8a8f98"  # words outside any aspect, baselines, guides
ACCENT = "#009e73"  # what the method adds: GHM's weights, attention, a latent graph
RIVAL = "#cc79a7"  # what it is set against
FIFTH = "#56b4e9"
SERIES = (ACCENT, RIVAL, MUTED, FIFTH)  # for runs and other things with no colour of their own
DASHES = ("solid", "dash", "dot", "dashdot")
PATTERNS = ("", "/", ".", "x")
LOSSES = {"ce": MUTED, "focal": RIVAL, "ghm": ACCENT}

_POLARITIES = {"pos": (POSITIVE, "+", "+"), "neu": (NEUTRAL, "○", "."), "neg": (NEGATIVE, "−", "-")}
_OTHERS = {"very positive": "#1b5e93", "very negative": "#a03c00", "rare": POSITIVE}


def colour(label: str | None) -> str:
    """For a polarity, or a tag such as B-POS."""
    plain = ACCENT if label in (None, "B", "I", "E", "S", "aspect") else MUTED
    return _OTHERS.get(label or "") or _look(label, (plain, "", ""))[0]


def loss_colour(loss: str) -> str:
    return LOSSES.get(loss, FIFTH)


def sign(label: str | None) -> str:
    return _look(label, ("", "", ""))[1]


def pattern(label: str | None) -> str:
    return _look(label, ("", "", ""))[2]


def line(index: int) -> dict[str, str]:
    """The look of one among several lines. The first sixteen all differ."""
    turn, place = divmod(index, len(SERIES))
    return {"color": SERIES[place], "dash": DASHES[(place + turn) % len(DASHES)]}


def translucent(hex_colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(hex_colour[1:])
    return f"rgba({red},{green},{blue},{opacity:.2f})"


def _look(label: str | None, otherwise: tuple[str, str, str]) -> tuple[str, str, str]:
    return next((look for stem, look in _POLARITIES.items() if stem in (label or "").lower()), otherwise)
