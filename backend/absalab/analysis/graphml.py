"""An aspect's graphs as one GraphML file, for Gephi, Cytoscape or networkx."""

from io import BytesIO

import networkx as nx
import numpy as np
import regex

from absalab.data.example import Example
from absalab.views.graphs import Graphs

_NOT_XML = regex.compile(r"[\p{Cc}\p{Cs}\uFFFE\uFFFF]")


def to_graphml(example: Example, graphs: Graphs) -> bytes:
    """A node a word. An edge runs from the word that reads to the word that it reads from."""
    network = nx.DiGraph()
    words, latent = graphs.dependency.words, graphs.latent
    for node, (start, end) in enumerate(example.words[words.start : words.stop]):
        network.add_node(
            node,
            label=_NOT_XML.sub("\ufffd", example.text[start:end]),
            start=start,
            end=end,
            aspect=node in graphs.aspect,
            attention=float(graphs.attention.weights[node]),
            **({"gate": float(latent.gates[:, node].mean())} if latent else {}),
        )
    weights = {"dependency": graphs.dependency.weights, **({"latent": latent.weights} if latent else {})}
    for row, column in np.argwhere(sum(weights.values())).tolist():
        network.add_edge(row, column, **{name: float(graph[row, column]) for name, graph in weights.items()})
    file = BytesIO()
    nx.write_graphml(network, file)
    return file.getvalue()
