"""Streamlit's widgets, with their value kept in the address under `key`. See `state.py`.

`default` is a value, not an index, and `on` is what the choice belongs to. Other arguments go to Streamlit.
To set one from a callback, use `state.remember`: the widget follows the address, never `st.session_state`.
"""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import streamlit as st
from streamlit.elements.lib.mutable_expander_container import ExpanderContainer

from absalab_ui.shared import state
from absalab_ui.shared.markup import literal

Option = TypeVar("Option")
Number = TypeVar("Number", int, float)
WhyNot = Callable[[str], str]  # says why a name is not among the options, as in "is still training"


def selectbox(
    label: str,
    options: Iterable[Option],
    key: str,
    default: Option | None = None,
    on: object = None,
    why_not: WhyNot | None = None,
    **more: Any,
) -> Option:
    options = list(options)
    chosen = _option(options, key, options[0] if default is None else default, on, why_not)
    return st.selectbox(label, options, options.index(chosen), **_showing(key, chosen), **more)


def optional_selectbox(
    label: str,
    options: Iterable[Option],
    key: str,
    on: object = None,
    why_not: WhyNot | None = None,
    **more: Any,
) -> Option | None:
    options = list(options)
    st.session_state[key] = chosen = _option(options, key, None, on, why_not)  # an index bars clearing it
    return st.selectbox(label, options, None, **_showing(key, chosen), **more)


def radio(
    label: str,
    options: Iterable[Option],
    key: str,
    default: Option | None = None,
    on: object = None,
    **more: Any,
) -> Option | None:
    """With no `default`, nothing is chosen at first."""
    options = list(options)
    chosen = _option(options, key, default, on)
    index = None if chosen is None else options.index(chosen)
    return st.radio(label, options, index, **_showing(key, chosen), **more)


def segmented_control(
    label: str,
    options: Iterable[Option],
    key: str,
    default: Option | None = None,
    on: object = None,
    **more: Any,
) -> Option:
    options = list(options)
    chosen = _option(options, key, options[0] if default is None else default, on)
    st.segmented_control(label, options, default=chosen, required=True, **_showing(key, chosen), **more)
    return chosen


def select_slider(
    label: str, options: Iterable[Option], key: str, default: Option, on: object = None, **more: Any
) -> Option:
    options = list(options)
    chosen = _option(options, key, default, on)
    st.select_slider(label, options, chosen, **_showing(key, chosen), **more)
    return chosen


def multiselect(
    label: str,
    options: Iterable[Option],
    key: str,
    default: Iterable[Option] = (),
    on: object = None,
    why_not: WhyNot | None = None,
    **more: Any,
) -> list[Option]:
    by_name = {str(option): option for option in options}
    names = state.recall_all(key, on)
    for name in names:
        if name and name not in by_name:
            _warn(name, why_not, None)
    chosen = [by_name[name] for name in dict.fromkeys(names) if name in by_name] if names else list(default)
    chosen = chosen[: more.get("max_selections")]
    st.multiselect(label, by_name.values(), chosen, **_showing(key, chosen), **more)
    return chosen


def slider(
    label: str, low: Number, high: Number, key: str, default: Number, on: object = None, **more: Any
) -> Number:
    chosen = _number(low, high, key, default, on, more.get("step"))
    st.slider(label, low, high, chosen, **_showing(key, chosen), **more)
    return chosen


def number_input(
    label: str, low: Number, high: Number, key: str, default: Number, on: object = None, **more: Any
) -> Number:
    chosen = _number(low, high, key, default, on, None)
    st.number_input(label, low, high, chosen, **_showing(key, chosen), **more)
    return chosen


def toggle(label: str, key: str, default: bool = False, on: object = None, **more: Any) -> bool:
    chosen = _truth(key, default, on)
    st.toggle(label, chosen, **_showing(key, chosen), **more)
    return chosen


def text_input(label: str, key: str, default: str = "", on: object = None, **more: Any) -> str:
    text = next(iter(state.recall_all(key, on)), default)
    st.text_input(label, text, **_showing(key, text), **more)
    return text


def text_area(label: str, key: str, default: str = "", on: object = None, **more: Any) -> str:
    """It has a button, since a phone has no Ctrl+Enter. A tap anywhere outside the box applies its text."""
    text = next(iter(state.recall_all(key, on)), default)
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        st.text_area(label, text, **_showing(key, text), **more)
        st.button("Apply", key=f"apply {key}", disabled=more.get("disabled", False))
    if not state.fits_in_address(text):
        st.caption("This text is too long for the page's address, so a reload will not bring it back.")
    return text


def expander(label: str, key: str, on: object = None, **more: Any) -> ExpanderContainer:
    """Its `open` says whether its contents need drawing."""
    st.session_state[key] = is_open = _truth(key, False, on)
    return st.expander(label, **_showing(key, is_open), **more)


def pagination(pages: int, key: str, on: object = None) -> int:
    """Counts from 1."""
    chosen = _number(1, pages, key, 1, on, None)
    st.pagination(pages, default=chosen, **_showing(key, chosen))
    return chosen


def mirror(key: str, value: object) -> None:
    """Makes a plain widget show `value`. Setting it at every run would undo a click that is on its way."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value


def _showing(key: str, value: object) -> dict[str, Any]:
    """The arguments that make a widget show `value`, and remember what the user changes it to."""
    # Setting it at every run would undo what the user is typing or dragging just then.
    if st.session_state.get(key, value) != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: state.remember_all(key, _as_text(st.session_state[key]))}


def _as_text(value: object) -> list[object]:
    if isinstance(value, list):
        return value or [""]  # chosen to be empty, which the default may not be
    if isinstance(value, bool):
        return [str(value).lower()]
    return [] if value is None else [value]


def _option(options: list[Any], key: str, default: Any, on: object, why_not: WhyNot | None = None) -> Any:
    name = state.recall(key, on)
    by_name = {str(option): option for option in options}
    if name and name not in by_name:
        was_on_screen = str(st.session_state.get(key)) == name
        if was_on_screen and not why_not:  # another choice has changed the options
            state.forget(key)
        else:
            _warn(name, why_not, default)
    return by_name.get(name, default)


def _warn(name: str, why_not: WhyNot | None, shown: object) -> None:
    reason = why_not(name) if why_not else "is not among the choices here"
    instead = "" if shown is None else f" Showing “{shown}” instead."
    st.warning(literal(f"“{name[:80]}” {reason}.{instead}"))


def _number(low: Number, high: Number, key: str, default: Number, on: object, step: Number | None) -> Number:
    try:
        number = type(low)(state.recall(key, on))
    except ValueError:
        return default
    number = max(low, min(number, high))
    return min(low + round((number - low) / step) * step, high) if step else number


def _truth(key: str, default: bool, on: object) -> bool:
    return {"true": True, "false": False}.get(state.recall(key, on).lower(), default)
