"""Opinion words in a marked text, each with an arrow that runs under the text to its terms.

An arrow is drawn as the background of the stretches of text above it. So it wraps with them, and needs
neither a script nor a measure of the font.
"""

import html
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple
from unicodedata import bidirectional

from absalab.data.example import Opinion, joint_polarity
from absalab.data.words import Span
from absalab.plots import palette

STYLE = """
.sentence .opinion { border: 1.5px solid; border-radius: 0.6em; padding: 0.05em 0.25em; }
.sentence .opinion::after { white-space: nowrap; }
.sentence .linked { vertical-align: calc(-1 * var(--depth)); padding-top: var(--depth); }
.sentence .linked > span { vertical-align: var(--depth); }
"""
_LANES = 4  # arrows under one another; an opinion that finds no free lane names its terms instead
_TIP, _FIRST_LANE, _LANE_GAP = 4, 15, 6  # pixels below the text
_STROKE, _HEAD_WIDTH, _HEAD_HEIGHT = 2, 10, 7


class _Phrase(NamedTuple):
    """Opinion words, with all the terms of which they are said."""

    words: Span
    polarity: str | None
    terms: tuple[Span, ...]


class _Stretch(NamedTuple):
    """A marked term, or text in which no term or phrase begins or ends."""

    span: Span
    tag: str = ""  # that opens a term's mark


class _Arrow(NamedTuple):
    """`tail`, `heads`, `first` and `last` count stretches."""

    tail: int
    heads: frozenset[int]
    first: int
    last: int
    colour: str
    lane: int

    @property
    def depth(self) -> int:
        return _FIRST_LANE + _LANE_GAP * self.lane


def linked_text(text: str, tags: Mapping[Span, str], opinions: Iterable[Opinion]) -> str:
    """HTML. `tags` opens the mark of each term; the terms lie apart, and in text order."""
    phrases = _phrases(opinions)
    cuts = sorted({edge for phrase in phrases for edge in phrase.words})
    stretches = list(_stretches(len(text), tags, cuts))
    arrows, undrawn = _arrows(phrases, stretches)
    outlines = _outlines(text, phrases, cuts, undrawn)
    arrows_under = defaultdict(list)
    for arrow in arrows:
        for place in range(arrow.first, arrow.last + 1):
            arrows_under[place].append(arrow)
    is_mirrored = _runs_leftwards(text)
    parts = []
    for place, (span, tag) in enumerate(stretches):
        content = "".join(_outlined(text, piece, cuts, outlines) for piece in _cut(span, cuts))
        if tag:
            content = f"{tag}{content}</mark>"
        parts.append(_underlined(content, place, arrows_under[place], is_mirrored))
    return "".join(parts)


def _runs_leftwards(text: str) -> bool:
    """As Arabic and Hebrew do. Its first letter decides."""
    directions = (bidirectional(character) for character in text if character.isalpha())
    return next(directions, "L") in ("R", "AL")


def _phrases(opinions: Iterable[Opinion]) -> list[_Phrase]:
    terms: defaultdict[tuple[Span, str | None], list[Span]] = defaultdict(list)
    for opinion in opinions:
        if opinion.words and opinion.words.start < opinion.words.end:
            terms[opinion.words, opinion.polarity] += [opinion.aspect] if opinion.aspect else []
    return [_Phrase(words, polarity, tuple(sorted(set(spans)))) for (words, polarity), spans in terms.items()]


def _cut(span: Span, cuts: list[int]) -> list[Span]:
    inside = cuts[bisect_right(cuts, span.start) : bisect_right(cuts, span.end - 1)]
    return [Span(start, end) for start, end in pairwise([span.start, *inside, span.end]) if start < end]


def _stretches(length: int, tags: Mapping[Span, str], cuts: list[int]) -> Iterator[_Stretch]:
    done = 0
    for term, tag in tags.items():
        yield from map(_Stretch, _cut(Span(done, term.start), cuts))
        yield _Stretch(term, tag)
        done = term.end
    yield from map(_Stretch, _cut(Span(done, length), cuts))


def _arrows(phrases: list[_Phrase], stretches: list[_Stretch]) -> tuple[list[_Arrow], set[_Phrase]]:
    """The arrows, and the phrases with a term to which none leads."""
    starts = [stretch.span.start for stretch in stretches]
    place_of = {stretch.span: place for place, stretch in enumerate(stretches) if stretch.tag}
    wanted, undrawn = [], set()
    for phrase in phrases:
        if not all(term in place_of for term in phrase.terms):
            undrawn.add(phrase)
            continue
        covered = range(
            bisect_right(starts, phrase.words.start) - 1, bisect_right(starts, phrase.words.end - 1)
        )
        tail = next((place for place in covered if not stretches[place].tag), covered[0])
        if heads := frozenset(place_of[term] for term in phrase.terms) - {tail}:
            arrow = _Arrow(
                tail, heads, min(tail, *heads), max(tail, *heads), palette.colour(phrase.polarity), 0
            )
            wanted.append((arrow, phrase))
    # In this order an arrow comes before those that enclose it, and so lies nearer to the text.
    wanted.sort(key=lambda pair: (pair[0].last, -pair[0].first))
    arrows, taken_until = [], [-1] * _LANES
    for arrow, phrase in wanted:
        lane = next((lane for lane, last in enumerate(taken_until) if last < arrow.first), None)
        if lane is None:
            undrawn.add(phrase)
        else:
            taken_until[lane] = arrow.last
            arrows.append(arrow._replace(lane=lane))
    return arrows, undrawn


