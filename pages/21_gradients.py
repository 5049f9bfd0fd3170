import streamlit as st

from absalab_ui.gradients.runs import show_runs

st.title("Gradients")
show_runs()
