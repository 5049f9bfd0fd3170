"""What happened while a file was read."""

import re

import streamlit as st

from absalab.data.receipt import Receipt
from absalab_ui.shared.markup import literal

_MOST_LINES = 200
_ADVICE = re.compile(r"([;.?]) [^;.?']*--(?:column|label|sheet|header|encoding|complete)\b.*")


def without_flags(message: str) -> str:
    """Less its advice on which flag to give: a page has controls for those."""
    return _ADVICE.sub(lambda advice: advice[1].replace(";", "."), message)


def show_receipt(receipt: Receipt, title: str = "") -> None:
    summary = literal(title or receipt.summary())
    if details := receipt.details(_MOST_LINES):
        icon = ":material/warning:" if receipt.skipped else ":material/receipt_long:"
        st.expander(summary, icon=icon).text("\n".join(map(without_flags, details)))
    else:
        st.caption(summary)
