"""The pages' style sheet, and users' text kept as text in Markdown."""

import re

from absalab.plots import markup

_PAGE_STYLE = """<style>
.stMainBlockContainer { padding: 3.5rem 3rem 4rem; }
.stMainBlockContainer h1 { font-size: 2rem; padding-top: 0; }
.stMainBlockContainer h2 { font-size: 1.5rem; }
.stMainBlockContainer h3 { font-size: 1.3rem; }
[data-testid="stSidebarHeader"] { height: 2rem; margin-bottom: 0; }
[data-testid="stSidebarNavLink"] { margin-block: 0; }
.stTextArea [data-testid="InputInstructions"] { display: none; }
[data-testid="stLayoutWrapper"]:has(> .st-key-unseen) { display: none; }
[data-testid="stLayoutWrapper"]:has(> [class*="st-key-beside-"]) { position: sticky; top: 3.75rem; }
[class*="st-key-beside-"] { max-height: calc(100vh - 4.5rem); overflow-y: auto; }
@media (max-width: 640px) {
  .stMainBlockContainer { padding-inline: 1rem; }
  [class*="st-key-beside-"] { max-height: none; }
}
</style>"""
STYLE = _PAGE_STYLE + markup.STYLE


def literal(text: str) -> str:
    """For st.markdown, captions, alerts and the labels of buttons and widgets."""
    # The empty span parts a dot or colon from what follows, or Markdown would still find links and emoji.
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
    return re.sub(r"(?<=www)(?=\\\.)|(?<=\\[:@])(?=\S)|(?<=\\[-<>=])(?=\\[->=])", "\u2060", escaped)
