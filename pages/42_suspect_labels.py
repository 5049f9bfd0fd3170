import streamlit as st

from absalab.runs.records import recorded_tasks
from absalab_ui.shared import controls, kept
from absalab_ui.suspects.listing import show_planted_chart, show_planted_summary, show_suspects

st.title("Suspect labels")
st.write("Training labels that may be wrong: the model still disagreed with them late in training.")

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
has_planted = bool(run.info.settings.get("noise"))
if has_planted:
    show_planted_summary(run, task)
show_suspects(run, task)
if has_planted:
    show_planted_chart(run, task)
