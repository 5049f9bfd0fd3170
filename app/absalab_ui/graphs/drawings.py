"""Three drawings of a scene. Every edge has a mark that can be clicked; its `customdata` is its two words."""

from collections.abc import Callable, Sequence
from typing import Any

import networkx as nx
import numpy as np
import plotly.graph_objects as go

from absalab_ui import palette
from absalab_ui.graphs.edges import LATENT, LOOKS, Edge, Scene
from absalab_ui.markup import for_chart
from absalab_ui.renderers.words import SHADES

FULL_WIDTH = 960  # pixels that a figure has on a laptop's screen
_LETTER = 8  # pixels
_LONGEST_LABEL = 15
_CROWD = 24  # latent edges, past which they would hide the words
_HIDDEN = {"visible": False, "fixedrange": True}
_UNFADED = {"unselected": {"marker": {"opacity": 1}}}
Path = Callable[[Edge], np.ndarray]  # an odd number of points, [points, 2]; the mark goes on the middle one


def arcs(scene: Scene, room: int = FULL_WIDTH) -> go.Figure:
    """The tree above the words and the latent graph below. The vertical axis is in pixels."""
    letters = np.array([min(len(form), _LONGEST_LABEL) for form in scene.forms])
    upright = _LETTER * (letters + 2).sum() > room
    widths = np.ones(len(letters)) if upright else letters + 2
    x = (widths.cumsum() - widths / 2) / widths.sum()
    band = 8 + (_LETTER * letters.max() / 2 if upright else 8)
    reach = min(90 + 2 * len(x), 170)
    edges = scene.edges()
    widest = {
        side: max((np.ptp(x[list(e.pair)]) for e in edges if e.latent == side), default=1) for side in (0, 1)
    }

    def path(edge: Edge) -> np.ndarray:
        left, right = x[list(edge.pair)]
        turn = np.linspace(0, np.pi, 21)
        y = band + reach * ((right - left) / widest[edge.latent]) ** 0.65 * np.sin(turn)
        return np.column_stack([left + (right - left) * (1 - np.cos(turn)) / 2, -y if edge.latent else y])

    figure = _edges(scene, edges, path)
    size = min(15, max(8, 0.9 * room / len(x)))
    labels = [_label(scene, word, x[word], 0, size) | {"textangle": -90 * upright} for word in range(len(x))]
    top, bottom = (band + 12 + reach * (graph is not None) for graph in (scene.tree, scene.latent))
    return figure.update_layout(
        annotations=labels,
        xaxis={**_HIDDEN, "range": [0, 1]},
        yaxis={**_HIDDEN, "range": [-bottom, top]},
        height=int(top + bottom + 50),
    )


def layout(scene: Scene, room: int = FULL_WIDTH) -> go.Figure:
    """Placed by the tree and by word order alone, so that words stay put as the threshold moves."""
    network = nx.path_graph(len(scene.forms))
    nx.set_edge_attributes(network, 2.5, "weight")
    if scene.tree is not None:
        network.add_edges_from(np.argwhere(np.triu(scene.tree, 1)).tolist(), weight=1)
    place = nx.kamada_kawai_layout(network)
    points = np.array([place[word] for word in network])
    points -= points.mean(0)
    points = points @ np.linalg.svd(points)[2].T  # the long side runs across the page

    def path(edge: Edge) -> np.ndarray:
        first, second = points[list(edge.pair)]
        along = np.linspace(0, 1, 11)[:, None]
        bow = 0.4 * edge.latent * along * (1 - along) * (second - first)[::-1] * (1, -1)
        return first + along * (second - first) + bow

    figure = _edges(scene, scene.edges(), path)
    figure.add_scatter(
        x=points[:, 0], y=points[:, 1], mode="markers", marker={"color": palette.MUTED, "size": 7},
        hoverinfo="skip", showlegend=False, **_UNFADED,
    )  # fmt: skip
    return figure.update_layout(
        annotations=[_label(scene, word, x, y, 14) | {"yshift": 14} for word, (x, y) in enumerate(points)],
        xaxis=_HIDDEN,
        yaxis=_HIDDEN,
        height=min(300 + 8 * len(points), 760),
    )


