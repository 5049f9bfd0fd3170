"""The dashboard's entry. Each script in pages/ is a page: 30_gradients.py is /gradients."""

import streamlit as st

from absalab.errors import AbsaError
from absalab.paths import BUNDLE
from absalab_ui.markup import STYLE, literal

st.set_page_config(
    page_title="ABSA Lab", page_icon=":material/experiment:", layout="wide", initial_sidebar_state=200
)
st.html(STYLE)

pages = [
    st.Page(script, title=name.replace("_", " ").capitalize(), url_path=name)
    for script in sorted((BUNDLE / "pages").glob("[0-9]*.py"))
    for name in [script.stem.partition("_")[2]]
]
try:
    st.navigation(pages, expanded=True).run()
except AbsaError as error:
    st.error(literal(str(error)))
