"""The example notebook runs from top to bottom in a real kernel, and so do the manual's examples."""

import nbformat
import pytest
from markdown_it import MarkdownIt
from nbclient import NotebookClient

from absalab.paths import BUNDLE

_PLOTLY = "application/vnd.plotly.v1+json"


@pytest.mark.slow
def test_the_notebook_goes_from_a_loss_to_its_histogram_and_its_verdict(home, tmp_path):
    notebook = nbformat.read(BUNDLE / "examples" / "own_loss.ipynb", as_version=4)
    NotebookClient(notebook, timeout=1800, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [output.data for cell in notebook.cells for output in cell.get("outputs", []) if "data" in output]
    histogram, effect = (data[_PLOTLY] for data in shown if _PLOTLY in data)
    assert "GeneralisedCE weight used" in [trace.get("name") for trace in histogram["data"]]
    assert effect["layout"]["meta"]["source"].startswith("gce minus ce: ")
    assert any("<mark" in data.get("text/html", "") for data in shown)
    (verdict,) = (
        data["text/plain"] for data in shown if data.get("text/plain", "").startswith("gce beats ce.")
    )
    assert "No verdict" not in verdict


@pytest.mark.slow
def test_the_manuals_examples_run(home):
    manual = MarkdownIt().parse((BUNDLE / "docs" / "notebook.md").read_text(encoding="utf-8"))
    names = {}
    exec("".join(token.content for token in manual if token.info == "python"), names)
    assert names["result"].verdicts.seeds.tolist() == [3]
    assert "plotly" in names["page"]
