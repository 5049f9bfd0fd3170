"""Makes the pictures in docs/images, from the starter runs and the sample alone.

Usage: python scripts/screenshots.py
"""

import os
import tempfile
from pathlib import Path

from browser import chromium, dashboard, visit

IMAGES = Path(__file__).parents[1] / "docs" / "images"
VIEWS = {
    "analyse": "",
    "gradients": "gradients?a=ce-laptop14&b=ghm-laptop14",
    "attention": "attention",
    "graphs": "graphs",
    "trees": "trees?text=The+soup+was+not+good,+but+we+loved+the+bread.",
    "claims": "claims?claim=G2",
}

if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as os.environ["ABSALAB_HOME"],
        dashboard() as site,
        chromium() as browser,
    ):
        for name, view in VIEWS.items():
            with browser.new_page(viewport={"width": 1280, "height": 800}) as page:
                visit(page, f"{site}/{view}")
                page.wait_for_timeout(1000)  # for Plotly to finish drawing
                page.screenshot(path=IMAGES / f"{name}.png")
