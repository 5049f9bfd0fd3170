import streamlit as st

from absalab_ui.learn.lessons import lesson_files, read_lesson
from absalab_ui.learn.showing import show_lesson
from absalab_ui.shared import in_view, kept
from absalab_ui.shared.markup import literal

files = lesson_files()
heading, choice = st.columns([3, 1], vertical_alignment="bottom")
with choice:
    name = kept.selectbox("Lesson", files, "lesson")
lesson = read_lesson(files[name])
heading.container(key="lesson title").title(literal(lesson.title))
show_lesson(name, lesson)
if st.session_state.get("lesson shown", name) != name:  # a link to this same page keeps its scroll position
    in_view.reveal("lesson title")
    in_view.scroll_as_asked()
st.session_state["lesson shown"] = name
