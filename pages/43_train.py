import streamlit as st

from absalab import classroom
from absalab_ui.train.form import show_form
from absalab_ui.train.queue import show_queue
from absalab_ui.train.table import show_runs

st.title("Train")
if classroom.is_on():
    st.info("In a classroom nobody can train a run. The Playground has a tiny network that you can train.")
    st.stop()
st.write(
    "Choose a model and labelled data, and press Train. "
    "Training continues even if you close this tab or stop the dashboard."
)
show_form()
show_queue()
show_runs()