class _Outline(NamedTuple):
    colour: str
    title: str
    note: str  # follows the words


def _outlines(
    text: str, phrases: list[_Phrase], cuts: list[int], undrawn: set[_Phrase]
) -> dict[int, _Outline]:
    """By the cut at which each begins. Where phrases overlap, the shortest gives the outline."""
    covering = defaultdict(list)
    for phrase in phrases:
        for piece in _cut(phrase.words, cuts):
            covering[piece].append(phrase)
    outlines = {}
    for piece, overlapping in covering.items():
        words = min((phrase.words for phrase in overlapping), key=lambda words: words.end - words.start)
        polarity = joint_polarity(phrase.polarity for phrase in overlapping if phrase.words == words)
        titles = [
            f"{phrase.polarity or 'said'}: {_terms(text, phrase) or 'no term'}" for phrase in overlapping
        ]
        notes = [
            palette.sign(phrase.polarity) + (f" → {_terms(text, phrase)}" if phrase in undrawn else "")
            for phrase in overlapping
            if phrase.words.end == piece.end
        ]
        outlines[piece.start] = _Outline(palette.colour(polarity), "; ".join(titles), " ".join(notes).strip())
    return outlines


def _terms(text: str, phrase: _Phrase) -> str:
    return ", ".join(text[start:end] for start, end in phrase.terms)


def _outlined(text: str, piece: Span, cuts: list[int], outlines: Mapping[int, _Outline]) -> str:
    content = html.escape(text[piece.start : piece.end])
    following = bisect_right(cuts, piece.start)
    outline = outlines.get(cuts[following - 1]) if following else None
    if outline is None:
        return content
    is_last_piece = piece.end == cuts[following]  # a term's edge may have cut the words again
    noted = f' data-note="{html.escape(outline.note)}"' if outline.note and is_last_piece else ""
    look = f'style="border-color:{outline.colour}" title="{html.escape(outline.title)}"'
    return f'<span class="opinion" {look}{noted}>{content}</span>'


def _underlined(content: str, place: int, arrows: list[_Arrow], is_mirrored: bool) -> str:
    """The outer span sinks to make room for the arrows, and the inner one lifts the text back."""
    if not arrows:
        return content
    depth = max(arrow.depth for arrow in arrows)
    # The arrows that rise here do so side by side, in an order in which they do not cross.
    rising = [arrow for arrow in arrows if place == arrow.tail or place in arrow.heads]
    rising.sort(key=lambda arrow: arrow.lane if place == arrow.last else 2 * _LANES - arrow.lane)
    shares = {arrow: (rank + 1) / (len(rising) + 1) for rank, arrow in enumerate(rising)}
    layers: list[str] = []
    for arrow in arrows:
        layers += _layers(arrow, place, shares.get(arrow), depth, is_mirrored)
    style = f"--depth:{depth}px;background:{','.join(layers)};background-repeat:no-repeat"
    return f'<span class="linked" style="{style}"><span>{content}</span></span>'


def _layers(arrow: _Arrow, place: int, share: float | None, depth: int, is_mirrored: bool) -> Iterator[str]:
    """One arrow's part of a stretch's background. It rises at this `share` of the width, if at all."""
    start, end = ("right", "left") if is_mirrored else ("left", "right")
    paint = f"linear-gradient({arrow.colour} 0 0)"
    lane = f"bottom {depth - arrow.depth}px"
    if share is None:
        yield f"{paint} center {lane}/200% {_STROKE}px"  # wider than needed, or rounding leaves gaps
        return
    if place > arrow.first:
        yield f"{paint} {start} 0 {lane}/{share:.1%} {_STROKE}px"
    if place < arrow.last:
        yield f"{paint} {end} 0 {lane}/{1 - share:.1%} {_STROKE}px"
    is_head = place in arrow.heads
    top = _TIP + _HEAD_HEIGHT - 1 if is_head else _TIP // 2
    yield f"{paint} {start} {_centred(share, _STROKE)} {lane}/{_STROKE}px {arrow.depth - top}px"
    if is_head:
        triangle = f"conic-gradient(from 145deg at top,{arrow.colour} 70deg,transparent 0)"
        foot = f"bottom {depth - _TIP - _HEAD_HEIGHT}px"
        yield f"{triangle} {start} {_centred(share, _HEAD_WIDTH)} {foot}/{_HEAD_WIDTH}px {_HEAD_HEIGHT}px"


def _centred(share: float, width: int) -> str:
    """A background's percentage is of the room that the image leaves, hence the correction."""
    return f"calc({share:.1%} + {(share - 0.5) * width:.1f}px)"
