import streamlit as st

from absalab.analysis.counts import labelled_tasks
from absalab_ui.data import counts
from absalab_ui.shared import controls, kept, mistakes
from absalab_ui.shared.markup import literal
from absalab_ui.shared.receipts import show_receipt

st.title("Data")
st.write(
    "How often each label occurs. Rare ones are easier to see on the log scale. Click a bar for its texts."
)

first, second, third = st.columns([2, 1, 1])
with first:
    corpus = controls.corpus_picker(prefer=counts.SEMEVAL)
with second:
    split = kept.selectbox("Split", corpus.splits, "split")

with mistakes.in_place():
    if controls.is_fetched(corpus):
        tasks = labelled_tasks(corpus.examples(split))
        if tasks:
            with third:
                task = kept.selectbox("Count", tasks, "count")
            counts.show_counts(corpus, split, task)
        else:
            st.info("This split has no labels to count.")
        show_receipt(corpus.read(split).receipt)
st.caption(literal(corpus.credit))

counts.show_semeval(split)
