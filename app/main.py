"""The dashboard's entry. Each script in pages/ is a page: 21_gradients.py is /gradients, in group 2."""

import streamlit as st

from absalab import classroom
from absalab.errors import AbsaError
from absalab.paths import BUNDLE
from absalab_ui.markup import STYLE, literal
from absalab_ui.visitors import visitors_folder

GROUPS = {"1": "Start", "2": "Look inside", "3": "Put to the test", "4": "Data and runs"}

# An emoji, since a Material icon here would be fetched from another site.
st.set_page_config(page_title="ABSA Lab", page_icon="🧪", layout="wide", initial_sidebar_state=200)
st.html(STYLE)
classroom.find_visitors_by(visitors_folder)

pages: dict[str, list[st.Page]] = {}
for script in sorted((BUNDLE / "pages").glob("[0-9]*.py")):
    name = script.stem.partition("_")[2]
    page = st.Page(script, title=name.replace("_", " ").capitalize(), url_path=name)
    pages.setdefault(GROUPS.get(script.name[0], "More"), []).append(page)
try:
    st.navigation(pages, expanded=True).run()
except AbsaError as error:
    st.error(literal(str(error)))
