import streamlit as st

from absalab_ui.playground import show_playground

st.title("Playground")
st.write(
    "A tiny network learns two classes of points. One class is rare, and some labels are wrong. "
    "Change the loss, and see which points get the most weight."
)
show_playground()
st.caption(
    "CE is cross-entropy, the usual loss. Weighted CE gives the rare class more weight, and focal loss the "
    "hard points. GHM (gradient harmonising) gives less weight to points in crowded bins of the histogram."
)
