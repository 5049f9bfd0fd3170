import streamlit as st

from absalab import classroom
from absalab_ui.train.curves import show_jobs
from absalab_ui.train.form import show_form
from absalab_ui.train.table import show_runs

st.title("Train")
if classroom.is_on():
    st.info("In a classroom nobody can train a run. The Playground has a tiny network that you can train.")
    st.stop()
st.write("A run trains in its own process, and goes on if you close this tab.")
show_form()
show_jobs()
show_runs()
