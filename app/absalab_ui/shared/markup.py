"""The pages' style sheet, and users' text kept as text in Markdown."""

import re

STYLE = """<style>
.stMainBlockContainer { padding: 3.5rem 3rem 4rem; }
.stMainBlockContainer h1 { font-size: 2rem; padding-top: 0; }
.stMainBlockContainer h2 { font-size: 1.5rem; }
.stMainBlockContainer h3 { font-size: 1.3rem; }
.sentence { white-space: pre-wrap; overflow-wrap: anywhere; line-height: 1.7; }
.sentence.large { font-size: 1.3rem; line-height: 2; }
.sentence mark { color: inherit; border-radius: 0.2em; padding: 0.1em 0.15em; border-bottom: 2px solid; }
.sentence mark[data-note]::after {
  content: attr(data-note); font-size: 0.75em; font-weight: 600; margin-left: 0.35em;
}
[data-testid="stSidebarHeader"] { height: 2rem; margin-bottom: 0; }
[data-testid="stSidebarNavLink"] { margin-block: 0; }
.aside { font-size: 0.85rem; opacity: 0.75; }
.stTextArea [data-testid="InputInstructions"] { display: none; }
[data-testid="stLayoutWrapper"]:has(> .st-key-unseen) { display: none; }
[data-testid="stLayoutWrapper"]:has(> [class*="st-key-beside-"]) { position: sticky; top: 3.75rem; }
[class*="st-key-beside-"] { max-height: calc(100vh - 4.5rem); overflow-y: auto; }
@media (max-width: 640px) {
  .stMainBlockContainer { padding-inline: 1rem; }
  [class*="st-key-beside-"] { max-height: none; }
}
</style>"""


def literal(text: str) -> str:
    """For st.markdown, captions, alerts and the labels of buttons and widgets."""
    # The empty span parts a dot or colon from what follows, or Markdown would still find links and emoji.
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
    return re.sub(r"(?<=www)(?=\\\.)|(?<=\\[:@])(?=\S)|(?<=\\[-<>=])(?=\\[->=])", "\u2060", escaped)
