import streamlit as st

from absalab_ui import controls
from absalab_ui.data import counts
from absalab_ui.markup import literal
from absalab_ui.receipts import show_receipt
from absalab_ui.state import IN_URL

st.title("Data")
st.write("Nearly every word is O, outside any aspect; the rare tags show only on the log scale. Click a bar.")

first, second, third = st.columns([2, 1, 1])
with first:
    corpus = controls.corpus_picker(prefer=counts.SEMEVAL)
split = second.selectbox("Split", corpus.splits, key="split", **IN_URL)

if controls.is_fetched(corpus):
    if tasks := counts.tasks_of(corpus, split):
        counts.show_counts(corpus, split, third.selectbox("Count", tasks, key="count", **IN_URL))
    else:
        st.info("This split has no labels to count.")
    show_receipt(corpus.read(split).receipt)
st.caption(literal(corpus.credit))

counts.show_semeval(split)
