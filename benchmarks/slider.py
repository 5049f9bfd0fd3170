"""The Gradients slider in Chromium, beside a page that only redraws one Plotly figure of ten bars.

A move lasts from the key press until the first figure has been drawn again. The runs hold random logits.
Usage: python benchmarks/slider.py
"""

import os
import sys
import tempfile
from pathlib import Path
from statistics import median

import torch
from playwright.sync_api import Page

import absalab
from absalab.tasks.tagging import Tagging
from browser import chromium, dashboard, settle, visit

WORDS = (50_000, 500_000)
EPOCHS, SENTENCES_A_STEP, WORDS_A_SENTENCE = 4, 50, 20
KEYS = 15 * ["ArrowLeft"] + 15 * ["ArrowRight"]
PLAIN_PAGE = """
import plotly.graph_objects as go
import streamlit as st

st.title("Plain")
at = st.slider("Training", 5, 100, 100, 5)
st.plotly_chart(go.Figure(go.Bar(y=[at, *range(9)])), key="figure")
"""
STOPWATCH = """() => { window.move = new Promise(done => addEventListener("keydown", () => {
    const start = performance.now(), figure = () => document.querySelector(".js-plotly-plot");
    const drawn = () => JSON.stringify(figure()?._fullData?.[0].y), before = drawn();
    const look = () => drawn() && drawn() != before ? done(performance.now() - start) : setTimeout(look, 5);
    look();
}, {once: true, capture: true})) }"""


def record(words: int) -> None:
    labels, loss = Tagging("bioes").labels, absalab.GHMLoss()
    gold = torch.randint(len(labels), (words // WORDS_A_SENTENCE, WORDS_A_SENTENCE))
    with absalab.record(str(words), labels, loss) as recorder:
        for _ in range(EPOCHS):
            for rows in torch.randperm(len(gold)).split(SENTENCES_A_STEP):
                logits = 3 * torch.randn(len(rows), WORDS_A_SENTENCE, len(labels))
                loss(logits, gold[rows])
                texts = [[f"s{row}", *["word"] * (WORDS_A_SENTENCE - 1)] for row in rows.tolist()]
                recorder.observe(logits, gold[rows], texts)


def move(page: Page, key: str) -> float:
    page.evaluate(STOPWATCH)
    page.get_by_role("slider").first.press(key)
    milliseconds: float = page.evaluate("window.move")
    settle(page)
    return milliseconds


if __name__ == "__main__":
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as os.environ["ABSALAB_HOME"]:
        for words in WORDS:
            record(words)
        (script := Path(os.environ["ABSALAB_HOME"], "plain.py")).write_text(PLAIN_PAGE)
        bare = [sys.executable, "-m", "streamlit", "run", str(script), "--server.address=127.0.0.1"]
        with (
            dashboard("--browser.gatherUsageStats=false", command=bare, port_flag="--server.port") as plain,
            dashboard() as site,
            chromium() as browser,
        ):
            addresses = {"a fixed figure": plain} | {f"{n:,} words": f"{site}/gradients?a={n}" for n in WORDS}
            tabs = {name: browser.new_page() for name in addresses}
            for name, tab in tabs.items():
                visit(tab, addresses[name])
            moves = [[move(tab, key) for tab in tabs.values()] for key in KEYS]
    for column, name in enumerate(tabs):
        ratio = median(row[column] / row[0] for row in moves)
        print(f"{name:16}{median(row[column] for row in moves):6.0f} ms {ratio:5.2f} times as long")