def matrix(scene: Scene, room: int = FULL_WIDTH) -> go.Figure:
    """Each row's word reads from the columns' words. Shades are the latent weights, if there are any."""
    weights: Any = scene.tree if scene.latent is None else scene.latent
    words = range(len(weights))
    cell = max(min(30, (room - 160) // len(words)), 7)
    rows, columns = (index.ravel() for index in np.indices(weights.shape))
    names = [for_chart(form) for form in scene.forms]
    figure = go.Figure().add_scatter(
        x=columns, y=rows, mode="markers", showlegend=False,
        marker={
            "symbol": "square", "size": cell - 1, "color": weights.ravel(), "colorscale": SHADES, "cmin": 0,
            "colorbar": {"thickness": 10, "title": "weight"},
        },
        customdata=np.column_stack([rows, columns]).tolist(),
        hovertext=[f"{names[r]} reads {names[c]}: {weights[r, c]:.3f}" for r in words for c in words],
        hoverinfo="text", **_UNFADED,
    )  # fmt: skip
    edges = scene.edges()
    for name, look in LOOKS.items():
        if pairs := [edge.pair for edge in edges if edge.look == name]:
            first, second = zip(*pairs, strict=True)
            figure.add_scatter(
                x=first + second, y=second + first, mode="markers", name=name, hoverinfo="skip", **_UNFADED,
                marker={"symbol": look.symbol, "size": cell * 0.42, "color": look.colour, "line_width": 1},
            )  # fmt: skip
    if scene.chosen:
        _ring(figure, scene.chosen, scene.chosen[::-1], cell)
    axis = {
        "tickvals": list(words), "ticktext": [_text(scene, word) for word in words], "showgrid": False,
        "tickfont_size": min(13, cell), "zeroline": False, "constrain": "domain", "fixedrange": True,
    }  # fmt: skip
    return figure.update_layout(
        xaxis={**axis, "range": [-0.5, len(words) - 0.5], "tickangle": -90},
        yaxis={**axis, "range": [len(words) - 0.5, -0.5], "scaleanchor": "x"},
        height=cell * len(words) + 140,
    )


DRAWINGS = {"Arcs": arcs, "Layout": layout, "Matrix": matrix}


def _edges(scene: Scene, edges: Sequence[Edge], path: Path) -> go.Figure:
    figure, marks = go.Figure(), []
    for name, look in LOOKS.items():
        if not (own := [edge for edge in edges if edge.look == name]):
            continue
        paths = np.array([path(edge) for edge in own])  # [edges, points, 2]
        x, y = np.pad(paths, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2).T
        faint = name == LATENT and len(own) > _CROWD
        line = {
            "color": palette.translucent(look.colour, 0.45 if faint else 1),
            "dash": look.dash,
            "width": look.width,
        }
        figure.add_scatter(x=x, y=y, mode="lines", line=line, name=name, legendgroup=name, hoverinfo="skip")
        x, y = paths[:, paths.shape[1] // 2].T
        mark = go.Scatter(
            x=x, y=y, mode="markers", legendgroup=name, showlegend=False, **_UNFADED,
            marker={"color": look.colour, "symbol": look.symbol, "size": 6 if faint else 9},
            customdata=[list(edge.pair) for edge in own],
            hovertext=[_hover(scene, edge) for edge in own], hoverinfo="text",
        )  # fmt: skip
        marks.append(mark)
    figure.add_traces(marks)
    for edge in edges:
        if edge.pair == scene.chosen:
            x, y = (points := path(edge))[len(points) // 2]
            _ring(figure, [x], [y], 22)
    return figure.update_layout(showlegend=True, hovermode="closest")


def _ring(figure: go.Figure, x: Sequence[float], y: Sequence[float], size: int) -> None:
    ring = {"symbol": "circle-open", "size": size, "color": palette.MUTED, "line_width": 2}
    figure.add_scatter(x=x, y=y, mode="markers", marker=ring, hoverinfo="skip", showlegend=False, **_UNFADED)


def _hover(scene: Scene, edge: Edge) -> str:
    words = " – ".join(for_chart(scene.forms[word]) for word in edge.pair)
    graph = "latent graph" if edge.latent else "tree"
    return f"{words}<br>{edge.look}; weight {edge.strength:.3f} in the {graph}"


def _text(scene: Scene, word: int) -> str:
    form = scene.forms[word]
    text = for_chart(form if len(form) <= _LONGEST_LABEL else form[: _LONGEST_LABEL - 1] + "…")
    return f"<b>{text}</b>" if word in scene.aspect else text


def _label(scene: Scene, word: int, x: float, y: float, size: float) -> dict[str, Any]:
    shade = palette.translucent(palette.MUTED, 0.3 * (word in scene.aspect))
    return {
        "x": x,
        "y": y,
        "text": _text(scene, word),
        "showarrow": False,
        "font_size": size,
        "bgcolor": shade,
    }
