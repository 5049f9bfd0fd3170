"""Three drawings of a scene. A mark's `customdata` is the two words of its edge.

Each word has a row of its own, so that no two labels meet, on a phone or in a narrow column.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import networkx as nx
import numpy as np
import plotly.graph_objects as go

from absalab.analysis.graphs import count_edges
from absalab.plots import palette
from absalab.plots.graph_scene import LOOKS, Edge, GraphScene
from absalab.plots.markup import for_chart
from absalab.plots.words import SHADES

_ROW, _LETTER, _HALF_WIDTH = 21, 7.5, 160  # pixels; the last is half of a phone's chart
_LONGEST_LABEL = 14
_HIDDEN = {"visible": False, "fixedrange": True}
_NO_MARGIN = {"t": 0, "b": 0, "l": 0, "r": 0}
Path = Callable[[Edge], np.ndarray]  # an odd number of points, [points, 2]; the mark goes on the middle one


def arcs(scene: GraphScene) -> go.Figure:
    """The words from top to bottom, with the tree to their left and the latent graph to their right."""
    words = range(len(scene.forms))
    band = 8 + _LETTER * max(len(_caption(scene, word)) for word in words) / 2
    reach = _HALF_WIDTH - band - 12
    turn = np.linspace(0, np.pi, 17)

    def path(edge: Edge) -> np.ndarray:
        first, second = edge.pair
        x = band + reach * ((second - first) / len(words)) ** 0.6 * np.sin(turn)
        y = first + (second - first) * (1 - np.cos(turn)) / 2
        return np.column_stack([x if edge.latent else -x, _ROW * y])

    sides = [
        (scene.tree, "parser's tree", palette.RIVAL, -1),
        (scene.latent, "latent graph", palette.ACCENT, 1),
    ]
    titles = [
        {
            "x": side * 105,
            "y": -_ROW,
            "text": title,
            "showarrow": False,
            "font": {"color": colour, "size": 13},
        }
        for graph, title, colour, side in sides
        if graph is not None
    ]
    return _edges(scene, path).update_layout(
        annotations=[*(_label(scene, word, 0, _ROW * word) for word in words), *titles],
        xaxis={**_HIDDEN, "range": [-_HALF_WIDTH, _HALF_WIDTH], "scaleanchor": "y"},
        **_rows(len(words), above=1.6),
    )


def layout(scene: GraphScene) -> go.Figure:
    """Placed by the tree and by word order alone, so that words stay put as the latent graph changes."""
    network = nx.path_graph(len(scene.forms))
    nx.set_edge_attributes(network, 2.5, "weight")
    if scene.tree is not None:
        network.add_edges_from(np.argwhere(np.triu(scene.tree, 1)).tolist(), weight=1)
    place = nx.kamada_kawai_layout(network)
    points = np.array([place[word] for word in network])
    points -= points.mean(0)
    along, across = (points @ np.linalg.svd(points)[2].T).T  # the long side runs down the page
    points = np.column_stack([90 * across / (np.abs(across).max() + 1e-3), _ROW * along.argsort().argsort()])

    def path(edge: Edge) -> np.ndarray:
        first, second = points[list(edge.pair)]
        share = np.linspace(0, 1, 11)[:, None]
        bow = 0.4 * edge.latent * share * (1 - share) * (second - first)[::-1] * (1, -1)
        return first + share * (second - first) + bow

    figure = _edges(scene, path)
    dots = {"color": palette.MUTED, "size": 6}
    figure.add_scatter(x=points[:, 0], y=points[:, 1], mode="markers", marker=dots, hoverinfo="skip")
    labels = [
        _label(scene, word, x, y) | {"xanchor": "left", "xshift": 4} for word, (x, y) in enumerate(points)
    ]
    return figure.update_layout(
        annotations=labels, xaxis={**_HIDDEN, "range": [-110, 210]}, **_rows(len(points), above=0.6)
    )


def matrix(scene: GraphScene) -> go.Figure:
    """Each row's word reads from the columns' words. Shades are the latent weights, if there are any."""
    weights: Any = scene.tree if scene.latent is None else scene.latent
    words = range(len(weights))
    cell = min(_ROW, max(200 // len(words), 4))
    figure = go.Figure().add_heatmap(z=weights, zmin=0, colorscale=SHADES, hoverinfo="skip", showscale=False)
    rows, columns = (index.ravel() for index in np.indices(weights.shape))
    names = [for_chart(form) for form in scene.forms]
    unseen = {"symbol": "square", "size": cell, "color": "rgba(0,0,0,0)"}
    figure.add_scatter(  # a heatmap takes no clicks
        x=columns, y=rows, mode="markers", marker=unseen,
        customdata=np.column_stack([rows, columns]).tolist(), hoverinfo="text",
        hovertext=[f"{names[r]} → {names[c]}: {weights[r, c]:.3f}" for r in words for c in words],
    )  # fmt: skip
    edges = [edge for edge in scene.edges() if not edge.latent or edge.pair in _edited_pairs(scene)]
    for name, look in LOOKS.items():
        pairs = [edge.pair for edge in edges if edge.look == name]
        if pairs:
            first, second = zip(*pairs, strict=True)
            marker = {"symbol": look.symbol, "size": max(cell * 0.45, 4), "color": look.colour}
            figure.add_scatter(
                x=first + second, y=second + first, mode="markers", marker=marker, hoverinfo="skip"
            )
    if scene.chosen:
        _ring(figure, scene.chosen, scene.chosen[::-1], max(cell, 10))
    axis = {"showgrid": False, "zeroline": False, "fixedrange": True, "tickfont_size": 12}
    every = math.ceil(len(words) / 15)  # columns are too narrow for each to have a label
    numbers = {"tickvals": list(words[::every]), "ticktext": [str(word + 1) for word in words[::every]]}
    labels = {"tickvals": list(words), "ticktext": [f"{_text(scene, word)} {word + 1}" for word in words]}
    return figure.update_layout(
        xaxis={**axis, **numbers, "range": [-0.5, len(words) - 0.5], "side": "top", "tickangle": 0},
        yaxis={**axis, **labels, "range": [len(words) - 0.5, -0.5]},
        height=_ROW * len(words) + 30, margin=_NO_MARGIN, showlegend=False, hovermode="closest",
    )  # fmt: skip


DRAWINGS = {"Arcs": arcs, "Layout": layout, "Matrix": matrix}


def in_words(scene: GraphScene, drawing: str) -> str:
    """How to read the drawing."""
    return f"{_density(scene)} {_legend(scene, drawing)}".strip()


def _density(scene: GraphScene) -> str:
    pairs = math.comb(len(scene.forms), 2)
    if scene.latent is None or not pairs:
        return ""
    return f"The latent graph joins {count_edges(scene.latent):,} of {pairs:,} pairs of words."


def _legend(scene: GraphScene, drawing: str) -> str:
    if drawing == "Matrix":
        return "A shaded cell is an edge from the row's word to the column's. Squares mark the tree's edges."
    if scene.latent is None:
        return ""
    bold = "matter most to the aspect" if scene.aspect else "are strongest"
    dashes = " The tree is dashed." if drawing == "Layout" else ""
    return f"Edges that {bold} are bold, and any others faint.{dashes}"


def _rows(count: int, above: float) -> dict[str, Any]:
    """A vertical axis in pixels, which runs downwards."""
    top, bottom = -above * _ROW, (count - 0.4) * _ROW
    return {"yaxis": {**_HIDDEN, "range": [bottom, top]}, "height": int(bottom - top), "margin": _NO_MARGIN}


def _edited_pairs(scene: GraphScene) -> list[tuple[int, int]]:
    return [(edit.first, edit.second) for edit in scene.edits]


def _edges(scene: GraphScene, path: Path) -> go.Figure:
    figure, edges = go.Figure(), scene.edges()
    by_line = defaultdict(list)
    for edge in sorted(edges, key=lambda edge: list(LOOKS).index(edge.look)):
        by_line[edge.look, edge.width].append(path(edge))
    for (name, width), paths in by_line.items():
        gapped = np.pad(np.array(paths, np.float32), ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
        x, y = gapped.reshape(-1, 2).T
        line = {"color": LOOKS[name].colour, "dash": LOOKS[name].dash, "width": width}
        figure.add_scatter(x=x, y=y, mode="lines", line=line, name=name, hoverinfo="skip")
    for name, look in LOOKS.items():
        marked = [edge for edge in edges if edge.look == name and look.symbol]
        if not marked:
            continue
        middles = np.array([points[len(points) // 2] for points in map(path, marked)])
        figure.add_scatter(
            x=middles[:, 0], y=middles[:, 1], mode="markers", name=name, hoverinfo="text",
            marker={"color": look.colour, "symbol": look.symbol, "size": [7 + edge.width for edge in marked]},
            customdata=[list(edge.pair) for edge in marked],
            hovertext=[_hover(scene, edge) for edge in marked],
        )  # fmt: skip
        for edge, (x, y) in zip(marked, middles, strict=True):
            if edge.pair == scene.chosen:
                _ring(figure, [x], [y], 22)
    return figure.update_layout(showlegend=False, hovermode="closest")


def _ring(figure: go.Figure, x: Sequence[float], y: Sequence[float], size: int) -> None:
    ring = {"symbol": "circle-open", "size": size, "color": palette.MUTED, "line_width": 2}
    figure.add_scatter(x=x, y=y, mode="markers", marker=ring, hoverinfo="skip")


def _hover(scene: GraphScene, edge: Edge) -> str:
    words = " – ".join(for_chart(scene.forms[word]) for word in edge.pair)
    graph = "latent graph" if edge.latent else "tree"
    return f"{words}<br>weight {edge.strength:.3f} in the {graph}"


def _caption(scene: GraphScene, word: int) -> str:
    """The word and, if the aspect reads it, the sign of its vote; two signs if a negation changes it."""
    form = scene.forms[word]
    form = form if len(form) <= _LONGEST_LABEL else form[: _LONGEST_LABEL - 1] + "…"
    signs = [palette.sign(polarity) for polarity in dict.fromkeys(scene.vote_of(word) or ())]
    return f"{form} {' → '.join(signs)}".rstrip()


def _text(scene: GraphScene, word: int) -> str:
    text = for_chart(_caption(scene, word))
    return f"<b>{text}</b>" if word in scene.aspect else text


def _label(scene: GraphScene, word: int, x: float, y: float) -> dict[str, Any]:
    vote = scene.vote_of(word)
    colour = palette.colour(vote[1]) if vote else palette.MUTED
    shade = palette.translucent(colour, 0.3 if vote or word in scene.aspect else 0)
    label = {"text": _text(scene, word), "font_size": 14, "bgcolor": shade, "borderpad": 0}
    return {"x": x, "y": y, "showarrow": False, **label}
