import streamlit as st

from absalab.analysis.gradients import BIN_COUNTS
from absalab.runs.records import recorded_tasks
from absalab_ui import controls
from absalab_ui.gradients import overview, timeline, words
from absalab_ui.gradients.recording import Recording
from absalab_ui.markup import literal
from absalab_ui.state import IN_URL, recall, recall_number

st.title("Gradients")
st.write(
    "Most words are soon easy (left). GHM weighs each by how empty its bin is. Press Play, then click a bin."
)

first, second, slider = st.columns([1, 1, 2], vertical_alignment="bottom")
with first:
    run = controls.run_picker(
        "Run",
        "a",
        lambda run: bool(recorded_tasks(run)),
        prefer=lambda run: (
            run.info.settings["loss"] == "ghm",
            -len(run.info.data),
            -run.info.settings["noise"],
        ),
    )
with second:
    other = controls.optional_run_picker("Beside", "b", lambda run: bool(recorded_tasks(run)))
with slider:
    percent = timeline.progress_slider()
runs = {"a": run} | ({"b": other} if other and other.name != run.name else {})
histograms = st.columns(len(runs))

with st.expander("Re-weight the recorded words: M and γ"):
    st.caption("These sliders re-weight the words as they were recorded. Nothing is trained again.")
    left, right = st.columns(2)
    bins = left.select_slider("GHM's bins, M", BIN_COUNTS, 10, key="bins", **IN_URL)
    gamma = right.slider("Focal loss's γ", 0.0, 5.0, 2.0, 0.25, key="gamma", **IN_URL)
    every_tag = st.toggle("Keep B, I, E and S apart", key="tags", **IN_URL)
names = recorded_tasks(run)
task_name = st.selectbox("Task", names, key="task", width=240, **IN_URL) if names[1:] else names[0]

recordings = {}
for side, one in runs.items():
    tasks = [task for task in one.info.tasks if task.name in recorded_tasks(one)]
    task = next((task for task in tasks if task.name == task_name), tasks[0])
    recordings[side] = Recording.at(one, task, percent, bins, gamma)
chosen = recordings.get(recall("side"), recordings["a"])
bin = min(max(recall_number("bin", bins - 1), 0), bins - 1)

for column, (side, recording) in zip(histograms, recordings.items(), strict=True):
    with column:
        if len(runs) > 1:
            st.markdown(f"**{literal(recording.run.name)}** · {literal(recording.run.headline())}")
        for warning in recording.run.info.warnings:
            st.warning(literal(warning))
        overview.show_histogram(recording, side, bin, every_tag)
timeline.next_frame()

with st.expander("The formulas, with these numbers", key="formulas", on_change="rerun") as formulas:
    if formulas.open:
        overview.show_formulas(chosen, bin)
words.show_bin(chosen, bin, list(recordings.values()))

st.subheader("Who gets the gradient")
for column, (side, recording) in zip(st.columns(len(runs)), recordings.items(), strict=True):
    with column:
        overview.show_shares(recording, side, every_tag, side_by_side=len(runs) == 1)

if any(one.info.settings["noise"] for one in runs.values()):
    st.subheader("Where the wrong labels sit")
    for column, (side, recording) in zip(st.columns(len(runs)), recordings.items(), strict=True):
        with column:
            overview.show_noise(recording, side)
