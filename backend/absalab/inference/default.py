"""The run that answers when none is named."""

from collections.abc import Callable

from absalab.errors import AbsaError
from absalab.nn.pretrained import is_downloaded, pinned
from absalab.runs.store import DEFAULT_RUN, LARGE_ANALYSER, open_run


def best_analyser(tell: Callable[[str], object]) -> str:
    """The large analyser, or the small one on a machine that cannot get the large one's encoder."""
    if not (large := open_run(LARGE_ANALYSER)).is_starter:  # the user's own run has had the name for longer
        return DEFAULT_RUN
    encoder, revision = large.info.encoder, large.info.encoder_revision
    if is_downloaded(encoder, revision):
        return LARGE_ANALYSER
    tell(f"Downloading {encoder} (500 MB), this once. The smaller run {DEFAULT_RUN!r} does without.")
    from absalab.nn.encoder import load_encoder

    try:
        with pinned(encoder, revision):
            load_encoder(encoder)
    except AbsaError:
        tell(f"The download failed, so the run {DEFAULT_RUN!r} answers.")
        return DEFAULT_RUN
    return LARGE_ANALYSER
