"""Cases that the user has pinned, and their export for a paper or a report. Each is a file in `pins/`."""

import json
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import pandas as pd
import streamlit as st

from absalab import classroom
from absalab.paths import replacing
from absalab.plots.markup import marked
from absalab_ui.shared import charts

PinnedCase = dict[str, str]  # a row of the exported table


def pin_button(case: PinnedCase, place: int, key: str) -> None:
    """`place` tells two mentions of one term apart."""
    file = _folder() / f"{sha256(repr((case, place)).encode()).hexdigest()[:16]}.json"
    if file.exists():
        st.button("Unpin", key=f"once {key}", on_click=_unpin, args=[file])
    else:
        st.button("Pin", key=f"once {key}", on_click=_pin, args=[file, case])


def show_pins() -> None:
    pinned = _pinned()
    st.subheader(f"Pinned cases ({len(pinned)})", anchor=False)
    if not pinned:
        st.caption("Pin cases to collect and export them here. They stay until you unpin them.")
        return
    with st.container(horizontal=True):
        charts.exports(pd.DataFrame(pinned.values()).fillna(""), "pinned-cases")
    for file, case in reversed(pinned.items()):
        facts = " · ".join(f"{name}: {value}" for name, value in case.items() if name != "text")
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.html(marked(case["text"], [], aside=facts))
            st.button("Remove", key=f"once remove {file.stem}", on_click=_unpin, args=[file], type="tertiary")
    st.popover("Unpin all", type="tertiary").button("Yes, unpin them all", on_click=_unpin, args=list(pinned))


def _folder() -> Path:
    return classroom.own_folder() / "pins"


def _pinned() -> dict[Path, PinnedCase]:
    """The oldest first."""
    found = []
    for file in _folder().glob("[!.]*.json"):
        with suppress(OSError, ValueError):  # unpinned in another tab just now, or damaged
            found.append((file.stat().st_mtime_ns, file, json.loads(file.read_bytes())))
    return {file: case for _, file, case in sorted(found)}


def _pin(file: Path, case: PinnedCase) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with replacing(file) as draft:
        draft.write_text(json.dumps(case), encoding="utf-8")


def _unpin(*files: Path) -> None:
    for file in files:
        file.unlink(missing_ok=True)
