import streamlit as st

from absalab_ui.playground import show_playground

st.title("Playground")
st.write("One class is rare, and some labels are wrong. Change the loss, and see which points it heeds.")
show_playground()
