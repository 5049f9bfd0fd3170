"""A lesson's live numbers: `{{ score ghm-laptop14 }}` becomes that run's score."""

import re
from collections.abc import Callable
from inspect import signature

from absalab.analysis import gradients
from absalab.data.stats import describe
from absalab.errors import AbsaError, unknown
from absalab.runs.store import open_run
from absalab.views.layers import PROBE
from absalab_ui.gradients.recording import records_of
from absalab_ui.shared import caches
from absalab_ui.shared.markup import literal


def _score(run: str) -> str:
    return open_run(run).headline()


def _outside(data: str) -> str:
    """The share of the training words that belong to no aspect."""
    return f"{describe(caches.corpus(data).examples('train'))['o_share'] or 0:.0%}"


def _share(run: str, label: str, of: str = "count") -> str:
    """At the end of training, a label's share of the targets, or of the gradient under a loss."""
    stored = open_run(run)
    shares = gradients.shares(records_of(stored, stored.info.tasks[0].name).at().cells, "label")
    if of not in shares or label not in shares.index:
        raise unknown("share", f"{label} {of}", [f"{row} {part}" for row in shares.index for part in shares])
    return f"{shares[of][label]:.0%}"


def _probe(run: str) -> str:
    return ", ".join(f"{accuracy:.0%}" for accuracy in open_run(run).table(PROBE).accuracy)


_NUMBERS: dict[str, Callable[..., str]] = {
    "score": _score,
    "outside": _outside,
    "share": _share,
    "probe": _probe,
}


def filled_in(markdown: str) -> str:
    def number(match: re.Match[str]) -> str:
        name, *arguments = match[1].split()
        if name not in _NUMBERS:
            raise unknown("live number", name, _NUMBERS)
        try:
            signature(_NUMBERS[name]).bind(*arguments)
        except TypeError as error:
            raise AbsaError(f"{match[0]} does not fit: {error}.") from error
        return literal(_NUMBERS[name](*arguments))

    return re.sub(r"\{\{ *([a-z][^{}\n]*)\}\}", number, markdown)
