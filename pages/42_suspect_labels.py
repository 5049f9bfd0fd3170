import streamlit as st

from absalab.runs.records import recorded_tasks
from absalab_ui import controls
from absalab_ui.state import IN_URL
from absalab_ui.suspects.listing import show_check, show_suspects

st.title("Suspect labels")
st.write("Training labels that the model kept resisting, first those to which it has a steady rival.")

left, right = st.columns(2)
with left:
    run = controls.run_picker(
        "Run",
        "suspects_of",
        lambda run: bool(recorded_tasks(run)),
        prefer=lambda run: (run.info.settings["noise"], run.info.settings["loss"] == "ce"),
    )
tasks = {task.name: task for task in run.info.tasks if task.name in recorded_tasks(run)}
task = tasks[
    right.selectbox("Task", list(tasks), key="task", **IN_URL) if len(tasks) > 1 else next(iter(tasks))
]
if run.info.settings["noise"]:
    show_check(run, task)
show_suspects(run, task)
