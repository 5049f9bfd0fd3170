import streamlit as st

from absalab_ui.analyse.file import file_picker, show_file
from absalab_ui.analyse.text import legend, show_analysis
from absalab_ui.analyse.text_topics import ask_for_topics
from absalab_ui.analyse.topic_field import show_topic_field
from absalab_ui.analyse.upload import show_upload
from absalab_ui.shared import controls, kept

st.title("Analyse")
heading = st.container(horizontal=True, vertical_alignment="center")
with heading:
    kind = kept.segmented_control("Input", ("A text", "A file"), "input", label_visibility="collapsed")

box, choices = st.columns([5, 2])
with choices:
    run = controls.run_picker("Run", "run", lambda run: run.can_answer)
    extractor = None
    if run.abilities.needs_terms:
        extractor = controls.run_picker(
            "Aspects found by", "extractor", lambda run: run.abilities.finds_terms
        )
heading.write(legend(run))

if kind == "A text":
    with box:
        example = controls.sentence_box("Type or paste a review", height=120)
    with choices:
        topics = ask_for_topics()
    show_analysis(example, topics, run, extractor)
else:
    with choices:
        corpus = file_picker()
    with box:
        is_uploading = show_upload()
    if not is_uploading:
        with box:
            show_topic_field(corpus.plain_name)
        show_file(corpus, run, extractor)
