"""A table as LaTeX that needs no package, and fits the pages of the `article` class."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import numpy as np

_PAGE_WIDTH, _PAGE_HEIGHT, _GAP = 345, 550, 6  # points
# For each size of type: its em in points, and the ems that a wrapped column must get for it to be used.
_SIZES = {r"\normalsize": (10, 12), r"\small": (9.3, 9), r"\footnotesize": (8.5, 6), r"\scriptsize": (8, 3.5)}
_TINY, _TINY_EM = r"\tiny", 6.9
_OTHER = r"\providecommand{\othercharacter}[2]{[U+#1]} % define it as {#2} if your fonts have these"
_GREEK = "αβγδεζηθικμνξπρστυφχψωΓΔΘΞΠΣΦΨΩ"
_ACCENTS = set("\u0300\u0301\u0302\u0303\u0308\u030a")  # those that the default fonts can put on a letter
_SPELLINGS = (
    {c: f"\\{c}" for c in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"“": "``", "”": "''", "‘": "`", "’": "'", '"': "''", "–": "--", "—": "---", "…": r"\ldots{}"}
    | {"−": "$-$", "±": r"$\pm$", "×": r"$\times$", "·": r"$\cdot$", "≤": r"$\leq$", "≥": r"$\geq$"}
    | {"ç": r"\c{c}", "ß": r"\ss{}", "ø": r"\o{}", "£": r"\pounds{}", "λ": r"$\lambda$", "Λ": r"$\Lambda$"}
)


def typeset(header: list[str], rows: list[list[str]], credit: str) -> str:
    """A wide table gets smaller type and wrapped cells. A long one is cut, and its header repeated."""
    needs = [max(map(_ems, [*name.split(), *cells, "m"])) for name, *cells in zip(header, *rows, strict=True)]
    size, em = _type_for(needs)
    widths = _shared_out(_room(em, len(needs)), needs)
    wraps = [max(need, _ems(name)) > width for name, need, width in zip(header, needs, widths, strict=True)]
    columns = "".join(
        _wrapping(em * width) if wrap else "l" for width, wrap in zip(widths, wraps, strict=True)
    )

    def line(cells: Sequence[str]) -> str:
        described = zip(cells, widths, wraps, strict=True)
        spelt = [r"\raggedright " * wrap + _spelt(cell, width) for cell, width, wrap in described]
        return " & ".join(spelt) + r" \tabularnewline"

    most_lines = int(0.85 * _PAGE_HEIGHT / (1.2 * em)) - _height(header, widths)
    lines = [rf"{{{size}\setlength{{\tabcolsep}}{{{_GAP // 2}pt}}"]
    for page in _pages(rows, widths, max(most_lines, 1)):
        lines += [rf"\noindent\begin{{tabular}}{{{columns}}}", r"\hline", line(header), r"\hline"]
        lines += [*map(line, page), r"\hline", r"\end{tabular}\par\medskip"]
    if credit:
        lines.append(rf"\raggedright {_spelt(credit, _room(em, 0))}\par")
    text = "\n".join([*lines, "}\n"])
    return f"{_OTHER}\n{text}" if r"\othercharacter" in text else text


def _type_for(needs: Sequence[float]) -> tuple[str, float]:
    for size, (em, least) in _SIZES.items():
        if np.minimum(needs, least).sum() <= _room(em, len(needs)):
            return size, em
    return _TINY, _TINY_EM


def _room(em: float, columns: int) -> float:
    """In ems."""
    return (_PAGE_WIDTH - 1 - _GAP * columns) / em


def _shared_out(room: float, needs: Sequence[float]) -> list[float]:
    """Narrow columns get what they need, and the others equal parts of the rest."""
    widths = list(needs)
    for place, column in enumerate(np.argsort(needs)):
        widths[column] = min(needs[column], room / (len(needs) - place))
        room -= widths[column]
    return widths


def _wrapping(points: float) -> str:
    return rf"p{{\dimexpr {(points + _GAP) / _PAGE_WIDTH:.4f}\linewidth-{_GAP}pt}}"


def _pages(rows: list[list[str]], widths: list[float], most_lines: int) -> Iterator[list[Sequence[str]]]:
    page: list[Sequence[str]] = []
    used = 0
    for row in rows:
        # A row that is taller than a page goes on in another row.
        parts = [_cut(cell, width, most_lines) for cell, width in zip(row, widths, strict=True)]
        for part in zip_longest(*parts, fillvalue=""):
            if page and used + _height(part, widths) > most_lines:
                yield page
                page, used = [], 0
            page.append(part)
            used += _height(part, widths)
    yield page


def _wrapped(cell: str, width: float) -> list[str]:
    """Roughly as TeX will, but never in fewer lines."""
    if _ems(cell) <= width:
        return [cell]
    return textwrap.wrap(cell, max(int(width * len(cell) / _ems(cell)), 1), break_on_hyphens=False)


def _cut(cell: str, width: float, most_lines: int) -> list[str]:
    lines = _wrapped(cell, width)
    if len(lines) <= most_lines:
        return [cell]
    return [" ".join(lines[start : start + most_lines]) for start in range(0, len(lines), most_lines)]


def _height(cells: Sequence[str], widths: Sequence[float]) -> int:
    return max(len(_wrapped(cell, width)) for cell, width in zip(cells, widths, strict=True))


def _ems(text: str) -> float:
    """A generous guess at its width."""
    return sum(map(_character_ems, text))


def _character_ems(character: str) -> float:
    if not _is_typeset(character):
        return 5.5
    if character in "MW—…":
        return 1.2
    if character.isupper() or character in "mw%&@#+=<>±×−≤≥":
        return 0.87
    return 0.4 if character in " .,:;'!()-fijlrst" else 0.5 if character.isdigit() else 0.58


def _spelt(text: str, width: float) -> str:
    return " ".join(_spelt_word(word, width) for word in unicodedata.normalize("NFC", text).split())


def _spelt_word(word: str, width: float) -> str:
    """One that is wider than `width` may break after a slash or a hyphen, or failing that anywhere."""
    if _ems(word) <= width or len(word) == 1:
        return "".join(map(_spelling, word))
    parts = re.split(r"(?<=[/-])(?=.)", word)
    return r"\allowbreak{}".join(_spelt_word(part, width) for part in (parts if parts[1:] else word))


def _spelling(character: str) -> str:
    if character in _GREEK:
        name = unicodedata.name(character).split()[-1]
        return f"$\\{name.title() if character.isupper() else name.lower()}$"
    if not _is_typeset(character):
        return rf"\othercharacter{{{ord(character):04X}}}{{{character * character.isprintable()}}}"
    return _SPELLINGS.get(character, character)


def _is_typeset(character: str) -> bool:
    """Whether pdfLaTeX can draw it with no package."""
    if character in _SPELLINGS or character in _GREEK or " " <= character <= "~":
        return True
    letter, *accents = list(unicodedata.normalize("NFD", character))
    return ord(character) < 0x100 and letter.isascii() and len(accents) == 1 and accents[0] in _ACCENTS
