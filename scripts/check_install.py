"""Installs the product outside its checkout, and asks for an answer on the command line and in Chromium.

Usage: python scripts/check_install.py wheel    build the wheel, check its size, and install it
       python scripts/check_install.py git      install the last commit by a git+file address
"""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import venv
from contextlib import chdir
from pathlib import Path

from browser import chromium, dashboard, expect, keyed, visit

CHECKOUT = Path(__file__).resolve().parents[1]
MOST_BYTES = 60e6


def wheel(folder: Path) -> str:
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, CHECKOUT], check=True
    )
    (built,) = folder.glob("*.whl")
    print(f"{built.name} has {built.stat().st_size / 1e6:.1f} MB.")
    if built.stat().st_size > MOST_BYTES:
        sys.exit("The wheel is too large.")
    return str(built)


def install(source: str, folder: Path) -> Path:
    """The new environment's `absalab` command. It gets only what the package declares that it needs."""
    venv.create(folder, with_pip=True)
    pins = ["--constraint", str(CHECKOUT / "requirements.txt")]
    scripts = Path(sysconfig.get_path("scripts", "venv", {"base": str(folder)}))
    subprocess.run([scripts / "pip", "install", "-q", "--no-compile", *pins, source], check=True)
    return scripts / "absalab"


def check(command: Path) -> None:
    answer = json.loads(subprocess.check_output([command, "predict", "--json", "The soup was awful."]))
    assert [(found["term"], found["polarity"]) for found in answer["aspects"]] == [("soup", "negative")], (
        answer
    )
    with dashboard(command=[str(command), "app"]) as site, chromium() as browser:
        visit(page := browser.new_page(), site)
        expect(keyed(page, "analysis")).to_contain_text("pasta")
        visit(page, f"{site}/learn")
        expect(keyed(page, "try-1")).to_contain_text("pasta")
        visit(page, f"{site}/claims")
        expect(page.locator(".js-plotly-plot").first).to_be_visible()


if __name__ == "__main__":
    if sys.argv[1:] not in (["wheel"], ["git"]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        os.environ.pop("PYTHONPATH", None)
        os.environ["ABSALAB_HOME"] = str(Path(scratch, "home"))
        source = wheel(Path(scratch)) if sys.argv[1] == "wheel" else f"git+{CHECKOUT.as_uri()}"
        check(install(source, Path(scratch, "environment")))
    print("The installed product answers.")
