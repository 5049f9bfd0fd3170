import streamlit as st

from absalab_ui.learn.lessons import lesson_files, read_lesson
from absalab_ui.learn.showing import show_lesson
from absalab_ui.shared import kept
from absalab_ui.shared.markup import literal

files = lesson_files()
heading, choice = st.columns([3, 1], vertical_alignment="bottom")
with choice:
    name = kept.selectbox("Lesson", files, "lesson")
lesson = read_lesson(files[name])
heading.title(literal(lesson.title))
show_lesson(name, lesson)
