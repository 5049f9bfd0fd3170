import streamlit as st

from absalab.runs.records import recorded_tasks
from absalab_ui import controls, kept
from absalab_ui.suspects.listing import show_check, show_suspects

st.title("Suspect labels")
st.write("Training labels that may be wrong, since the model still disagreed with them late in training.")

left, right = st.columns(2)
with left:
    run = controls.run_picker(
        "Run",
        "suspects_of",
        lambda run: bool(recorded_tasks(run)),
        prefer=lambda run: (run.info.settings.get("noise", 0), run.info.settings.get("loss") == "ce"),
    )
tasks = {task.name: task for task in run.info.tasks if task.name in recorded_tasks(run)}
with right:
    task = tasks[kept.selectbox("Task", tasks, "task", on=run.name) if len(tasks) > 1 else next(iter(tasks))]
if run.info.settings.get("noise"):
    show_check(run, task)
show_suspects(run, task)
