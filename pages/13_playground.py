import streamlit as st

from absalab_ui.playground import show_playground

st.title("Playground")
st.write(
    "Few points are rare, and some labels are wrong. Change the loss, and watch which points it listens to."
)
show_playground()
