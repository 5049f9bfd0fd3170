"""A page's choices, which its address holds. `kept.py` has the widgets that make them.

An address that the user opens wins: a link, a reload, Back. Only the sidebar's links, which name no choice,
bring back what the page last showed. Streamlit's own `bind="query-params"` cannot do this, since it drops
from a link every name that the page being left has bound.
"""

from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from time import monotonic
from urllib.parse import quote_plus

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

SHARED = ("text", "aspect")  # these follow the user from page to page
_LONGEST = 8000  # characters of one choice, as written in an address; a server refuses a very long one
_TAB = "choices"
_LAG = 2  # seconds in which a quick click may still send the address that was just replaced

Address = dict[str, list[str]]


@dataclass
class _Choice:
    values: list[str]
    made_on: str | None = None  # known once the page has recalled it


@dataclass
class _Tab:
    page: str | None = None
    choices: dict[str, _Choice] = field(default_factory=dict)
    left_pages: dict[str | None, dict[str, _Choice]] = field(default_factory=dict)
    destination: Address | None = None
    written: Address = field(default_factory=dict)
    replaced: deque[tuple[Address, float]] = field(default_factory=lambda: deque(maxlen=16))


def recall(key: str, on: object = None) -> str:
    """The choice, or "" if there is none.

    `on` is what it belongs to, such as `(run.name, example.key)`: when that changes, the choice ends.
    One that was just remembered, or that came in a link, belongs to whatever the page shows next.
    """
    return next(iter(recall_all(key, on)), "")


def recall_all(key: str, on: object = None) -> list[str]:
    choice = _tab().choices.get(key)
    if choice is None:
        return []
    if on is not None:
        if choice.made_on not in (None, repr(on)):
            forget(key)
            return []
        choice.made_on = repr(on)
    return choice.values


def recall_number(key: str, default: int, on: object = None) -> int:
    try:
        return int(recall(key, on))
    except ValueError:
        return default


def remember(key: str, value: object) -> None:
    """None or "" forgets the choice."""
    remember_all(key, [] if value is None or value == "" else [value])


def remember_all(key: str, values: Iterable[object]) -> None:
    tab = _tab()
    tab.choices.pop(key, None)
    if texts := [str(value) for value in values]:
        tab.choices[key] = _Choice(texts)
    _write(tab)


def choose(**choices: object) -> None:
    """Several at once, as a button's callback: `on_click=state.choose, kwargs={"run": name}`."""
    for key, value in choices.items():
        remember(key, value)


def forget(*keys: str) -> None:
    for key in keys:
        remember(key, None)


def fits_in_address(*values: str) -> bool:
    return len(quote_plus("".join(values), errors="replace")) <= _LONGEST


def leave_for(choices: Mapping[str, object]) -> Address:
    """Sets the next page's choices, and returns this page's address.

    st.switch_page must be given the latter, as it writes its argument into this page's history.
    """
    tab = _tab()
    tab.destination = {key: [str(value)] for key, value in choices.items()}
    return _read()


def arrive(page: str) -> None:
    """Takes the choices from the address. Called before each run of a page."""
    tab = st.session_state.setdefault(_TAB, _Tab())
    run = get_script_run_ctx()
    tab.left_pages[tab.page] = tab.choices
    if tab.page is None or (run and run.is_history_navigation):
        tab.choices = _choices_in(_read())
    elif tab.destination is not None:
        _follow_link(tab, tab.destination, {})
    elif tab.page != page:
        _follow_link(tab, _read(), tab.left_pages.get(page, {}))
    else:
        tab = _tab()
    tab.page, tab.destination = page, None
    _write(tab)


def _tab() -> _Tab:
    """Up to date with a link to the page that is already open."""
    tab: _Tab = st.session_state.setdefault(_TAB, _Tab())
    address = _read()
    is_late = any(address == old and monotonic() < until for old, until in tab.replaced)
    run = get_script_run_ctx()
    is_in_callback = run is not None and not run.has_script_started  # so a widget was used, and not a link
    if address != tab.written and not (is_late or is_in_callback):
        _follow_link(tab, address, {})
        _write(tab)
    return tab


def _follow_link(tab: _Tab, address: Address, last_shown: dict[str, _Choice]) -> None:
    shared = {} if "text" in address else {key: tab.choices[key] for key in SHARED if key in tab.choices}
    recalled = {key: choice for key, choice in last_shown.items() if key not in SHARED}
    tab.choices = shared | (_choices_in(address) or recalled)


def _choices_in(address: Address) -> dict[str, _Choice]:
    return {key: _Choice(values) for key, values in address.items()}


def _read() -> Address:
    return {key: st.query_params.get_all(key) for key in st.query_params}


def _write(tab: _Tab) -> None:
    address = {key: choice.values for key, choice in tab.choices.items() if fits_in_address(*choice.values)}
    tab.written = address
    if address != _read():
        tab.replaced.append((_read(), monotonic() + _LAG))
        st.query_params.from_dict(address)
