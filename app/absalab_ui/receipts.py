"""What happened while a file was read."""

import streamlit as st

from absalab.data.receipt import Receipt
from absalab_ui.markup import literal

_MOST_LINES = 200


def show_receipt(receipt: Receipt) -> None:
    if details := receipt.details(_MOST_LINES):
        icon = ":material/warning:" if receipt.skipped else ":material/receipt_long:"
        st.expander(literal(receipt.summary()), icon=icon).text("\n".join(details))
    else:
        st.caption(literal(receipt.summary()))
